"""Jobs that train models and fill in features. The same functions run in one process or on workers."""
