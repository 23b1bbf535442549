"""The proxy as HTTP."""

import gzip
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import orjson
import pytest

from hotter_rerank import Reranker
from hotter_rerank.integration.options import Options
from hotter_rerank.service.admission import Admission
from hotter_rerank.stores import open_store
from tests.integration.library import MATCH, OPTIONS, client_for, explaining, hits, reason
from tests.service.running import serving, url_of, wait_until
from tests.support import Owner, new_name

JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def index(companion_library):
    return companion_library.index


@pytest.fixture(scope="module")
def http(companion_library):
    reranker = Reranker.open(companion_library.index, companion_library.url)
    with serving(reranker, options=Options(**OPTIONS), max_body_bytes=2**20) as client:
        yield client


@pytest.fixture(scope="module")
def direct(companion_library):
    with httpx.Client(base_url=companion_library.url, trust_env=False) as client:
        yield client


def test_18_headers_and_media_types_are_relayed(http, direct, index, companion_library):
    vendor = "application/vnd.elasticsearch+json; compatible-with=8"
    accept = {"accept": vendor if "elastic" in companion_library.server else "application/json"}
    for path in (f"/{index}/_search?q=war", f"/{index}/_count", "/test-missing/_doc/1"):
        ours, theirs = (client.get(path, headers=accept | {"x-opaque-id": "7"}) for client in (http, direct))
        assert ours.status_code == theirs.status_code
        for name in ("content-type", "x-elastic-product", "x-opaque-id"):
            assert ours.headers.get(name) == theirs.headers.get(name)
    assert http.get(f"/{index}/_search?q=war", headers=accept).json()["_hotter"]["reranked"]


def test_an_official_client_works_with_gzip(http, companion_library, index):
    client, name = client_for(companion_library.server, url_of(http), http_compress=True), new_name()
    assert explaining(client.search(index=index, body={"query": MATCH}))
    assert not client.indices.exists(index=name)
    assert not client.bulk(index=name, body=[{"index": {"_id": "a/b ü"}}, {"n": 1}], refresh=True)["errors"]
    assert client.get(index=name, id="a/b ü")["_source"] == {"n": 1}
    assert client.indices.delete(index=name)["acknowledged"]
    assert http.post(f"/{index}/_search", json={"query": MATCH}).headers["content-encoding"] == "gzip"


def test_other_requests_are_streamed_past_our_limit(http):
    name, line = new_name(), b'{"index":{}}\n{"text":"' + b"word " * 20_000 + b'"}\n'
    response = http.post(f"/{name}/_bulk", content=(line for _ in range(15)), headers=JSON)
    assert len(response.json()["items"]) == 15


@pytest.mark.parametrize(
    ("path", "content", "headers"),
    [
        ("/_search", b'{"query": ', JSON),
        ("/_search", b"[]", JSON),
        ("/_search", b'{"query": {"match": {"content": {"query": "war", "x": 1}}}}', JSON),
        ("/_search", b'{"query": {"match": {"content": "war"}}, "size": -5}', JSON),
        ("/_search", b'{"query": {"match": {"content": "war"}}, "docvalue_fields": 3}', JSON),
        ("/_search?q=war&nonsense=1", b"", {}),
        ("/_msearch", b"{}\n{}", JSON),
        ("/_msearch", b'{}\n{"query": {"match": {"content": "war"}}, "nonsense": 1}\n', JSON),
    ],
)
def test_a_malformed_search_gets_the_clusters_own_verdict(http, direct, index, path, content, headers):
    ours, theirs = (
        client.post(f"/{index}{path}", content=content, headers=headers) for client in (http, direct)
    )
    assert ours.status_code >= 400
    assert (ours.status_code, ours.json()) == (theirs.status_code, theirs.json())


def test_other_formats_pass_through(http, index):
    response = http.get(f"/{index}/_search?q=war&format=yaml")
    assert response.text.startswith("---")
    assert http.get(f"/{index}/_search?q=war&pretty").text.startswith('{\n  "took"')


def test_numbers_keep_their_digits(companion_library, http, direct, index):
    source = b'{"content": "zebra war", "key": 1.10, "title": 123456789012345678901234567890}'
    direct.put(f"/{index}/_doc/numbers?refresh", content=source, headers=JSON).raise_for_status()
    query = (
        b'{"query": {"bool": {"must": {"match": {"content": "war"}}, "filter": {"term": {"key": "1.10"}}}}}'
    )
    try:
        response = http.post(f"/{index}/_search", content=query, headers=JSON).json()
    finally:
        direct.delete(f"/{index}/_doc/numbers?refresh")
    assert response["_hotter"]["reranked"]
    assert hits(response)[0]["_source"]["title"] == 123456789012345678901234567890


