"""An explanation is a second page, so whatever restricts the hits must restrict it too."""

import httpx
import pytest

from hotter_rerank import Indexer, Reranker
from tests.integration.library import MATCH, PUBLIC, WINDOW, WORDS, explaining, hits, ids
from tests.service.running import serving
from tests.support import Owner, new_name

STAFF = {"term": {"access": "staff"}}
RUNTIME = {"rights": {"type": "keyword"}, "access": {"type": "keyword"}}


def lucene(query, **more):
    return {"query": {"query_string": {"query": query, **more}}}


RESTRICTED = {
    "filter": {"query": {"bool": {"must": MATCH, "filter": PUBLIC}}},
    "must": {"query": {"bool": {"must": [MATCH, {"match": {"access": "public"}}]}}},
    "must_not": {"query": {"bool": {"should": MATCH, "must_not": STAFF}}},
    "should": {"query": {"bool": {"should": [MATCH, PUBLIC], "minimum_should_match": 2}}},
    "dis_max": {"query": {"dis_max": {"queries": [{"bool": {"must": MATCH, "filter": PUBLIC}}]}}},
    "function_score": {"query": {"function_score": {"query": {"bool": {"must": [MATCH, PUBLIC]}}}}},
    "post_filter": {"post_filter": PUBLIC},
    "runtime field": {"post_filter": PUBLIC, "runtime_mappings": RUNTIME},
    "second string": {
        "query": {
            "bool": {
                "must": [MATCH, {"query_string": {"query": "public", "fields": ["content.x", "access"]}}]
            }
        }
    },
    "field in string": lucene(f"({WORDS}) AND access:public"),
    "spaced field": lucene(f"+content:({WORDS}) +access : (public OR nobody)"),
    "negated field": lucene(f"{WORDS} -access:staff"),
    "negated word": lucene(f"{WORDS} NOT staff"),
    "counted clauses": lucene(f"({WORDS}) access:public", minimum_should_match=2),
    "simple negation": {"query": {"simple_query_string": {"query": f"({WORDS}) +-staff"}}},
    "url": {"query": None, "params": {"q": f"({WORDS}) AND access:public"}},
    "url over body": {"params": {"q": f"({WORDS}) AND access:public"}},
}


def test_without_a_restriction_any_page_may_explain(search, library):
    assert explaining(search(size=WINDOW)) - library.public


@pytest.mark.parametrize("name", RESTRICTED)
def test_a_restriction_in_the_request_binds_explanations(search, library, name):
    response = search(size=WINDOW, **RESTRICTED[name])
    assert set(ids(response)) <= library.public
    assert set() < explaining(response) <= library.public


def test_an_explanation_need_not_match_the_text(search, library):
    responses = [
        search(**lucene(f"{word} AND access:public")) for word in ("Stalin", "Berlin", "cotton", "Caesar")
    ]
    assert any(explaining(response) - set(ids(response)) for response in responses)


def test_a_filtered_alias_or_a_choice_of_shards_binds_explanations(search, library):
    Owner(library.url)("PUT", f"/{library.index}/_alias/{(alias := new_name())}", {"filter": PUBLIC})
    routing = hits(search(PUBLIC))[0]["_routing"]
    for way in ({"target": alias}, {"params": {"routing": routing}}, {"params": {"preference": "_shards:0"}}):
        assert set() < explaining(search(size=WINDOW, **way)) <= library.public
    lines = [{"index": alias}, {"query": MATCH}, {"routing": routing}, {"query": MATCH}]
    for response in search.client.msearch(body=lines, index=library.index)["responses"]:
        assert set() < explaining(response) <= library.public


def test_where_scores_select_the_pages_no_other_page_is_shown(search, library):
    zeroed = {"query": MATCH, "functions": [{"filter": STAFF, "weight": 0}]}
    response = search({"function_score": zeroed}, min_score=0.001, size=WINDOW)
    assert (response["_hotter"]["reranked"], explaining(response)) == (True, set())
    assert (
        explaining(search({"function_score": zeroed | {"min_score": 0.001}}, size=WINDOW)) <= library.public
    )


def test_keywords_and_topic_words_come_from_the_query_or_the_hits(search, library):
    reranker = Reranker.open(library.index, library.url)
    terms = reranker.live.current().model.vocabulary.ids
    response = search(post_filter=PUBLIC, size=2, hotter={"explainer": "keywords", "flows": True})
    ours = [hit["_hotter"] for hit in hits(response)]
    shown = [one["explanation"]["keyword"] for one in ours]
    shown += [
        word
        for one in ours
        for flow in one["flows"]
        for word in (*flow["source_words"], *flow["target_words"])
    ]
    visible = " ".join([WORDS, *(hit["_source"]["content"] for hit in hits(response))])
    assert set() < set(terms(" ".join(shown))) <= set(terms(visible))


def test_our_credentials_read_only_our_own_indices(way_in, companion_library, watched):
    index = companion_library.index
    with way_in(companion_library, watched.url) as search:
        assert explaining(search())
        search.request("GET", f"/{index}/_count")
    keys = {
        (seen.path.split("/")[1] == index, seen.headers["authorization"])
        for seen in watched.seen
        if "/_settings" not in seen.path
    }
    assert keys == {(True, "ApiKey theirs"), (False, "ApiKey ours")}


def test_what_one_caller_was_shown_is_not_remembered_for_the_next(search, library):
    assert explaining(search(size=WINDOW)) - library.public
    assert explaining(search(size=WINDOW, post_filter=PUBLIC)) <= library.public


def test_feature_fields_never_show(way_in, in_place_library):
    index = in_place_library.index
    with way_in(in_place_library) as search:
        first = hits(search())[0]
        page, where = first["_id"], {"routing": first["_routing"]}
        scroll = search(params={"scroll": "1m"})
        responses = [
            search(fields=["*"], aggs={"top": {"top_hits": {}}}),
            search(collapse={"field": "work", "inner_hits": {"name": "pages"}}),
            search(sort="leaf", docvalue_fields=["hotter_features_a"], params={"pretty": "true"}),
            search.request("POST", "/_search/scroll", {"scroll_id": scroll["_scroll_id"]}),
            search.request("GET", f"/{index}/_doc/{page}", **where),
            search.request("GET", f"/{index}/_source/{page}", **where),
            search.request("POST", f"/{index}/_mget", {"docs": [{"_id": page} | where]}),
            search.client.msearch(body=[{}, {"sort": "leaf"}], index=index),
            scroll,
        ]
    assert "hotter_features" in str(Owner(in_place_library.url)("GET", f"/{index}/_doc/{page}", **where))
    for response in responses:
        assert "'content'" in str(response)
        assert "hotter_features" not in str(response)


def test_a_caller_without_credentials_gets_nothing_from_a_secured_cluster(own_server, pages, quick):
    url, admin = own_server("elasticsearch-9", password="secret-word").url, ("admin", "secret-word")
    Indexer.open("pages", url, basic_auth=admin).index(pages, **quick)
    paths = [
        "/pages/_search?q=war",
        f"/pages/_doc/{pages[0].id}",
        "/_cat/indices",
        "/_hotter/search?query=war",
    ]
    with serving(Reranker.open("pages", url, basic_auth=admin)) as http:
        for path in paths:
            assert http.get(path, auth=httpx.BasicAuth(*admin)).status_code == 200
            for auth in (None, httpx.BasicAuth("admin", "wrong")):
                response = http.get(path, auth=auth)
                assert (response.status_code, "www-authenticate" in response.headers) == (401, True)
