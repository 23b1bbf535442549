"""docker-compose.yml, as far as it can be run without a Docker engine."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
import redis

from tests.operations.checks import FIELDS, assert_current, ended_job
from tests.operations.processes import Process
from tests.operations.watched import wait_for
from tests.servers.process import HOST, free_port, install_prefix
from tests.support import ROOT

SECRETS = {
    "ELASTIC_PASSWORD": "elasticsecret",
    "REDIS_PASSWORD": "redissecret",
    "HOTTER_API_KEY": "keysecret",
}


@pytest.fixture
def compose_config(redis_server):
    """`docker compose config`, by the plugin that is installed along with Redis."""
    program = install_prefix("redis") / "bin" / "docker-compose"
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    return lambda **env: subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


def test_the_file_is_valid_and_safe_by_default(compose_config):
    services = json.loads(compose_config(**SECRETS).stdout)["services"]
    assert set(services) == {"elasticsearch", "redis", "worker", "beat", "service"}
    assert all(service["healthcheck"]["test"] and service["volumes"] for service in services.values())
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", [])} == {HOST}
    assert "--appendonly yes" in " ".join(services["redis"]["command"])
    assert (ROOT / services["worker"]["build"]["dockerfile"]).is_file()
    for name in SECRETS:
        assert name in compose_config(**SECRETS | {name: ""}).stderr


def test_its_commands_and_health_checks_run_as_plain_processes(
    compose_config, owner, indexer_of, pages, watch, tmp_path
):
    name, port, service_port = owner.create(pages), str(free_port()), str(free_port())
    text = compose_config(**SECRETS, HOTTER_INDEX=name, HOTTER_CONCURRENCY="1").stdout
    local = {
        "http://elasticsearch:9200": owner.url,
        "@redis:6379": f"@{HOST}:{port}",
        '"redis-server"': f'"redis-server", "--bind", "{HOST}", "--port", "{port}", "--dir", "{tmp_path}"',
        "redis-cli": f"redis-cli -p {port}",
        "0.0.0.0": HOST,
        "8000": service_port,
        "$$": "$",
    }
    text = re.sub("|".join(map(re.escape, local)), lambda found: local[found[0]], text)
    services = json.loads(text)["services"]
    del services["elasticsearch"]
    folders = Path(sys.executable).parent, install_prefix("redis") / "bin", os.environ["PATH"]
    path = {"PATH": os.pathsep.join(map(str, folders))}
    broker = services["worker"]["environment"]["HOTTER_BROKER"]

    def is_healthy(service):
        env = os.environ | path | service["environment"]
        return not subprocess.run(service["healthcheck"]["test"][1], shell=True, env=env).returncode

    with ExitStack() as running:
        processes = [
            running.enter_context(Process(one["command"], path | one["environment"]))
            for one in services.values()
        ]
        wait_for(lambda: is_healthy(services["redis"]))
        assert not is_healthy(services["service"])
        indexer = indexer_of(owner, name, broker=broker)
        indexer.attach(*FIELDS, queue=True, **watch.training)
        assert ended_job(indexer.store).status == "done"
        assert_current(indexer.store, pages)
        for service in services.values():
            wait_for(lambda service=service: is_healthy(service))
        search = f"http://{HOST}:{service_port}/_hotter/search?query=cold+war"
        assert (
            len(json.load(urlopen(Request(search, headers={"x-api-key": SECRETS["HOTTER_API_KEY"]})))) == 10
        )
        assert redis.from_url(broker).config_get("appendonly") == {"appendonly": "yes"}
        assert [process.popen.poll() for process in processes] == [None] * 4
        assert not any("secret" in process.output for process in processes)
