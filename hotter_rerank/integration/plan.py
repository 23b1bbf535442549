"""A search request in, a reranked response out: the one plan that the wrappers and the proxy carry out."""

import logging
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from hotter_rerank.errors import HotterError, InputError
from hotter_rerank.integration.filter_path import filtered
from hotter_rerank.integration.intent import Intent, Reason, intent_of, widened
from hotter_rerank.integration.options import Options
from hotter_rerank.integration.readiness import Readiness
from hotter_rerank.integration.requests import Batch, Request, Search
from hotter_rerank.integration.window import Window
from hotter_rerank.ranking.query import Query
from hotter_rerank.stores.cluster.calls import Plan, Reply
from hotter_rerank.stores.cluster.store import ClusterStore
from hotter_rerank.stores.live import Snapshot
from hotter_rerank.stores.protocol import Scope

_REMEMBERED_TARGETS = 10_000
_NOT_OUR_FAULT = (401, 403, 404, 429)
_log = logging.getLogger(__name__)


class Attempts(NamedTuple):
    """Our own work. The driver runs the plans side by side, and sends back their results or errors."""

    plans: list[Plan[Any]]
    seconds: float


class Answer(NamedTuple):
    """The cluster's reply, and how the caller's response differs from it."""

    reply: Reply
    body: Any = None  # in place of the reply's
    flag: dict[str, Any] | None = None  # to add to the reply's own body, under `_hotter`
    outcomes: tuple[str, ...] = ()  # for each search of our index: "reranked", or why not


class _Result(NamedTuple):
    reply: Reply
    body: Any = None
    reason: Reason | None = None


Conversation = Generator[Request | Attempts, Any, Answer]
_Steps = Generator[Search | Plan[Any], Any, _Result]


class Planner:
    """Safe to share between threads. It does no I/O itself."""

    def __init__(self, readiness: Readiness, options: Options) -> None:
        store = readiness.reranker.store
        if not isinstance(store, ClusterStore):
            raise InputError("Only an index on a cluster can rerank that cluster's searches.")
        self.store = store
        self._readiness = readiness
        self._options = options
        self._other_names: set[str] = set()  # aliases and patterns whose hits were ours
        self._encoding = ThreadPoolExecutor(thread_name_prefix="hotter-encode")

    def answer(self, request: Request, is_overloaded: bool = False) -> Conversation:
        """Raises only `InputError`, for wrong options. A multi-search's searches advance together."""
        try:
            batch = Batch.of(request)
        except ValueError:
            return Answer((yield request))
        snapshot = self._readiness.snapshot()
        intents = [self._intent(search, snapshot, is_overloaded) for search in batch.searches]
        if any(isinstance(intent, Intent) for intent in intents):
            batch = batch.unfiltered()
        caller = Scope(headers=request.headers)
        plans = [self._steps(*pair, snapshot, caller) for pair in zip(batch.searches, intents, strict=True)]
        waiting: dict[_Steps, Any] = {plan: next(plan) for plan in plans}
        results, replies = {}, []
        while waiting:
            if due := [plan for plan, step in waiting.items() if isinstance(step, Search)]:
                sent = [waiting[plan] for plan in due]
                replies.append((yield batch.request_for(sent)))
                if (outcomes := batch.replies_in(replies[-1])) is None:
                    is_final = replies[-1].status in _NOT_OUR_FAULT or sent == batch.searches
                    return Answer(replies[-1] if is_final else (yield batch.request_for(batch.searches)))
            else:
                due = list(waiting)
                outcomes = yield Attempts(list(waiting.values()), self._options.deadline)
            for plan, outcome in zip(due, outcomes, strict=True):
                try:
                    waiting[plan] = plan.send(outcome)
                except StopIteration as finished:
                    results[plan] = finished.value
                    del waiting[plan]
        return _assembled(request, batch, replies[0], [results[plan] for plan in plans])

    def _intent(self, search: Search, snapshot: Snapshot | None, is_overloaded: bool) -> Intent | Reason:
        options = self._options.changed_by(search.wishes)
        if snapshot is None:
            return "not_ready"
        try:
            intent = intent_of(search, options, self.store.lookup.layout)
        except Exception as error:  # no fault of ours may fail the caller's search
            return _reason_for(error)
        return "overloaded" if is_overloaded and isinstance(intent, Intent) else intent

    def _steps(
        self, search: Search, intent: Intent | Reason, snapshot: Snapshot | None, caller: Scope
    ) -> _Steps:
        is_known = search.target == self.store.name or search.target in self._other_names
        if not is_known or not isinstance(intent, Intent):
            reply = yield search
            is_known = is_known or self._learn(search.target, _hits_in(reply))
            if not is_known:
                return _Result(reply)
            if not isinstance(intent, Intent):
                return _Result(reply, reason=intent)
        assert snapshot is not None
        lookup = self.store.lookup
        # BERT reads the query while the cluster searches.
        pending = self._encoding.submit(_prepared, snapshot, intent)
        try:
            reply = yield widened(search, intent, lookup.home.hit_options(snapshot.slot))
            hits, started = _hits_in(reply), time.monotonic()
            if reply.status in _NOT_OUR_FAULT:
                return _Result(reply)
            if hits is None or reply.body.get("_shards", {}).get("failed"):
                return _Result((yield search), reason="error")
            window = Window(search, intent, reply.body, caller)
            reason: Reason = "other_index"
            if not hits:
                return _Result(reply, reply.body | {"_hotter": {"reranked": True, "window": 0}})
            if search.target == self.store.name or self._learn(search.target, hits[: intent.options.window]):
                body = yield window.reranked(snapshot, lookup, pending)
                if isinstance(body, dict):
                    body["took"] = body.get("took", 0) + round(1000 * (time.monotonic() - started))
                    return _Result(reply, body)
                reason = "unknown_words" if body is None else _reason_for(body)
            if intent.cursor is not None:
                return _Result((yield search), reason=reason)
            return _Result(reply, window.in_engine_order(), reason)
        finally:
            pending.cancel()

    def _learn(self, target: str, hits: list[Any] | None) -> bool:
        """Hits tell whether another name leads to our index, so we need no right to read aliases."""
        if not hits or self._readiness.reranker.live.snapshot is None:
            return False
        if not all(hit.get("_index") in self.store.lookup.uuids for hit in hits):
            self._other_names.discard(target)
            return False
        if len(self._other_names) >= _REMEMBERED_TARGETS:
            self._other_names.clear()
        self._other_names.add(target)
        return True


