"""Books, topics and single pages, as far as the caller may see them."""

from itertools import pairwise
from typing import Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel

from hotter_rerank.model.features import text_hash
from hotter_rerank.pages import MAX_ID_BYTES, Page, PageRef
from hotter_rerank.ranking.passages import passage_at
from hotter_rerank.service.dependencies import CallerScope, CurrentReranker
from hotter_rerank.service.web.books import book_names
from hotter_rerank.stores.live import Snapshot

router = APIRouter()

_EXAMPLES = 3
_CANDIDATES = 6  # per topic, since the caller may not see them all
_WORDS = 10
_PAGES_PER_READ = 500


class Example(BaseModel):
    """A passage that is typical of a topic."""

    ref: PageRef
    book: str | None
    page: int | None
    label: str | None
    keyword: str
    passage: str


class Topic(BaseModel):
    """Its words are those keywords that stand on its visible pages."""

    number: int
    words: list[str]
    examples: list[Example]


@router.get("/books")
def books(reranker: CurrentReranker, scope: CallerScope) -> list[str]:
    """The books of which you may see a page."""
    return book_names(reranker.store, reranker.live.current().slot, scope)


@router.get("/page")
def page(
    reranker: CurrentReranker,
    scope: CallerScope,
    page_id: Annotated[str, Query(alias="id", min_length=1, max_length=MAX_ID_BYTES)],
    index: Annotated[str, Query(max_length=255, description="On a cluster, the concrete index.")] = "",
    routing: Annotated[str | None, Query(max_length=MAX_ID_BYTES)] = None,
) -> Page:
    """One page. A page that you may not see does not exist."""
    ref = PageRef(page_id, index, routing)
    if found := reranker.store.read([ref], scope).get(ref):
        return found
    raise HTTPException(404, "There is no such page.")


@router.get("/topics")
def topics(reranker: CurrentReranker, scope: CallerScope) -> list[Topic]:
    """The topics of which you may see a typical page."""
    snapshot = reranker.live.current()
    table = snapshot.representatives
    rows = [range(start, end)[:_CANDIDATES] for start, end in pairwise(table.topic_offsets.tolist())]
    refs, pages = [table.refs[row] for own in rows for row in own], dict[PageRef, Page]()
    for start in range(0, len(refs), _PAGES_PER_READ):
        pages |= reranker.store.read(refs[start : start + _PAGES_PER_READ], scope)
    found = (_topic(snapshot, number, own, pages) for number, own in enumerate(rows))
    return [topic for topic in found if topic]


def _topic(snapshot: Snapshot, number: int, rows: range, pages: dict[PageRef, Page]) -> Topic | None:
    table, words = snapshot.representatives, snapshot.model.vocabulary.words
    keywords, examples = snapshot.model.topics.keywords[number], []
    visible = np.zeros(len(keywords), dtype=bool)
    for row in rows:
        page = pages.get(table.refs[row])
        if page and text_hash(page.text) == table.pages.headers["text_hash"][row].tobytes():
            visible |= np.isin(keywords, table.pages.terms_of(row))
            _, term, start, end = table.passages[table.passage_offsets[row]].tolist()
            examples.append(
                Example(
                    ref=table.refs[row], book=page.book, page=page.page, label=page.label,
                    keyword=words[term], passage=passage_at(page.text, start, end),
                )
            )  # fmt: skip
    shown = [words[term] for term in keywords[visible][:_WORDS].tolist()]
    return Topic(number=number, words=shown, examples=examples[:_EXAMPLES]) if examples else None
