"""Choose what explains a hit. The caller then fetches that page with the reader's own rights."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hotter_rerank import plugins
from hotter_rerank.arrays import Flags, Floats, Ints, compiled
from hotter_rerank.errors import InputError
from hotter_rerank.model.features import book_hash, text_hash
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.passages import passage_at
from hotter_rerank.ranking.representatives import Representatives
from hotter_rerank.ranking.results import Explanation
from hotter_rerank.text.reprints import is_reprint
from hotter_rerank.transport import Mixes, batches

# By embedding, a representative must resemble the hit this much, and nearly as much as the best one.
_LEAST_COSINE = 0.3
_COSINE_SLACK = 0.1
_WITH_SPARES = 4
_QUERY_BONUS = 2
_REPRINT_COSINE = 0.6  # below this, comparing the texts is not worth the time


class Proposal(NamedTuple):
    """An explanation whose page has not been fetched yet."""

    ref: PageRef | None
    keyword: str
    start: int = 0
    end: int = 0
    text_hash: bytes = b""


class Explainer(Protocol):
    """A plugin of the group `hotter_rerank.explainers`."""

    def __call__(
        self, evidence: Evidence, row: int, table: Representatives, allowed: Flags, count: int
    ) -> list[Proposal]:
        """Up to `count` proposals for the candidate `row`, best first, from the `allowed` rows of `table`."""
        ...


def contextual(
    evidence: Evidence, row: int, table: Representatives, allowed: Flags, count: int
) -> list[Proposal]:
    """The representatives of the hit's dominant topic that are nearest by HOTTER distance."""
    return _nearest(evidence, row, table, allowed, count, evidence.model.costs)


def static(
    evidence: Evidence, row: int, table: Representatives, allowed: Flags, count: int
) -> list[Proposal]:
    """The same by HOTT distance, under static word vectors."""
    if not evidence.model.static_costs.size:
        raise InputError("Static explanations need a model that was trained with --vectors.")
    return _nearest(evidence, row, table, allowed, count, evidence.model.static_costs)


def keywords(
    evidence: Evidence, row: int, table: Representatives, allowed: Flags, count: int
) -> list[Proposal]:
    """No page, only those keywords of the hit's dominant topic that the hit contains."""
    mixes, model = evidence.pages.mixes, evidence.model
    terms = model.topics.keywords[mixes.topics[mixes.offsets[row] : mixes.offsets[row + 1]][:1]].ravel()
    words = [model.vocabulary.words[term] for term in terms[np.isin(terms, evidence.pages.terms_of(row))]]
    return [Proposal(None, ", ".join(words))] if words else []


def propose(
    explainer: str | None,
    evidence: Evidence,
    rows: Sequence[int],
    table: Representatives,
    books: Sequence[str] | None = None,
    restricted: bool = False,
) -> list[list[Proposal]]:
    """The named explainer's proposals for each row; with spares if some pages may be `restricted`."""
    if explainer is None:
        return [[] for _ in rows]
    explain: Explainer = plugins.load("explainers", explainer)
    allowed = np.ones(len(table.refs), dtype=bool)
    if books is not None:
        allowed = np.isin(table.pages.headers["book"], np.array(list(map(book_hash, books)), dtype=np.uint64))
    return [explain(evidence, row, table, allowed, _WITH_SPARES if restricted else 1) for row in rows]


def first_available(proposals: Sequence[Proposal], pages: dict[PageRef, Page]) -> Explanation | None:
    """The best proposal whose page the reader was given, and whose text has not changed since."""
    for proposal in proposals:
        if proposal.ref is None:
            return Explanation(None, proposal.keyword, "")
        page = pages.get(proposal.ref)
        if page is not None and text_hash(page.text) == proposal.text_hash:
            passage = passage_at(page.text, proposal.start, proposal.end)
            return Explanation(page.id, proposal.keyword, passage, page.book, page.page, page.label)
    return None


def _nearest(
    evidence: Evidence, row: int, table: Representatives, allowed: Flags, count: int, costs: Floats
) -> list[Proposal]:
    pages, known = evidence.pages, table.pages
    chosen = _nearest_passages(
        evidence.query.terms, evidence.model.term_weights,
        pages.terms_of(row), pages.embeddings[row], pages.mixes, row,
        known.term_offsets, known.terms, known.embeddings, known.mixes,
        table.topic_offsets, table.passage_offsets, table.passages, allowed, costs, count,
    )  # fmt: skip
    words, hashes = evidence.model.vocabulary.words, known.headers["text_hash"]
    return [
        Proposal(table.refs[page], words[term], start, end, hashes[page].tobytes())
        for page, term, start, end in table.passages[chosen].tolist()
    ]


@compiled
def _nearest_passages(
    query: Ints, weights: Floats, hit: Ints, embedding: Floats, hit_mixes: Mixes, row: int,
    term_offsets: Ints, terms: Ints, embeddings: Floats, mixes: Mixes,
    topic_offsets: Ints, passage_offsets: Ints, passages: Ints, allowed: Flags, costs: Floats, count: int,
) -> Ints:  # fmt: skip
    """Row numbers in `passages`, one for each of the nearest representatives."""
    mix = np.zeros(len(costs))
    start = stop = 0
    for entry in range(hit_mixes.offsets[row + 1] - 1, hit_mixes.offsets[row] - 1, -1):
        topic = hit_mixes.topics[entry]  # the last one seen is the dominant one
        mix[topic] = hit_mixes.weights[entry]
        start, stop = topic_offsets[topic], topic_offsets[topic + 1]
    # A keyword must be on the hit. The best is frequent there, telling, and in the query too.
    merits = np.zeros(len(weights), dtype=np.float32)
    for term in hit:
        merits[term] += weights[term]
    for term in query:
        merits[term] *= _QUERY_BONUS
    cosines, best, closest = np.full(stop - start, -1.0), np.zeros(stop - start, dtype=np.int64), 0.0
    for page in range(start, stop):
        merit, cosine = np.float32(0), np.float32(0)
        for passage in range(passage_offsets[page], passage_offsets[page + 1]):
            if allowed[page] and merits[passages[passage, 1]] > merit:
                merit, best[page - start] = merits[passages[passage, 1]], passage
        for dimension in range(len(embedding) if merit else 0):
            cosine += embedding[dimension] * embeddings[page, dimension]
        if cosine < _REPRINT_COSINE or not is_reprint(
            hit, terms[term_offsets[page] : term_offsets[page + 1]]
        ):
            cosines[page - start], closest = cosine, max(closest, float(cosine))

    chosen, found = np.empty(count, dtype=np.int64), 0
    good_enough = max(_LEAST_COSINE, closest - _COSINE_SLACK)
    for least, limit in ((good_enough, np.inf), (_LEAST_COSINE, good_enough)):  # the latter are spares
        among = np.array([page for page in range(start, stop) if least <= cosines[page - start] < limit])
        if found < count and len(among):
            for page in batches.nearest(mix / mix.sum(), mixes, among, costs, True, count - found)[0]:
                chosen[found] = best[page - start]
                found += 1
    return chosen[:found]
