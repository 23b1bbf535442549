"""Decide whether a search can be reranked, which hits it wants, and what binds its explanations."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from hotter_rerank.errors import InputError
from hotter_rerank.integration.clauses import ANYTHING, split_query
from hotter_rerank.integration.options import Options
from hotter_rerank.integration.requests import Search
from hotter_rerank.pages import MAX_QUERY_CHARACTERS
from hotter_rerank.stores.cluster.layout import Layout

Reason = Literal[
    "opted_out", "field_sort", "scroll", "search_after", "size_zero", "beyond_window", "no_query_text",
    "query_too_long", "unknown_words", "unsupported", "other_index", "not_ready", "overloaded", "deadline",
    "error",
]  # fmt: skip

# They rank in their own way, depend on `size`, or hide from us what is searched.
_UNSUPPORTED = {"rescore", "knn", "retriever", "rank", "sub_searches", "pit", "slice", "source"}
_CHOOSING_SHARDS = {
    "routing", "preference", "ignore_unavailable", "allow_no_indices", "expand_wildcards", "ignore_throttled",
}  # fmt: skip
_LUCENE_PARAMS = {"q": "query", "df": "default_field"} | {
    name: name for name in ("default_operator", "analyzer", "analyze_wildcard", "lenient")
}
# Keys and parameters that we carry over to explanations, or that cannot keep a page from the caller.
# Any other, such as `min_score` or `search_pipeline`, might.
_UNDERSTOOD = {
    *_CHOOSING_SHARDS, *_LUCENE_PARAMS, "query", "post_filter", "runtime_mappings", "from", "size", "sort",
    "search_after", "aggs", "aggregations", "highlight", "collapse", "suggest", "_source", "_source_includes",
    "_source_excludes", "_source_exclude_vectors", "fields", "docvalue_fields", "stored_fields",
    "script_fields", "version", "seq_no_primary_term", "explain", "profile", "stats", "timeout",
    "terminate_after", "track_total_hits", "track_scores", "indices_boost", "search_type", "request_cache",
    "typed_keys", "rest_total_hits_as_int", "allow_partial_search_results", "batched_reduce_size",
    "pre_filter_shard_size", "max_concurrent_searches", "max_concurrent_shard_requests",
    "ccs_minimize_roundtrips", "include_named_queries_score", "cancel_after_time_interval", "phase_took",
    "suggest_field", "suggest_mode", "suggest_size", "suggest_text", "pretty", "human", "error_trace",
    "filter_path", "format",
}  # fmt: skip


@dataclass(frozen=True)
class Intent:
    """A search that can be reranked."""

    options: Options
    text: str
    start: int
    size: int
    cursor: float | None  # `search_after` one of our own scores
    filters: list[Any] | None  # what an explanation must match; None if that cannot be established


def intent_of(search: Search, options: Options, layout: Layout) -> Intent | Reason:
    """Or why the search goes to the cluster as it is."""
    given = {**search.body, **search.params}  # the URL wins
    start, size = _count(given.get("from", 0)), _count(given.get("size", 10))
    cursor = _our_cursor(given.get("search_after"))
    obstacles: dict[Reason, bool] = {
        "opted_out": options.ranker == "bm25",
        "scroll": "scroll" in given,
        "search_after": "search_after" in given and (cursor is None or start != 0),
        "size_zero": size == 0,
        "field_sort": not _starts_with_score(search.body.get("sort") or search.params.get("sort")),
        "unsupported": min(start, size) < 0
        or not _UNSUPPORTED.isdisjoint(given)
        or given.get("stored_fields") in ("_none_", ["_none_"]),
        "beyond_window": start >= options.window,
    }
    for reason, applies in obstacles.items():
        if applies:
            return reason
    try:
        text, restriction = split_query(_query_of(search), layout.text, options.query)
    except InputError:
        return "query_too_long"
    if len(text) > MAX_QUERY_CHARACTERS:
        return "query_too_long"
    if not text.strip():
        return "no_query_text"
    filters = [one for one in (restriction, given.get("post_filter", ANYTHING)) if one != ANYTHING]
    return Intent(options, text, start, size, cursor, filters if given.keys() <= _UNDERSTOOD else None)


def widened(search: Search, intent: Intent, hit_options: Mapping[str, Any]) -> Search:
    """The same search from its first hit to the end of the window, or of the page if that is later."""
    window = intent.options.window
    size = max(window, intent.size + (intent.start if intent.cursor is None else window))
    body = {**search.body, **hit_options, "from": 0, "size": size}
    body.pop("search_after", None)
    if "docvalue_fields" in hit_options:
        body["docvalue_fields"] = [*search.body.get("docvalue_fields", ()), *hit_options["docvalue_fields"]]
    ours = {"from", "size", *hit_options} - {"docvalue_fields"}
    return replace(search, body=body, params={k: v for k, v in search.params.items() if k not in ours})


def shard_params(search: Search) -> dict[str, str]:
    """The parameters that say where a search looks."""
    return {name: value for name, value in search.params.items() if name in _CHOOSING_SHARDS}


def asks_for(search: Search, option: str) -> bool:
    """Whether the caller turned it on, in the URL or in the body."""
    return search.params.get(option, search.body.get(option)) in (True, "true", "")


def _query_of(search: Search) -> Any:
    if "q" not in search.params:
        return search.body.get("query", ANYTHING)
    return {"query_string": {_LUCENE_PARAMS[k]: v for k, v in search.params.items() if k in _LUCENE_PARAMS}}


def _count(value: Any) -> int:
    is_digits = isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10
    return int(value) if is_digits or type(value) is int else -1


def _starts_with_score(sort: Any) -> bool:
    first = sort[0] if isinstance(sort, list) and sort else sort
    if isinstance(first, str):
        return first.partition(",")[0] in ("_score", "_score:desc")
    if not isinstance(first, dict) or not first:
        return not first
    name, order = next(iter(first.items()))
    order = order.get("order", "desc") if isinstance(order, dict) else order
    return name == "_score" and str(order).lower() == "desc"


def _our_cursor(values: Any) -> float | None:
    """A cluster's scores are 32-bit floats. Ours have more digits, so they can be told apart."""
    first = values[0] if isinstance(values, list) and values else None
    if not isinstance(first, float) or not 0 < first < 1e30:
        return None
    return None if first in (float(f"{first:.9g}"), float(np.float32(first))) else first
