"""One hotter-rerank plugin of each kind; see docs/plugins.md."""
