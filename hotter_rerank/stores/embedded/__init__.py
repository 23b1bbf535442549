"""The store in a folder: SQLite holds everything, and tantivy a BM25 index derived from it."""
