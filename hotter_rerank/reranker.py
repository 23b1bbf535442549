"""Search an index, or rerank texts from elsewhere."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from hotter_rerank.errors import InputError
from hotter_rerank.model.features import unpack_features
from hotter_rerank.pages import PageRef
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.explainers import first_available, propose
from hotter_rerank.ranking.flows import main_flows
from hotter_rerank.ranking.query import Query
from hotter_rerank.ranking.rankers import MAX_CANDIDATES, Ranker, Ranking, check_ranker, rank
from hotter_rerank.ranking.results import Hit, RankedText
from hotter_rerank.ranking.texts import TextScorer
from hotter_rerank.stores import open_store
from hotter_rerank.stores.live import LiveModel, Snapshot
from hotter_rerank.stores.protocol import EVERYTHING, Scope, Store, WordSearch
from hotter_rerank.stores.whole_corpus import WholeCorpus

DEPTH = 100  # candidates from BM25


class Candidates(NamedTuple):
    """The first stage's result, ready to be ranked."""

    snapshot: Snapshot
    refs: list[PageRef]
    evidence: Evidence


class Reranker:
    """Safe to share between threads. It follows the index when pages or the model change."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.live = LiveModel(store)
        self._texts = TextScorer()
        self._corpus = WholeCorpus(store)

    @classmethod
    def open(
        cls, index: str | PathLike[str], url: str | None = None, client: Any = None, **access: Any
    ) -> "Reranker":
        """Open a folder; or an index on the cluster at `url`, or behind your own `client` object.

        With a URL, `access` may hold `api_key`, `basic_auth=(user, password)`, `ca_certs` and `timeout`.
        """
        reranker = cls(open_store(index, url, client, **access))
        reranker.live.refresh()
        return reranker

    def search(
        self,
        query: str,
        top: int = 10,
        *,
        ranker: str = "default",
        books: Sequence[str] | None = None,
        filters: Sequence[Mapping[str, Any]] = (),
        headers: Mapping[str, str] | None = None,
        explainer: str | None = "contextual",
        depth: int = DEPTH,
        whole_corpus: bool = False,
    ) -> list[Hit]:
        """The best pages, each with its explanation.

        `books`, `filters` (query clauses) and `headers` (sent in place of our credentials) bind hits and
        explanations alike. `depth` is the number of candidates from BM25. With `whole_corpus` they are
        instead the exactly nearest of all pages by HOTTER distance.
        """
        if not 1 <= top <= MAX_CANDIDATES:
            raise InputError(f"top must be from 1 to {MAX_CANDIDATES}, not {top}.")
        scope, chosen = Scope(books, filters, headers), check_ranker(ranker)
        found = self.candidates(query, chosen, scope, max(depth, top), whole_corpus)
        ranking = rank(found.evidence, chosen, found.snapshot.blend)
        return self.explained(found, ranking, top, scope, explainer)

    def rerank(self, query: str, texts: Sequence[str], top: int | None = None) -> list[RankedText]:
        """The texts, best first. A score is from 0 to 1, and does not depend on the other texts."""
        if top is not None and top < 0:
            raise InputError(f"top must not be negative, but is {top}.")
        ranking = self._texts.rank(self.live.current().query(query), texts)
        scores = ranking.scores.clip(0, 1).tolist()
        return [RankedText(index, scores[index], texts[index]) for index in ranking.order[:top].tolist()]

    def candidates(
        self,
        query: str,
        ranker: Ranker = "default",
        scope: Scope = EVERYTHING,
        depth: int = DEPTH,
        whole_corpus: bool = False,
    ) -> Candidates:
        """The first stage of `search`: BM25's best pages for the query's words and its topics' words."""
        if not 1 <= depth <= MAX_CANDIDATES:
            raise InputError(f"depth must be from 1 to {MAX_CANDIDATES}, not {depth}.")
        snapshot = self.live.current()
        analyzed = snapshot.query(query)
        if whole_corpus:
            first, *others = [self._corpus.nearest(snapshot, analyzed, scope, depth)]
        else:
            first, *others = self.store.search(_searches(analyzed, ranker, depth), snapshot.slot, scope)
        found = {candidate.ref: candidate for candidate in first}
        # BM25 did not score the others; they would come at best right after its last hit.
        floor = first[-1].score if len(first) == depth else 0.0
        for candidate in (candidate for more in others for candidate in more):
            found.setdefault(candidate.ref, candidate._replace(score=floor))
        pages = unpack_features(snapshot.model, [candidate.features for candidate in found.values()])
        scores = np.array([candidate.score for candidate in found.values()], dtype=np.float64)
        return Candidates(snapshot, list(found), Evidence(analyzed, pages, scores))

    def explained(
        self,
        found: Candidates,
        ranking: Ranking,
        top: int,
        scope: Scope = EVERYTHING,
        explainer: str | None = "contextual",
    ) -> list[Hit]:
        """The last stage of `search`: fetch the best pages, and what explains them, in one read."""
        rows = ranking.order[:top].tolist()
        restricted = bool(scope.filters) or scope.headers is not None
        proposals = propose(
            explainer, found.evidence, rows, found.snapshot.representatives, scope.books, restricted
        )
        wanted = [found.refs[row] for row in rows] + [one.ref for own in proposals for one in own if one.ref]
        pages = self.store.read(wanted, scope)
        parts = {name: values[rows].tolist() for name, values in ranking.parts.items()}
        flows, scores = main_flows(found.evidence, ranking.transport, rows), ranking.scores[rows].tolist()
        return [
            Hit(
                page.id, scores[place], page.book, page.page, page.label,
                first_available(proposals[place], pages),
                {name: values[place] for name, values in parts.items()}, flows[place], page.text,
            )
            for place, row in enumerate(rows)
            if (page := pages.get(found.refs[row]))
        ]  # fmt: skip


def _searches(query: Query, ranker: Ranker, depth: int) -> list[WordSearch]:
    if ranker == "bm25" or not query.is_known:
        return [WordSearch(query.search_words(whole=True), depth)]
    return [WordSearch(query.search_words(), depth), WordSearch(query.topic_words(), depth // 2)]
