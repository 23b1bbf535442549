"""From a query and its candidates' features to scores and explanations. Nothing here does I/O."""