def _prepared(snapshot: Snapshot, intent: Intent) -> Query:
    query = snapshot.query(intent.text)
    if query.is_known:
        _ = query.mix, intent.options.ranker == "default" and query.embedding
    return query


def _hits_in(reply: Reply) -> list[Any] | None:
    with suppress(TypeError, KeyError):
        if reply.status == 200:
            return list(reply.body["hits"]["hits"])
    return None


def _reason_for(error: BaseException) -> Reason:
    if isinstance(error, TimeoutError):
        return "deadline"
    _log.warning(
        "Keeping BM25's order: %s", error, exc_info=None if isinstance(error, HotterError) else error
    )
    return "error"


def _assembled(request: Request, batch: Batch, first: Reply, results: list[_Result]) -> Answer:
    flags = [
        {"reranked": False, "reason": one.reason} if one.reason and _is_success(one.reply) else None
        for one in results
    ]
    outcomes = tuple(
        one.reason or "reranked" for one, flag in zip(results, flags, strict=True) if flag or one.body
    )
    reply = first if batch.is_multi else results[0].reply
    filter_path = request.params.get("filter_path")
    is_filtered = "filter_path" in batch.request.params  # by the cluster
    if is_filtered or not _is_success(reply) or not (outcomes or filter_path):
        return Answer(reply, outcomes=outcomes)
    if not (batch.is_multi or results[0].body or filter_path):
        return Answer(reply, flag=flags[0], outcomes=outcomes)
    bodies = [
        (one.body or one.reply.body) | ({"_hotter": flag} if flag else {})
        for one, flag in zip(results, flags, strict=True)
    ]
    body = first.body | {"responses": bodies} if batch.is_multi else bodies[0]
    return Answer(reply, filtered(body, filter_path) if filter_path else body, outcomes=outcomes)


def _is_success(reply: Reply) -> bool:
    return reply.status == 200 and isinstance(reply.body, dict)
