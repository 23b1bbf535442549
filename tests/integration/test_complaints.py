"""Twenty faults that users of other rerankers report. Those about raw texts are in tests/service."""

import math

import pytest

from hotter_rerank import Indexer
from tests.integration.library import (
    MATCH,
    PUBLIC,
    WINDOW,
    WORDS,
    Library,
    comparable,
    hits,
    ids,
    reason,
)
from tests.support import Owner


@pytest.mark.parametrize("size", [7, 20, 33])
def test_01_paging_gives_each_hit_once_also_across_the_windows_edge(search, plain, size):
    everything = ids(plain(size=100))
    walked = [hit for start in range(0, 100, size) for hit in hits(search(size=size, **{"from": start}))]
    order = [hit["_id"] for hit in walked]
    assert sorted(order[:WINDOW]) == sorted(everything[:WINDOW])
    assert order[:WINDOW] != everything[:WINDOW]
    assert order[WINDOW:] == everything[WINDOW:]
    assert [hit["_score"] for hit in walked] == sorted((hit["_score"] for hit in walked), reverse=True)


def test_02_a_later_page_is_full(search):
    whole = ids(search(size=WINDOW))
    assert ids(search(size=5, **{"from": 10})) == whole[10:15]
    assert ids(search(size=1, params={"from": 10, "size": 5})) == whole[10:15]


@pytest.mark.parametrize(
    "sort", ["_score", ["_score", "key"], [{"_score": {"order": "desc"}}, {"leaf": "asc"}]]
)
def test_03_a_sort_that_starts_with_the_score_is_reranked(search, plain, sort):
    response = search(sort=sort)
    assert ids(response) == ids(search())
    assert all(hit.get("sort", [hit["_score"]])[0] == hit["_score"] for hit in hits(response))
    assert reason(search(sort=[{"_score": "asc"}])) == reason(search(sort=["leaf", "_score"])) == "field_sort"


def test_04_collapse_stays_and_the_best_page_of_each_book_is_offered(search, plain):
    collapse = {"field": "work", "inner_hits": {"name": "pages", "size": 2, "_source": ["key"]}}
    ours, theirs = search(collapse=collapse), plain(collapse=collapse)
    assert ours["_hotter"]["reranked"]
    assert {hit["_id"]: (hit["fields"], hit["inner_hits"]) for hit in hits(ours)} == {
        hit["_id"]: (hit["fields"], hit["inner_hits"]) for hit in hits(theirs)
    }
    best = {}
    for hit in hits(search(size=WINDOW)):
        best.setdefault(hit["_source"]["work"], hit["_id"])
    assert ids(search(size=len(best), hotter={"best_per_book": True})) == list(best.values())


def test_05_inner_hits_and_highlights_stay_with_their_hits(search, plain):
    notes = {"nested": {"path": "notes", "query": {"term": {"notes.tag": "b"}}, "inner_hits": {}}}
    query, highlight = {"bool": {"must": MATCH, "filter": notes}}, {"fields": {"content": {}}}
    theirs = {hit["_id"]: hit for hit in hits(plain(query, highlight=highlight, size=WINDOW))}
    response = search(query, highlight=highlight)
    assert len(hits(response)) == 10
    for hit in hits(response):
        own = theirs[hit["_id"]]
        assert (hit["inner_hits"], hit["highlight"]) == (own["inner_hits"], own["highlight"])
        assert hit["_hotter"]["engine_score"] == own["_score"]
        assert hit["_hotter"]["engine_rank"] == list(theirs).index(hit["_id"]) + 1


def test_06_totals_and_aggregations_are_the_engines(search, plain):
    books = {"terms": {"field": "work"}, "aggs": {"best": {"top_hits": {"size": 1, "_source": ["key"]}}}}
    body = {"aggs": {"books": books}, "post_filter": PUBLIC, "params": {"typed_keys": "true"}}
    ours, theirs = search(**body), plain(**body)
    assert ours["_hotter"]["reranked"]
    assert (ours["aggregations"], ours["hits"]["total"]) == (theirs["aggregations"], theirs["hits"]["total"])
    assert {hit["_source"]["access"] for hit in hits(ours)} == {"public"}


@pytest.mark.parametrize("ranker", ["default", "hotter"])
def test_07_scores_are_finite_not_negative_and_in_order(search, ranker):
    response = search(size=50, hotter={"ranker": ranker})
    scores = [hit["_score"] for hit in hits(response)]
    assert response["_hotter"]["ranker"] == ranker
    assert all(math.isfinite(score) and score >= 0 for score in scores)
    assert scores == sorted(scores, reverse=True)
    assert response["hits"]["max_score"] == scores[0]


