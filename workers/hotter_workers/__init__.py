"""Celery workers for hotter-rerank."""
