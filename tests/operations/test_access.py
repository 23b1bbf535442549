"""Client objects, credentials, TLS and least privileges."""

import re
import ssl
import subprocess
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from elasticsearch import Elasticsearch
from opensearchpy import OpenSearch

from hotter_rerank import Indexer, Reranker
from hotter_rerank.errors import AccessError, StoreError
from hotter_rerank.indexing.jobs import current_job
from hotter_rerank.stores import open_store
from hotter_rerank.stores.cluster.calls import Call
from tests.operations.checks import FIELDS, assert_current, source_of
from tests.operations.watched import wait_for
from tests.servers.process import HOST
from tests.servers.search import SUPERUSER, _password_hash
from tests.support import COLD_WAR, ROOT, Owner, hotter

PASSWORD = "opensesame"


@pytest.mark.parametrize("in_place", [False, True], ids=["companion", "in place"])
@pytest.mark.parametrize("kind", [Elasticsearch, OpenSearch])
def test_the_users_own_client_does_everything(shared_server, pages, watch, kind, in_place):
    names = ("elasticsearch-9",) if kind is Elasticsearch else ("opensearch-3", "opensearch-2")
    owner = Owner(shared_server(*names).url)
    name, client = owner.create(pages), kind(owner.url)
    indexer = Indexer.open(name, client=client)
    indexer.attach(*FIELDS, in_place, **watch.training)
    assert_current(indexer.store, pages)
    assert Reranker.open(name, client=client).search(COLD_WAR) == Reranker.open(name, owner.url).search(
        COLD_WAR
    )
    indexer.detach()
    assert owner.indices_about(name) == [name]


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """A mock over HTTPS: its URL, its CA file and the Authorization headers that it has seen."""

    class Counter(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["authorization"])
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("x-elastic-product", "Elasticsearch")
            self.end_headers()
            self.wfile.write(b'{"count": 7}')

    folder, seen = tmp_path_factory.mktemp("tls"), []
    certificate, key = folder / "ca.pem", folder / "key.pem"
    command = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:{HOST}"
    subprocess.run([*command.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer((HOST, 0), Counter) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://{HOST}:{server.server_port}", str(certificate), seen
        server.shutdown()


def test_credentials_and_a_ca_file_come_from_arguments_the_environment_or_the_client(tls, monkeypatch):
    url, ca, seen = tls
    basic = "Basic " + b64encode(b"me:p@ss").decode()

    def sent(*where, **access):
        assert open_store("pages", *where, **access).count() == 7
        return seen.pop()

    assert sent(url, api_key="key", ca_certs=ca) == "ApiKey key"
    assert sent(url, basic_auth=("me", "p@ss"), ca_certs=ca) == basic
    assert sent(url.replace("//", "//me:p%40ss@"), ca_certs=ca) == basic
    assert sent(client=Elasticsearch(url, api_key="key", ca_certs=ca)) == "ApiKey key"
    assert sent(client=OpenSearch(url, http_auth=("me", "p@ss"), ca_certs=ca)) == basic
    monkeypatch.setenv("HOTTER_ES_CA_CERTS", ca)
    monkeypatch.setenv("HOTTER_ES_API_KEY", "other")
    assert sent(url) == "ApiKey other"


def test_an_unknown_certificate_gets_no_credentials(tls):
    url, _, seen = tls
    with pytest.raises(StoreError, match="CERTIFICATE_VERIFY_FAILED") as raised:
        open_store("pages", url.replace("//", f"//me:{PASSWORD}@")).count()
    assert (seen, PASSWORD in str(raised.value)) == ([], False)


def add_documented_roles(server):
    """A user for each role in the docs, of the same name."""
    roles = re.search(r"```yaml\n(hotter_.*?)```", (ROOT / "docs" / "operations.md").read_text(), re.S)[1]
    config, names = server.folder / "home" / "config", re.findall(r"^(\w+):", roles, re.M)
    (config / "roles.yml").write_text(roles)
    with (config / "users").open("a") as users, (config / "users_roles").open("a") as members:
        for name in names:
            print(f"{name}:{_password_hash(PASSWORD)}", file=users)
            print(f"{name}:{name}", file=members)
    urls = {name: server.url.replace("//", f"//{name}:{PASSWORD}@") for name in [*names, SUPERUSER]}
    probe = Call("GET", "/pages/_count")
    wait_for(lambda: all(Owner(url).connection(probe).status == 404 for url in urls.values()))
    return urls


def test_the_documented_privileges_are_enough(own_server, start, pages, watch):
    settings = {"resource.reload.interval.high": "200ms"}
    server, redis = own_server("elasticsearch-9", password=PASSWORD, settings=settings), own_server("redis")
    urls = add_documented_roles(server)
    owner = Owner(urls[SUPERUSER])
    owner.create(pages[1:], "pages")
    indexer = Indexer.open("pages", urls["hotter_jobs"])
    indexer.broker = redis.url
    with pytest.raises(AccessError):
        Owner(urls["hotter_jobs"])("PUT", "/pages/_doc/1", {})
    refused = hotter(
        "status", "--index", "pages", "--url", urls["hotter_jobs"].replace("@", "x@"), check=False
    )
    assert "401" in refused.stderr

    job = indexer.attach(*FIELDS, queue=True, **watch.training)
    access = {"HOTTER_URL": urls["hotter_jobs"], "HOTTER_BROKER": redis.url}
    worker = start("worker", "--beat", "--reindex-seconds", 0.5, **access)
    wait_for(lambda: current_job(indexer.store).id != job)  # only after a job that went well
    owner("DELETE", f"/pages/_doc/{pages[1].id}")
    owner.put("pages", {pages[0].id: source_of(pages[0])})
    wait_for(lambda: indexer.status().backlog == 0)
    worker.kill()
    indexer.reindex()
    assert_current(indexer.store, [pages[0], *pages[2:]])
    assert len(Reranker.open("pages", urls["hotter_search"]).search(COLD_WAR)) == 10
    assert PASSWORD not in worker.output + refused.stderr
    indexer.detach()

    indexer = Indexer.open("pages", urls["hotter_in_place"])
    indexer.attach(*FIELDS, in_place=True, **watch.training)
    assert indexer.status().backlog == 0
    indexer.detach()
    assert owner.indices_about("pages") == ["pages"]
