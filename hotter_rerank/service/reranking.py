"""Rerank texts from any engine, in the wire formats of Cohere and of text-embeddings-inference (TEI)."""

from typing import Annotated, Any
from uuid import uuid4

from fastapi import APIRouter
from pydantic import BaseModel, Field

from hotter_rerank.errors import InputError
from hotter_rerank.pages import MAX_PAGE_CHARACTERS, MAX_QUERY_CHARACTERS
from hotter_rerank.ranking.texts import MAX_TEXTS
from hotter_rerank.service.dependencies import CurrentReranker
from hotter_rerank.stores.cluster.layout import values_at

PATHS = ("/rerank", "/v1/rerank", "/v2/rerank")
router = APIRouter(tags=["rerank"])
Text = Annotated[str, Field(max_length=MAX_PAGE_CHARACTERS)]
QueryText = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS, examples=["causes of the Cold War"])]


class CohereRequest(BaseModel):
    """Other keys, such as `model` and `max_tokens_per_doc`, are ignored: a text is always read whole."""

    query: QueryText
    documents: list[Text | dict[str, Any]] = Field(max_length=MAX_TEXTS)
    top_n: int | None = Field(None, ge=0)
    rank_fields: list[str] | None = Field(None, max_length=100, description="Of objects; by default `text`.")
    return_documents: bool | None = None


class Document(BaseModel):
    """The text that was scored."""

    text: str


class CohereResult(BaseModel):
    """Elasticsearch refuses any other key here, and a null `document`."""

    index: int
    relevance_score: float
    document: Document | None = None


class CohereResponse(BaseModel):
    """Best first."""

    id: str
    results: list[CohereResult]


class TeiRequest(BaseModel):
    """Other keys, such as `truncate` and `raw_scores`, are ignored."""

    query: QueryText
    texts: list[Text] = Field(max_length=MAX_TEXTS)
    top_n: int | None = Field(None, ge=0)
    return_text: bool | None = None


class TeiResult(BaseModel):
    """`index` is the text's place in the request."""

    index: int
    score: float
    text: str | None = None


@router.post("/v1/rerank", response_model_exclude_none=True, operation_id="cohere_v1")
@router.post("/v2/rerank", response_model_exclude_none=True, operation_id="cohere_v2")
def cohere(request: CohereRequest, reranker: CurrentReranker) -> CohereResponse:
    """A score is from 0 to 1, and depends only on the query and that text."""
    texts = [_text_of(document, request.rank_fields) for document in request.documents]
    results = [
        CohereResult(
            index=one.index,
            relevance_score=one.score,
            document=Document(text=one.text) if request.return_documents else None,
        )
        for one in reranker.rerank(request.query, texts, request.top_n)
    ]
    return CohereResponse(id=str(uuid4()), results=results)


@router.post("/rerank", response_model_exclude_none=True)
def tei(request: TeiRequest | CohereRequest, reranker: CurrentReranker) -> list[TeiResult] | CohereResponse:
    """With `texts` it answers as TEI does. With `documents`, as Infinity's clients send, like Cohere."""
    if isinstance(request, CohereRequest):
        return cohere(request, reranker)
    return [
        TeiResult(index=one.index, score=one.score, text=one.text if request.return_text else None)
        for one in reranker.rerank(request.query, request.texts, request.top_n)
    ]


def _text_of(document: str | dict[str, Any], fields: list[str] | None) -> str:
    if isinstance(document, str):
        return document
    if not fields and "text" not in document:
        raise InputError("A document that is an object needs a `text`, or name its `rank_fields`.")
    text = "\n".join(str(value) for field in fields or ["text"] for value in values_at(document, field))
    return text.encode(errors="replace").decode()
