"""Rerank and explain textbook search with optimal transport between topics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hotter_rerank.errors import HotterError
    from hotter_rerank.indexing.indexer import Indexer
    from hotter_rerank.integration.wrapper import wrap
    from hotter_rerank.pages import Page
    from hotter_rerank.ranking.results import Explanation, Hit, RankedText
    from hotter_rerank.reranker import Reranker

__all__ = ["Explanation", "Hit", "HotterError", "Indexer", "Page", "RankedText", "Reranker", "wrap"]

# Imported on first use, so that `hotter --help` need not wait for numpy and numba.
_MODULES = {
    "Explanation": "ranking.results",
    "Hit": "ranking.results",
    "HotterError": "errors",
    "Indexer": "indexing.indexer",
    "Page": "pages",
    "RankedText": "ranking.results",
    "Reranker": "reranker",
    "wrap": "integration.wrapper",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
