"""The wrapped client is still the application's client."""

import asyncio

import pytest
from elasticsearch import AsyncElasticsearch, Elasticsearch, NotFoundError, helpers
from opensearchpy import AsyncOpenSearch, OpenSearch

from hotter_rerank import HotterError, Reranker, wrap
from tests.integration.library import MATCH, OPTIONS, explaining, hits, ids, reason


@pytest.fixture
def index(companion_library):
    if companion_library.server != "elasticsearch-9":
        pytest.skip("the Elasticsearch client needs Elasticsearch 9")
    return companion_library.index


def test_the_copy_reranks_and_the_original_does_not(index, watched):
    client = Elasticsearch(watched.url)
    wrapped = wrap(client, index, **OPTIONS)
    response = wrapped.search(index=index, query=MATCH, from_=2, size=3, source=["key"], typed_keys=True)
    assert isinstance(wrapped, Elasticsearch)
    assert (response.meta.status, len(hits(response)), response["_hotter"]["reranked"]) == (200, 3, True)
    assert "_hotter" not in client.search(index=index, query=MATCH)
    assert reason(wrapped.search(index=index, query=MATCH, ext={"hotter": False})) == "opted_out"
    assert wrapped.indices.exists(index=index)
    assert len(list(helpers.scan(wrapped, index=index, size=30))) == wrapped.count(index=index)["count"]
    with pytest.raises(NotFoundError):
        wrapped.search(index="test-missing", query=MATCH)
    assert wrapped.options(ignore_status=404).search(index="test-missing", query=MATCH)["status"] == 404


def test_per_request_credentials_bind_hits_and_explanations(index, watched):
    elastic = wrap(Elasticsearch(watched.url, api_key="application"), index, **OPTIONS)
    opensearch = wrap(OpenSearch(watched.url, http_auth=("application", "x")), index, **OPTIONS)
    reader = {"authorization": "ApiKey reader"}
    watched.seen.clear()
    assert explaining(elastic.options(api_key="reader").search(index=index, query=MATCH))
    assert explaining(
        opensearch.search(index=index, body={"query": MATCH}, headers=reader, request_timeout=30)
    )
    keys = [
        seen.headers["authorization"] for seen in watched.seen if seen.path.startswith(f"/{index}/_search")
    ]
    assert keys == ["ApiKey reader"] * 4


@pytest.mark.parametrize("kind", [AsyncElasticsearch, AsyncOpenSearch])
@pytest.mark.parametrize("made", ["before the loop", "in the loop", "with a reranker"])
def test_asynchronous_clients_give_the_same_hits(index, companion_library, kind, made):
    url, body = companion_library.url, {"query": MATCH}
    source = Reranker.open(index, url) if made == "with a reranker" else index
    early = wrap(kind(url), source, **OPTIONS) if made == "before the loop" else None

    async def searches():
        async with early or wrap(kind(url), source, **OPTIONS) as client:
            together = await client.msearch(index=index, body=[{}, body])
            singly = await asyncio.gather(*(client.search(index=index, body=body) for _ in range(3)))
            assert (await client.count(index=index))["count"]
            return [*together["responses"], *singly]

    expected = wrap(Elasticsearch(url), index, **OPTIONS).search(index=index, body=body)
    assert [hits(response) for response in asyncio.run(searches())] == [hits(expected)] * 4


def test_an_application_can_start_before_its_cluster(index, watched):
    watched.disturb = lambda seen: 503
    client = wrap(Elasticsearch(watched.url, max_retries=0), index, **OPTIONS)
    watched.disturb = lambda seen: None
    response = client.search(index=index, query=MATCH)
    assert (reason(response), len(ids(response))) == ("not_ready", 10)


def test_mistakes_show_when_the_wrapper_is_made(index, watched, reranker):
    client = Elasticsearch(watched.url)
    for arguments, message in [
        ((client, "test-missing"), "hotter"),
        ((client, reranker), "cluster"),
        ((3, index), "client"),
    ]:
        with pytest.raises(HotterError, match=message):
            wrap(*arguments)
