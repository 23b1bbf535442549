"""A library's index, its clients, and a gateway that watches and disturbs what reaches the cluster."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx
from elasticsearch import Elasticsearch
from opensearchpy import OpenSearch

from hotter_rerank import Indexer
from tests.support import Owner

WINDOW = 20
OPTIONS = {"window": WINDOW, "deadline": 60}
WORDS = "the causes of the war between the states"
MATCH = {"match": {"content": WORDS}}
PUBLIC = {"term": {"access": "public"}}


class Library(NamedTuple):
    server: str
    url: str
    index: str
    public: set[str]


def attach_library(server, pages, training, in_place=False):
    """Every other page is public, and is routed to a shard of its own."""
    owner = Owner(server.url)
    kinds = {"content": "text", "title": "text", "work": "keyword", "leaf": "integer"}
    properties = {
        name: {"type": kind} for name, kind in (kinds | {"access": "keyword", "key": "keyword"}).items()
    }
    properties["notes"] = {"type": "nested", "properties": {"tag": {"type": "keyword"}}}
    index = owner.create(mappings={"properties": properties}, settings={"number_of_shards": 2})
    public = {page.id for page in pages[::2]}
    documents = {
        page.id: {
            "content": page.text, "title": page.book, "work": page.book, "leaf": page.page, "key": page.id,
            "access": "public" if page.id in public else "staff", "notes": [{"tag": "a"}, {"tag": "b"}],
        }
        for page in pages
    }  # fmt: skip
    shards = {
        owner("GET", f"/{index}/_search_shards", routing=key)["shards"][0][0]["shard"]: key
        for key in "abcdefgh"
    }
    owner.put(index, documents, lambda id_: {"routing": shards[id_ not in public]})
    Indexer.open(index, server.url).attach(["content"], "work", "leaf", in_place, **training)
    owner("POST", f"/{index}/_refresh")
    return Library(server.name, server.url, index, public)


def client_for(server, url, **options):
    """The official client of that kind of server. Elasticsearch 8 refuses client 9, but not OpenSearch's."""
    return (Elasticsearch if server == "elasticsearch-9" else OpenSearch)(url, max_retries=0, **options)


class Searcher:
    """Any request through an official client, with plain data in return."""

    def __init__(self, client, index):
        self.client, self.index = client, index

    def request(self, method, path, body=None, **params):
        sender = self.client if hasattr(self.client, "perform_request") else self.client.transport
        headers = {"accept": "application/json"} | ({"content-type": "application/json"} if body else {})
        response = sender.perform_request(method, path, params=params, headers=headers, body=body)
        return getattr(response, "body", response)

    def __call__(self, query=MATCH, *, target=None, params=(), hotter=None, **body):
        body |= ({"query": query} if query else {}) | ({} if hotter is None else {"ext": {"hotter": hotter}})
        return self.request("POST", f"/{target or self.index}/_search", body or None, **dict(params))


def hits(response):
    return response["hits"]["hits"]


def ids(response):
    return [hit["_id"] for hit in hits(response)]


def explaining(response):
    return {hit["_hotter"]["explanation"]["id"] for hit in hits(response) if hit["_hotter"]["explanation"]}


def reason(response):
    return response["_hotter"].get("reason")


def comparable(response):
    return {key: value for key, value in response.items() if key not in ("took", "_hotter")}


class Seen(NamedTuple):
    path: str
    headers: dict
    body: bytes


@contextmanager
def gateway(url):
    """Set `.disturb` to a function of `Seen` that may block, or return a status to answer with."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
            server.seen.append(seen)
            if status := server.disturb(seen):
                response = httpx.Response(status, json={"error": "disturbed", "status": status})
            else:
                response = http.request(self.command, self.path, headers=seen.headers, content=body)
            with suppress(ConnectionError):  # the caller may have given up
                self.send_response(response.status_code)
                for name in ("content-type", "x-elastic-product"):
                    self.send_header(name, response.headers.get(name, ""))
                self.send_header("content-length", len(response.content))
                self.end_headers()
                self.wfile.write(response.content)

        do_GET = do_POST = do_HEAD = do_DELETE = relay  # noqa: N815

        def log_message(self, *_):
            pass

    with (
        httpx.Client(base_url=url, trust_env=False) as http,
        ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server,
    ):
        server.seen, server.disturb = [], lambda seen: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.daemon_threads = False
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
            server.server_close()
