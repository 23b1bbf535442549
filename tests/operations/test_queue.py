"""What goes into Redis, and what the sweep starts."""

import base64
import json
import os
import subprocess
import sys
import time

import pytest
import redis

from hotter_rerank.errors import InputError, UnavailableError
from hotter_rerank.indexing import jobs
from hotter_rerank.indexing.queue import QUEUE, broker_url, wake_workers
from hotter_rerank.indexing.steps import run_job
from hotter_rerank.indexing.sweep import needs_workers, sweep
from hotter_rerank.indexing.workbench import Workbench
from tests.operations.checks import FIELDS
from tests.operations.watched import wait_for
from tests.support import hotter

AT_ONCE = 1e-9


@pytest.fixture
def indexer(owner, indexer_of, pages, watch):
    indexer = indexer_of(owner, owner.create(pages[:24]))
    indexer.attach(*FIELDS, **watch.training)
    return indexer


def test_one_json_message_waits_for_each_index(own_server):
    url = own_server("redis").url
    for index in ["first", "second"] * 3:
        wake_workers(url, index)
    messages = [json.loads(one) for one in redis.from_url(url).lrange(QUEUE, 0, -1)]
    assert [json.loads(base64.b64decode(one["body"]))[0] for one in messages] == [["second"], ["first"]]
    assert {one["content-type"] for one in messages} == {"application/json"}


def test_beat_without_workers_does_not_fill_redis(own_server, start, owner):
    url = own_server("redis").url
    start("worker", "--beat", "--concurrency", 0, "--sweep-seconds", 0.1, "--url", owner.url, "--broker", url)
    client = redis.from_url(url)
    wait_for(lambda: client.info("commandstats").get("cmdstat_lrange", {}).get("calls", 0) > 3)
    assert client.llen(QUEUE) == 1


def test_a_job_is_saved_when_redis_refuses_and_the_password_stays_out_of_the_error(indexer, own_server):
    url = own_server("redis").url
    redis.from_url(url).config_set("requirepass", "right")
    indexer.broker = url.replace("//", "//:mistaken@")
    with pytest.raises(UnavailableError, match="The job is saved") as raised:
        indexer.reindex(queue=True)
    assert "mistaken" not in str(raised.value)
    assert indexer.store.name in sweep(indexer.store.connection, 0)


@pytest.mark.parametrize("url", ["localhost", "redis://:top/secret@localhost", "memory://"])
def test_a_broker_that_is_not_redis_is_refused_without_quoting_it(url):
    with pytest.raises(InputError, match="Workers need Redis") as raised:
        broker_url(url)
    assert "secret" not in str(raised.value)


def test_a_worker_needs_a_cluster():
    result = hotter("worker", check=False)
    assert (result.returncode, "--url" in result.stderr) == (1, True)


def test_the_sweep_starts_a_reindex_when_it_is_due(indexer, watch):
    store, first = indexer.store, jobs.current_job(indexer.store)
    assert not needs_workers(store, 0)
    assert not needs_workers(store, time.time())
    assert needs_workers(store, AT_ONCE)
    routine = jobs.current_job(store)
    assert (routine.id != first.id, routine.choices, routine.queued) == (True, None, True)
    watch.reset()
    assert run_job(Workbench(store), routine).status == "done"
    assert watch.encoded() == 0


@pytest.mark.parametrize("status", ["cancelled", "failed"])
def test_the_sweep_waits_for_the_operator_after_a_job_was_stopped(indexer, status):
    store = indexer.store
    needs_workers(store, AT_ONCE)
    jobs.end(store, jobs.current_job(store), status)
    assert not needs_workers(store, AT_ONCE)
    indexer.reindex()
    assert needs_workers(store, AT_ONCE)


def test_the_sweep_takes_over_an_abandoned_reindex_but_not_training(indexer):
    store, live = indexer.store, indexer.status().models[0].id
    for choices, is_taken in [({"topics": 5}, False), (None, True)]:
        indexer.cancel()
        jobs.submit(store, jobs.new_job(choices, live, 10, queued=False))
        assert needs_workers(store, AT_ONCE) == is_taken


def test_a_routine_reindex_gives_way_to_retraining(indexer):
    needs_workers(indexer.store, AT_ONCE)
    indexer.reindex(retrain=True, topics=5)
    assert [model.training["topics"] for model in indexer.status().models if model.role == "live"] == [5]


def test_the_sweep_starts_nothing_while_a_detach_is_under_way(indexer, monkeypatch):
    monkeypatch.setattr(indexer.store, "detach", lambda: None)
    indexer.detach()
    assert not needs_workers(indexer.store, AT_ONCE)


def test_the_parent_of_the_workers_imports_nothing_that_starts_threads():
    program = "import sys, hotter_workers.app; print(*sys.modules)"
    env = os.environ | {"HOTTER_BROKER": "redis://localhost"}  # importing connects to nothing
    loaded = subprocess.check_output([sys.executable, "-c", program], env=env, text=True).split()
    assert "celery" in loaded
    assert not {"numpy", "numba", "torch", "tomotopy", "onnxruntime"} & set(loaded)
