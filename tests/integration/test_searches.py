"""What is reranked, what passes through, and what happens when we fail."""

import threading

import pytest

from hotter_rerank import HotterError, Indexer
from tests.integration.library import (
    MATCH,
    WINDOW,
    WORDS,
    Searcher,
    attach_library,
    client_for,
    comparable,
    explaining,
    hits,
    ids,
    reason,
)
from tests.service.running import wait_until
from tests.support import Owner, new_name


@pytest.mark.parametrize(
    ("why", "body"),
    [
        ("field_sort", {"sort": [{"leaf": "desc"}, "key"]}),
        ("field_sort", {"params": {"sort": "key:asc"}}),
        ("size_zero", {"size": 0, "aggs": {"books": {"terms": {"field": "work"}}}}),
        ("search_after", {"sort": ["_score", "key"], "search_after": [1.25, "a"]}),
        ("beyond_window", {"from": WINDOW}),
        ("no_query_text", {"query": {"match": {"title": "paths"}}}),
        ("no_query_text", {"query": None}),
        ("unsupported", {"rescore": {"query": {"rescore_query": MATCH}}}),
        ("unknown_words", {"query": {"match": {"content": "the of"}}}),
    ],
)
def test_other_searches_get_the_engines_answer_and_a_reason(search, plain, why, body):
    body = body | {"_source": ["key"]}
    response = search(**body)
    assert response["_hotter"] == {"reranked": False, "reason": why}
    assert comparable(response) == comparable(plain(**body))


def test_a_scroll_passes_through(search, plain):
    first = search(params={"scroll": "1m"})
    second = search.request("POST", "/_search/scroll", {"scroll_id": first["_scroll_id"]})
    assert reason(first) == "scroll"
    assert ids(first) + ids(second) == ids(plain(size=20))


def test_search_after_a_reranked_hit_continues_the_reranked_order(search):
    walked, after = [], {}
    while page := hits(search(sort=["_score", "key"], size=4, **after)):
        walked += [hit["_id"] for hit in page]
        after = {"search_after": page[-1]["sort"]}
    assert walked == ids(search(sort=["_score", "key"], size=100))


def test_a_request_can_opt_out_or_choose(search, plain):
    assert (reason(search(hotter=False)), ids(search(hotter=False))) == ("opted_out", ids(plain()))
    assert search(hotter={"window": 5})["_hotter"]["window"] == 5
    assert explaining(search())
    assert not explaining(search(hotter={"explainer": None}))
    assert explaining(search(hotter={"explainer": "keywords"})) == {None}
    assert all(hit["_hotter"]["flows"] for hit in hits(search(hotter={"flows": True})))


@pytest.mark.parametrize(
    "wishes", [{"url": "x"}, {"window": 0}, {"window": "5"}, {"ranker": "x"}, {"explainer": "x"}, 3]
)
def test_wrong_options_are_refused(search, wishes):
    with pytest.raises(Exception, match=r"ext\.hotter|window|ranker|explainer") as raised:
        search(hotter=wishes)
    assert isinstance(raised.value, HotterError) or raised.value.status_code == 400


def test_a_search_in_the_url_is_reranked(search):
    assert ids(search(None, params={"q": WORDS, "df": "content"})) == ids(search())


@pytest.mark.parametrize(
    "filter_path",
    ["hits.total", "hits.hits._source.k*,_shards", "**.leaf", "-hits.hits,-took,-_hotter,-**.max_score",
     "hits.**._source,-**.content,-**.notes.tag", "nothing", "*.total.*"],
)  # fmt: skip
def test_filter_path_is_applied_as_the_cluster_applies_it(search, plain, filter_path):
    body = {"_source": ["key", "leaf", "content", "notes"], "params": {"filter_path": filter_path}}
    ours = search(hotter={"window": 1}, size=3, **body)
    assert ours == plain(size=3, **body)
    assert ids(search(params={"filter_path": "hits.hits._id"})) == ids(search())


def test_the_clusters_errors_reach_the_caller(search):
    for body, status in [({"size": 10_001}, 400), ({"target": "test-missing"}, 404), ({"nonsense": 1}, 400)]:
        with pytest.raises(Exception, match=r"exception") as raised:
            search(**body)
        assert raised.value.status_code == status


def test_other_indices_are_left_alone(search, plain, library, pages):
    other = Owner(library.url).create(pages[:30])
    assert "_hotter" not in search(target=other)
    both = {"target": f"{other},{library.index}", "_source": False}
    assert comparable(search(**both)) == comparable(plain(**both))


def test_an_alias_or_a_pattern_of_the_index_is_reranked(search, library):
    Owner(library.url)("PUT", f"/{library.index}/_alias/{(alias := new_name())}")
    for target in (alias, alias, library.index + "*"):
        assert ids(search(target=target)) == ids(search())


def test_a_search_takes_three_round_trips_and_two_once_its_features_are_cached(
    way_in, companion_library, watched
):
    counts = []
    with way_in(companion_library, watched.url) as search:
        for _ in range(2):
            watched.seen.clear()
            assert explaining(search())
            counts.append(sum("/_search" in seen.path for seen in watched.seen))
    assert counts == [3, 2]


def test_past_the_deadline_the_engines_answer_stands(way_in, companion_library, watched):
    released = threading.Event()
    with way_in(companion_library, watched.url, deadline=0.2) as search:
        watched.disturb = lambda seen: b'"ids"' in seen.body and not released.wait(60)
        response = search()
        released.set()
        assert response["_hotter"] == {"reranked": False, "reason": "deadline"}
        assert comparable(response) == comparable(search(hotter=False))


def test_it_follows_the_index_through_edits_limits_and_detaching(way_in, any_server, pages, quick):
    library = attach_library(any_server, pages[16:32], quick)
    owner, plain = Owner(library.url), Searcher(client_for(library.server, library.url), library.index)
    with way_in(library) as search:
        owner.put(library.index, {"new": {"content": WORDS}})
        assert "new" in ids(search())
        assert search()["_hotter"]["without_text"] == 0
        owner("PUT", f"/{library.index}/_settings", {"max_result_window": WINDOW - 1})
        assert (reason(search()), ids(search())) == ("error", ids(plain()))
        owner("PUT", f"/{library.index}/_settings", {"max_result_window": None})
        Indexer.open(library.index, library.url).detach()
        assert wait_until(lambda: reason(search()) == "not_ready")
        assert ids(search()) == ids(plain())


def test_every_kind_of_server_works(way_in, search_server, library_on):
    library = library_on(search_server)
    with way_in(library) as search:
        response, by_sort = search(), search(sort=["_score", "key"], explain=True)
        query = {"query_string": {"query": f"({WORDS}) AND access:public"}}
        assert set() < explaining(search(query, size=WINDOW)) <= library.public
        (together,) = search.client.msearch(body=[{}, {"query": MATCH}], index=library.index)["responses"]
        assert ids(response) == ids(by_sort) == ids(together) != ids(search(hotter=False))
        assert "hotter_features" not in str(response)


@pytest.fixture(scope="module")
def library_on(in_place_library, pages, quick):
    known = {in_place_library.server: in_place_library}

    def library(server):
        if server.name not in known:
            known[server.name] = attach_library(server, pages, quick, in_place=True)
        return known[server.name]

    return library