@pytest.mark.parametrize(
    ("content", "encoding", "status"),
    [
        (b" " * (2**20 + 1), "identity", 413),
        (gzip.compress(b" " * 2**24), "gzip", 413),
        (gzip.compress(b"{}")[:-3], "gzip", 400),
        (b"{}", "br", 415),
        (b'{"query":' + b'{"bool":{"must":' * 60 + b"{}" + b"}}" * 60 + b"}", "identity", 400),
    ],
    ids=["large", "large once inflated", "cut off", "unknown encoding", "deep"],
)
def test_a_search_past_the_limits_is_refused_in_the_clusters_shape(http, index, content, encoding, status):
    response = http.post(f"/{index}/_search", content=content, headers=JSON | {"content-encoding": encoding})
    assert (response.status_code, response.json()["error"]["type"]) == (status, "hotter_exception")


def test_a_query_too_long_for_us_keeps_the_engines_order(http, index):
    response = http.post(
        f"/{index}/_search", json={"query": {"match": {"content": "war" + "." * 100_000}}}
    ).json()
    assert (reason(response), len(hits(response))) == ("query_too_long", 10)


def test_only_health_and_rerank_stand_at_the_root(http, direct):
    assert http.post("/v2/rerank", json={"query": "war", "documents": ["war"]}).json()["results"]
    assert http.get("/_hotter/search", params={"query": "cold war"}).json()[0]["id"]
    assert "/search" in http.get("/_hotter/openapi.json").json()["paths"]
    for path in ("/search", "/metrics", "/docs", "/rerank", "/_hotterx"):
        assert http.get(path).json() == direct.get(path).json()


def test_a_web_page_cannot_reach_the_cluster_through_a_local_proxy(http, index):
    for headers in ({"host": "rebound.example"}, {"origin": "https://other.example"}):
        assert http.get(f"/{index}/_search", headers=headers).status_code == 403


def test_outcomes_are_counted(http, index):
    http.post(f"/{index}/_search", json={"size": 0})
    text = http.get("/_hotter/metrics").text
    assert 'hotter_searches_total{outcome="size_zero"} 1.0' in text
    assert 'hotter_request_seconds_count{route="proxy_search",status="200"}' in text


def test_our_key_stays_here_and_the_clusters_routes_need_none(watched, index):
    with serving(Reranker.open(index, watched.url), host="0.0.0.0", api_key="our-key") as http:
        assert http.get(f"/{index}/_search?q=war").status_code == 200
        assert http.get("/_hotter/search?query=war").status_code == 401
        for headers in ({"x-api-key": "our-key"}, {"authorization": "Bearer our-key"}):
            assert http.get("/_hotter/search?query=war", headers=headers).status_code == 200
            assert http.get(f"/{index}/_count", headers=headers).status_code == 200
    assert "our-key" not in str(watched.seen)


def test_under_load_it_first_stops_reranking_and_then_refuses(watched, index):
    released, path = threading.Event(), f"/{index}/_search?q=war"
    watched.disturb = lambda seen: seen.path.endswith("held") and not released.wait(60)
    limits = {"max_requests": 1, "max_proxied": 2}
    with serving(Reranker.open(index, watched.url), **limits) as http, ThreadPoolExecutor() as pool:

        def hold(count):
            held = pool.submit(http.get, f"{path}&preference=held")
            wait_until(lambda: sum(seen.path.endswith("held") for seen in watched.seen) >= count)
            return held

        first, degraded = hold(1), http.get(path)
        second, refused = hold(2), http.get(path)
        released.set()
        assert (reason(degraded.json()), refused.status_code) == ("overloaded", 429)
        assert first.result().is_success and second.result().is_success


def test_missed_deadlines_lower_how_many_are_reranked_at_once_and_successes_raise_it():
    admission = Admission(3)

    def admitted():
        with ExitStack() as running:
            return sum(running.enter_context(admission.place()) for _ in range(5))

    counts = [admitted()]
    for outcome in ("deadline", "overloaded", "reranked"):
        for _ in range(10):
            admission.note([outcome])
        counts.append(admitted())
    assert counts == [3, 1, 1, 3]


def test_without_a_model_it_is_a_plain_proxy(companion_library, pages):
    name = Owner(companion_library.url).create(pages)
    with serving(Reranker(open_store(name, companion_library.url)), ready=False) as http:
        assert http.get("/health").status_code == 503
        assert reason(http.get(f"/{name}/_search?q=war").json()) == "not_ready"


def test_a_cluster_that_is_gone_gives_502(watched, index):
    with serving(Reranker.open(index, watched.url)) as http:
        watched.shutdown()
        watched.server_close()
        for path in (f"/{index}/_search?q=war", "/_cat/indices"):
            assert orjson.loads(http.get(path).content)["status"] == 502
