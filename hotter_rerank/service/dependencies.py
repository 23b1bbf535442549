"""What routes ask FastAPI for. The key, the limits and overload are `Guard`'s business."""

from typing import Annotated

from fastapi import Depends, Request

from hotter_rerank.reranker import Reranker
from hotter_rerank.service.callers import forwarded
from hotter_rerank.stores.cluster.connections import identifying
from hotter_rerank.stores.cluster.store import ClusterStore
from hotter_rerank.stores.protocol import EVERYTHING, Scope


async def _reranker(request: Request) -> Reranker:
    reranker: Reranker = request.app.state.readiness.reranker
    return reranker


CurrentReranker = Annotated[Reranker, Depends(_reranker)]


async def _scope(request: Request, reranker: CurrentReranker) -> Scope:
    if not isinstance(reranker.store, ClusterStore):
        return EVERYTHING
    # Never None, which would mean our credentials: a caller without any is anonymous.
    return Scope(headers=identifying(forwarded(request.headers, request.app.state.settings)))


CallerScope = Annotated[Scope, Depends(_scope)]
