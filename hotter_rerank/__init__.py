"""Rerank and explain textbook search with optimal transport between topics."""
