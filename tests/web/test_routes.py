import pytest

from hotter_rerank import Indexer, Reranker
from hotter_rerank.service.web.coverage import MAX_FILE_BYTES, MAX_UNITS
from tests.service.running import serving
from tests.support import new_name
from tests.web.conftest import KEY

WITH_KEY = {"x-api-key": KEY}
UPLOAD = WITH_KEY | {"content-type": "application/octet-stream"}


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/books", "/topics", "/page?id=paths-1"])
def test_every_route_needs_the_key(service, path):
    assert service.get(path).status_code == 401
    assert service.get(path, headers=WITH_KEY).status_code == 200


@pytest.mark.parametrize("path", ["/static/..%2Ffiles.py", "/static/files.py", "/page?id=nothing"])
def test_what_is_not_there(service, path):
    assert service.get(path, headers=WITH_KEY).status_code == 404


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (b"a" * (MAX_FILE_BYTES + 1), 413, "limit for a file"),
        (b"text\n" + b"war\n" * (MAX_UNITS + 1), 422, "limit here"),
        (b"id,text\n1,a\n1,b\n", 422, "../mine.csv:3: repeats the id"),
    ],
    ids=["bytes", "units", "ids"],
)
def test_uploads_that_are_refused(service, content, status, message):
    response = service.post("/coverage?name=../mine.csv", content=content, headers=UPLOAD)
    assert (response.status_code, message in response.json()["message"]) == (status, True)


def test_on_a_cluster_every_route_keeps_to_the_callers_scope(shared_server, pages, quick, monkeypatch):
    from hotter_rerank.service import dependencies
    from hotter_rerank.stores.protocol import Scope

    url, name = shared_server("elasticsearch-9", "elasticsearch-8", "opensearch-3").url, new_name()
    Indexer.open(name, url=url).index(pages, **quick)
    # A filter stands in for document-level security, which the test servers lack.
    allowed = [{"ids": {"values": [page.id for page in pages if page.book == "The Modern World"]}}]
    monkeypatch.setattr(dependencies, "Scope", lambda headers: Scope(None, allowed, headers))
    with serving(Reranker.open(name, url=url)) as http:
        assert http.get("/_hotter/books").json() == ["The Modern World"]
        topics = http.get("/_hotter/topics").json()
        examples = [example for topic in topics for example in topic["examples"]]
        assert {example["book"] for example in examples} == {"The Modern World"}
        visible = " ".join(page.text for page in pages if page.book == "The Modern World").lower()
        assert all(word[:4].lower() in visible for topic in topics for word in topic["words"])
        index = examples[0]["ref"][1]
        assert http.get("/_hotter/page", params={"id": "modern-1", "index": index}).json()["page"] == 1
        assert http.get("/_hotter/page", params={"id": "paths-1", "index": index}).status_code == 404
        assessed = http.post("/_hotter/coverage", content=b"Roman consuls", headers=UPLOAD)
        assert [book["name"] for book in assessed.json()["books"]] == ["The Modern World"]
        assert "paths-" not in assessed.text
