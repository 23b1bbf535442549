"""Rerank the searches that an application already sends to its cluster."""
