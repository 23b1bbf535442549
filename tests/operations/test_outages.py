"""A worker, Redis or the search server dies in the middle of a job."""

import os
from contextlib import contextmanager

import pytest

from tests.operations.checks import FIELDS, ended_job, searching
from tests.operations.watched import wait_for
from tests.support import Owner, stored_features


@pytest.fixture
def retraining(indexer_of, pages, watch, clean_features):
    """Queue a job and hold it in mid-batch. After the block it must give the clean result."""

    @contextmanager
    def retraining(owner, redis):
        name = owner.create(pages)
        before = owner.documents(name)
        indexer = indexer_of(owner, name, broker=redis.url)
        indexer.attach(*FIELDS, seed=1, **watch.training)
        watch.hold()
        indexer.reindex(retrain=True, queue=True, seed=0)
        yield indexer
        assert ended_job(indexer.store).status == "done"
        assert stored_features(indexer.store) == clean_features
        assert owner.documents(name) == before

    return retraining


def test_a_worker_is_killed_in_mid_batch(retraining, owner, own_server, start, watch):
    redis = own_server("redis")
    command = "worker", "--beat", "--url", owner.url, "--broker", redis.url
    workers = [start(*command), start(*command)]
    with retraining(owner, redis) as indexer, searching(indexer.store):
        assert {os.getpgid(held) for held in watch.held(2)} == {worker.popen.pid for worker in workers}
        workers[0].kill()
        watch.release()
        ended_job(indexer.store)


@pytest.mark.parametrize("loss", ["restarted", "wiped and swept", "wiped and run again"])
def test_redis_is_killed(retraining, owner, own_server, start, watch, loss):
    redis = own_server("redis", append_only=loss == "restarted")
    beat = ["--beat"] if loss == "wiped and swept" else []
    start("worker", *beat, "--url", owner.url, "--broker", redis.url)
    with retraining(owner, redis) as indexer, searching(indexer.store):
        watch.held()
        redis.kill()
        if loss == "wiped and swept":  # so that the worker cannot ask for its next step either
            watch.release()
            wait_for(lambda: indexer.status(count_backlog=False).job.pages_done)
        redis.start()
        if loss == "wiped and run again":
            assert indexer.reindex(retrain=True, queue=True, seed=0) == indexer.status().job.id
        watch.release()
        ended_job(indexer.store)


def test_the_search_server_is_killed(retraining, any_server, own_server, start, watch):
    redis, server = own_server("redis"), own_server(any_server.name)
    worker = start("worker", "--beat", "--url", server.url, "--broker", redis.url)
    with retraining(Owner(server.url), redis):
        watch.held()
        server.kill()
        watch.release()
        wait_for(lambda: "cannot be reached" in worker.output)
        server.start()
        wait_for(lambda: is_back(server))
    assert "Traceback" not in worker.output


def is_back(server):
    health = Owner(server.url)("GET", "/_cluster/health")
    return health["active_primary_shards"] and health["status"] != "red"
