"""Our own routes: search, guards, limits, and the life of the process."""

import gzip
import re
import signal
import socket
import subprocess
import sys
from dataclasses import asdict

import httpx
import orjson
import pytest

from hotter_rerank import HotterError
from hotter_rerank.cli.serving import serve
from tests.service.running import serving, url_of, wait_until
from tests.support import COLD_WAR

JSON = {"content-type": "application/json"}
RERANK = orjson.dumps({"query": "war", "texts": ["war"]})


def test_search_gives_what_the_library_gives(http, reranker):
    books = ["Paths to the Present"]
    expected = orjson.loads(orjson.dumps([asdict(hit) for hit in reranker.search(COLD_WAR, 3, books=books)]))
    request = {"query": COLD_WAR, "top": 3, "books": books}
    assert expected[0]["explanation"]
    assert http.post("/search", json=request).json() == expected
    assert http.get("/_hotter/search", params=request).json() == expected
    assert 'hotter_request_seconds_count{route="/search",status="200"}' in http.get("/metrics").text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "rebound.example:8000"}, 403),
        ({"host": "localhost.rebound.example"}, 403),
        ({"host": "["}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:1", "origin": "http://localhost:2"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
    ],
)
def test_other_sites_cannot_use_a_local_service(http, headers, status):
    assert http.get("/search?query=war", headers=headers).status_code == status


def test_more_names_can_be_allowed(reranker):
    with serving(reranker, allowed_hosts=("library.example",)) as http:
        for headers in ({"host": "library.example"}, {"origin": "https://library.example"}):
            assert http.get("/search?query=war", headers=headers).status_code == 200


def test_with_a_key_every_route_but_health_needs_it(reranker):
    with serving(reranker, host="0.0.0.0", api_key="sesame") as http:
        for path in ("/search?query=war", "/_hotter/search?query=war", "/metrics", "/openapi.json", "/"):
            for value in (b"", b"Bearer wrong", b"Basic \xff", b"sesam"):
                assert http.get(path, headers={"authorization": value}).status_code == 401
        for headers in (
            {"x-api-key": "sesame"},
            {"authorization": "Bearer sesame"},
            {"authorization": "sesame"},
        ):
            assert http.post("/rerank", content=RERANK, headers=JSON | headers).status_code == 200
        assert http.get("/metrics", auth=("anyone", "sesame"), headers={"host": "any.example"}).is_success


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b" " * (4 * 2**20 + 1), 413),
        (iter([b" " * 2**20] * 5), 413),
        (b"[" * 100_000, 400),
        (orjson.dumps({"query": "x" * 100_001, "texts": []}), 422),
        (orjson.dumps({"query": "x", "texts": [""] * 10_001}), 422),
        (orjson.dumps({"query": "x", "texts": ["x" * 1_000_001]}), 422),
        (b'{"query": "\\ud800", "texts": []}', 422),
        (b'{"query": ', 422),
        (orjson.dumps({"query": '\\"[' * 500, "texts": ["{" * 500]}), 200),
    ],
    ids=[
        "large",
        "large in chunks",
        "deep",
        "query",
        "texts",
        "text",
        "surrogate",
        "cut off",
        "brackets in text",
    ],
)
def test_limits(http, content, status):
    response = http.post("/rerank", content=content, headers=JSON)
    assert response.status_code == status
    assert status == 200 or len(response.json()["message"]) < 500


def test_a_body_may_be_compressed(http):
    response = http.post(
        "/rerank", content=gzip.compress(RERANK), headers=JSON | {"content-encoding": "gzip"}
    )
    assert response.json()[0]["index"] == 0


def begin_request(url):
    """A request that runs until its body is sent."""
    connection = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=60)
    head = (
        "POST /rerank HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\nexpect: 100-continue"
    )
    connection.sendall(f"{head}\r\ncontent-length: {len(RERANK)}\r\n\r\n".encode())
    assert b"100 Continue" in connection.recv(1000)
    return connection


def test_overload_gives_429_and_health_still_answers(reranker):
    with serving(reranker, max_requests=1) as http:
        with begin_request(url_of(http)):
            refused = http.post("/rerank", content=RERANK, headers=JSON)
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
            assert refused.json()["error_type"] == "Overloaded"
            assert http.get("/health").is_success
        assert wait_until(lambda: http.post("/rerank", content=RERANK, headers=JSON).is_success)


def test_the_command_serves_and_finishes_running_requests_when_it_is_stopped(books):
    command = [sys.executable, "-m", "hotter_rerank.cli", "serve", "--index", books, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            wait_until(lambda: httpx.get(f"{url}/health", trust_env=False, timeout=60).is_success)
            with begin_request(url) as connection:
                process.send_signal(signal.SIGTERM)
                wait_until(lambda: not is_listening(url))
                connection.sendall(RERANK)
                assert b"200 OK" in connection.recv(1000)
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) == 0


def test_the_command_says_why_it_cannot_start(books, http, tmp_path, monkeypatch):
    monkeypatch.delenv("HOTTER_API_KEY", raising=False)
    for index, options, message in [
        (books, {"host": "0.0.0.0"}, "HOTTER_API_KEY"),
        (books, {"port": http.base_url.port}, "Cannot listen"),
        (tmp_path, {"port": 0}, "hotter index"),
    ]:
        with pytest.raises(HotterError, match=message):
            serve(str(index), **options)
