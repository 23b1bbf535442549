"""Rerank and explain the hits that a widened search returned."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hotter_rerank.arrays import Floats
from hotter_rerank.integration.intent import Intent, asks_for, shard_params
from hotter_rerank.integration.requests import Search
from hotter_rerank.model.features import unpack_features
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.explainers import first_available, propose
from hotter_rerank.ranking.flows import main_flows
from hotter_rerank.ranking.query import Query
from hotter_rerank.ranking.rankers import Ranking, rank, ranking_of
from hotter_rerank.ranking.results import Explanation
from hotter_rerank.stores.cluster.bulk import Hit
from hotter_rerank.stores.cluster.calls import Plan
from hotter_rerank.stores.cluster.in_place import FIELDS
from hotter_rerank.stores.cluster.lookup import Lookup
from hotter_rerank.stores.live import Snapshot
from hotter_rerank.stores.protocol import Scope

_ADDED_BY = {"version": ("_version",), "seq_no_primary_term": ("_seq_no", "_primary_term")}
_TIE_BREAK = 2.0**-36  # times the top score, per place


@dataclass(frozen=True)
class Window:
    """It changes nothing in the cluster's answer, which may still be needed after a deadline."""

    search: Search
    intent: Intent
    found: dict[str, Any]  # the answer to the widened search
    caller: Scope

    @property
    def hits(self) -> list[Hit]:
        """In the engine's order."""
        hits: list[Hit] = self.found["hits"]["hits"]
        return hits

    def in_engine_order(self) -> dict[str, Any]:
        """What the cluster would have answered to the caller's own search."""
        start = self.intent.start
        return self._showing([self._as_asked(hit) for hit in self.hits[start : start + self.intent.size]])

    def reranked(self, snapshot: Snapshot, lookup: Lookup, pending: Future[Query]) -> Plan[Any]:
        """The response, or None if the model knows too little of the query."""
        options, hits = self.intent.options, self.hits[: self.intent.options.window]
        runtime = {key: value for key, value in self.search.body.items() if key == "runtime_mappings"}
        as_caller = replace(
            lookup, index=self.search.target, params=shard_params(self.search), extras=runtime
        )
        features = yield from as_caller.features(hits, snapshot.slot, self.caller)
        scores = np.array([hit["_score"] for hit in hits], dtype=np.float64)
        pages = unpack_features(snapshot.model, features)
        evidence = Evidence(pending.result(), pages, scores)
        ranking = rank(evidence, options.ranker, snapshot.blend)
        if ranking.transport is None:
            return None
        ranking = _above_the_tail(
            _books_first(ranking, evidence) if options.best_per_book else ranking, scores
        )
        cursor = self.intent.cursor
        start = self.intent.start if cursor is None else int(np.count_nonzero(ranking.scores >= cursor))
        rows = ranking.order[start : start + self.intent.size].tolist()
        is_narrowed = bool(as_caller.params) or as_caller.index != lookup.index
        explanations = yield from self._explanations(snapshot, as_caller, evidence, rows, is_narrowed)
        shown = [self._rescored(row, ranking, own) for row, own in zip(rows, explanations, strict=True)]
        if options.flows:
            for hit, flows in zip(shown, main_flows(evidence, ranking.transport, rows), strict=True):
                hit["_hotter"]["flows"] = list(map(_members, flows))
        tail = self.hits[len(hits) : start + self.intent.size]
        body = self._showing(
            shown + [self._as_asked(hit) | {"_hotter": {"explanation": None}} for hit in tail]
        )
        if body["hits"].get("max_score") is not None:
            body["hits"]["max_score"] = ranking.scores.max().item()
        body["_hotter"] = {
            "reranked": True,
            "ranker": options.ranker,
            "query": self.intent.text,
            "window": len(hits),
            "without_text": int(np.count_nonzero(pages.headers["length"] == 0)),
            "model": snapshot.model.id,
        }
        return body

    def _explanations(
        self, snapshot: Snapshot, lookup: Lookup, evidence: Evidence, rows: list[int], is_narrowed: bool
    ) -> Plan[list[Explanation | None]]:
        filters, explainer = self.intent.filters, self.intent.options.explainer
        restricted = is_narrowed or bool(filters) or "authorization" in (self.caller.headers or ())
        proposals = propose(explainer, evidence, rows, snapshot.representatives, restricted=restricted)
        refs = [] if filters is None else [one.ref for own in proposals for one in own if one.ref]
        pages = yield from lookup.read(refs, replace(self.caller, filters=filters or ()))
        return [first_available(own, pages) for own in proposals]

    def _rescored(self, row: int, ranking: Ranking, explanation: Explanation | None) -> Hit:
        hit, score = self._as_asked(self.hits[row]), ranking.scores.item(row)
        parts = {name: values.item(row) for name, values in ranking.parts.items()}
        hit["_hotter"] = {
            "explanation": explanation and _members(explanation),
            "engine_score": hit["_score"],
            "engine_rank": row + 1,
            "parts": parts,
        }
        hit["_score"] = score
        if "sort" in hit:
            hit["sort"] = [score, *hit["sort"][1:]]
        if "_explanation" in hit:
            hit["_explanation"] = _score_tree(score, parts, hit["_explanation"])
        return hit

    @cached_property
    def _our_keys(self) -> set[str]:
        return {
            key for option, keys in _ADDED_BY.items() if not asks_for(self.search, option) for key in keys
        }

    def _as_asked(self, hit: Hit) -> Hit:
        """A copy without what only we asked for."""
        copy = {key: value for key, value in hit.items() if key not in self._our_keys}
        if fields := {name: value for name, value in copy.pop("fields", {}).items() if name not in FIELDS}:
            copy["fields"] = fields
        return copy

    def _showing(self, hits: list[Hit]) -> dict[str, Any]:
        return self.found | {"hits": self.found["hits"] | {"hits": hits}}


def _members(result: Any) -> dict[str, Any]:
    return {name: getattr(result, name) for name in result.__slots__}  # `asdict` copies deeply, and is slow


def _books_first(ranking: Ranking, evidence: Evidence) -> Ranking:
    """Each book's best page comes before any book's second best."""
    _, places = np.unique(evidence.pages.headers["book"][ranking.order], return_index=True)
    bonus = np.zeros(len(evidence))
    bonus[ranking.order[places]] = ranking.scores.max()
    return ranking_of(ranking.parts | {"best_of_book": bonus}, ranking.transport)


def _above_the_tail(ranking: Ranking, engine_scores: Floats) -> Ranking:
    """Hits past the window keep their scores, so ours start from the window's lowest.

    No two are equal, so that `search_after` one of them names one place.
    """
    floor = np.full(len(engine_scores), max(engine_scores.min(), 0))
    floor[ranking.order] += np.arange(len(floor), 0, -1) * _TIE_BREAK * (1 + floor[0] + ranking.scores.max())
    return Ranking(ranking.order, ranking.scores + floor, ranking.parts | {"floor": floor}, ranking.transport)


def _score_tree(score: float, parts: dict[str, float], engine_tree: Any) -> dict[str, Any]:
    """What `explain: true` shows. The engine's own tree hangs under the part that was made from it."""
    source = "bm25" if "bm25" in parts else "floor"
    details = [
        {"value": value, "description": name, "details": [engine_tree] if name == source else []}
        for name, value in parts.items()
    ]
    return {"value": score, "description": "reranked, sum of:", "details": details}