def test_08_min_score_applies_to_the_engines_score_and_may_leave_nothing(search, plain):
    least = hits(plain())[5]["_score"]
    response = search(min_score=least)
    assert sorted(ids(response)) == sorted(ids(plain(min_score=least)))
    assert all(hit["_score"] >= least for hit in hits(response))
    assert hits(search(min_score=1e9)) == []


@pytest.mark.parametrize("status", [500, 429])
def test_11_a_failure_of_ours_gives_the_engines_answer_with_a_flag(
    way_in, companion_library, watched, status
):
    with way_in(companion_library, watched.url) as search:
        expected = search(hotter=False, **{"from": 3})
        watched.disturb = lambda seen: status if b'"ids"' in seen.body else None
        response = search(**{"from": 3})
    assert response["_hotter"] == {"reranked": False, "reason": "error"}
    assert comparable(response) == comparable(expected)


def test_12_nested_text_is_reranked_and_missing_text_is_reported(way_in, any_server, pages, quick):
    owner = Owner(any_server.url)
    parts = {"type": "nested", "properties": {"text": {"type": "text"}}}
    index = owner.create(mappings={"properties": {"parts": parts}})
    halves = {
        page.id: {"parts": [{"text": half} for half in page.text.split(". ", 1)]} for page in pages[16:32]
    }
    owner.put(index, halves | {"blank": {}})
    Indexer.open(index, any_server.url).attach(["parts.text"], **quick)
    nested = {"nested": {"path": "parts", "query": {"match": {"parts.text": WORDS}}}}
    query = {"bool": {"should": [nested, {"ids": {"values": ["blank"], "boost": 100}}]}}
    with way_in(Library(any_server.name, any_server.url, index, set())) as search:
        response = search(query)
        assert ids(response) != ids(search(query, hotter=False))
    assert (response["_hotter"]["query"], response["_hotter"]["without_text"]) == (WORDS, 1)


def test_13_the_text_is_found_in_a_bool_query_or_can_be_named(search):
    query = {
        "bool": {
            "must": MATCH,
            "filter": {"match": {"content": "the"}},
            "must_not": {"match": {"content": "x"}},
        }
    }
    assert search(query)["_hotter"]["query"] == WORDS
    assert reason(search(PUBLIC)) == "no_query_text"
    assert search(PUBLIC, hotter={"query": "cold war"})["_hotter"]["query"] == "cold war"


@pytest.mark.parametrize(
    "body",
    [
        {"_source": False},
        {"_source": ["work", "leaf"]},
        {"_source": {"includes": ["nothing"]}},
        {"_source": ["key"], "version": True, "docvalue_fields": ["leaf"]},
        {"_source": False, "fields": ["work"], "params": {"seq_no_primary_term": "true", "version": "true"}},
        {
            "version": True,
            "params": {"version": "false", "_source_includes": "key", "docvalue_fields": "leaf"},
        },
    ],
)
def test_14_a_hit_holds_exactly_what_was_asked_for(search, plain, body):
    theirs = {hit["_id"]: hit | {"_score": 0} for hit in hits(plain(size=WINDOW, **body))}
    response = search(**body)
    assert ids(response) == ids(search())
    assert [comparable(hit) | {"_score": 0} for hit in hits(response)] == [
        theirs[id_] for id_ in ids(response)
    ]


def test_15_a_multi_search_is_handled_item_by_item(search, library):
    lines = [
        {}, {"query": MATCH},
        {"index": "test-no-such-index"}, {"query": MATCH},
        {"index": [library.index], "preference": "me"}, {"query": MATCH, "size": 3, "from": 2},
        {}, {"query": MATCH, "sort": "leaf"},
        {}, {"query": MATCH, "sort": ["_score", "no-such-field"]},
    ]  # fmt: skip
    first, missing, later, by_field, wrong = search.client.msearch(body=lines, index=library.index)[
        "responses"
    ]
    assert hits(first) == hits(search())
    assert ids(later) == ids(first)[2:5]
    assert (first["status"], missing["status"], reason(by_field), wrong["status"]) == (
        200,
        404,
        "field_sort",
        400,
    )


def test_17_no_candidates_are_no_error(search):
    response = search({"match": {"content": "zzzz"}})
    assert (hits(response), response["hits"]["total"]["value"]) == ([], 0)


def test_19_the_explain_tree_adds_up_to_the_score(search):
    response = search(explain=True)
    assert len(hits(response)) == 10
    for hit in hits(response):
        tree = hit["_explanation"]
        assert tree["value"] == hit["_score"] == pytest.approx(sum(part["value"] for part in tree["details"]))
        assert {part["description"]: part["value"] for part in tree["details"]} == hit["_hotter"]["parts"]
        (engine,) = (inner for part in tree["details"] for inner in part["details"])
        assert engine["value"] == pytest.approx(hit["_hotter"]["engine_score"])
