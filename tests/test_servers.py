"""The throwaway servers keep the promises that other tests rely on."""

import json
from urllib.request import urlopen

import pytest
import redis

from tests.servers import SearchServer, ServerNotInstalledError


def test_each_name_starts_its_own_major_version(search_server):
    with urlopen(f"{search_server.url}/_nodes/_local?filter_path=nodes.*.version") as response:
        (node,) = json.load(response)["nodes"].values()
    assert node["version"].split(".")[0] == search_server.name.split("-")[1]


@pytest.mark.parametrize(("append_only", "after_crash"), [(True, b"kept"), (False, None)])
def test_only_an_append_only_redis_survives_a_kill(own_server, append_only, after_crash):
    server = own_server("redis", append_only=append_only)
    with redis.Redis.from_url(server.url) as client:
        client.set("key", "kept")
    server.kill()
    server.restart()
    with redis.Redis.from_url(server.url) as client:
        assert client.get("key") == after_crash


def test_stopping_removes_the_folder(own_server):
    server = own_server("redis")
    folder = server.folder
    server.stop()
    assert not folder.exists()


def test_a_missing_server_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("HOTTER_SERVERS_DIR", str(tmp_path))
    with pytest.raises(ServerNotInstalledError, match="scripts/install-servers opensearch-3"):
        SearchServer("opensearch-3")
