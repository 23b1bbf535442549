"""Our own search, with explanations."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from hotter_rerank.integration.options import check_explainer
from hotter_rerank.pages import MAX_QUERY_CHARACTERS
from hotter_rerank.ranking.rankers import MAX_CANDIDATES, Ranker
from hotter_rerank.ranking.results import Hit
from hotter_rerank.reranker import DEPTH
from hotter_rerank.service.dependencies import CallerScope, CurrentReranker

router = APIRouter(tags=["search"])


class SearchRequest(BaseModel):
    """From two words to a whole learning unit."""

    model_config = ConfigDict(extra="forbid")

    query: str = Field(min_length=1, max_length=MAX_QUERY_CHARACTERS, examples=["causes of the Cold War"])
    top: int = Field(10, ge=1, le=MAX_CANDIDATES)
    ranker: Ranker = "default"
    books: list[Annotated[str, Field(max_length=1000)]] = Field([], max_length=10_000)
    explainer: str | None = Field("contextual", max_length=100, description="Null or empty for none.")
    depth: int = Field(DEPTH, ge=1, le=MAX_CANDIDATES, description="How many candidates BM25 gives.")


@router.post("/search")
def search(request: SearchRequest, reranker: CurrentReranker, scope: CallerScope) -> list[Hit]:
    """The best pages, each with the page that explains it. A cluster is read with your credentials."""
    return reranker.search(
        request.query,
        request.top,
        ranker=request.ranker,
        books=request.books or None,
        headers=scope.headers,
        explainer=check_explainer(request.explainer or None),
        depth=request.depth,
    )


@router.get("/search")
def search_by_url(
    request: Annotated[SearchRequest, Query()], reranker: CurrentReranker, scope: CallerScope
) -> list[Hit]:
    """The same, for short queries."""
    return search(request, reranker, scope)
