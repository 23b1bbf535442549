"""Jobs that run in this process, and fail, stop or collide."""

import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.errors import JobError
from hotter_rerank.indexing import jobs
from hotter_rerank.indexing.leases import Lease, LeaseLostError
from hotter_rerank.indexing.steps import step
from hotter_rerank.indexing.workbench import Workbench
from hotter_rerank.stores import open_store
from hotter_rerank.stores.state import Record
from tests.operations.checks import FIELDS, assert_current
from tests.operations.conftest import BATCH_PAGES
from tests.operations.watched import RAISES, wait_for
from tests.support import COLD_WAR, SAMPLE, new_name, stored_features

# The command, killed as one of these statements is about to run: in turn while it stores pages, an encoded
# batch, the model and features, and at the switch itself.
MOMENTS = [
    "INTO pages",
    "INTO blobs.*/encoded/",
    "INTO blobs.*/model'",
    "INTO features",
    "UPDATE.*'catalogue'",
]
DYING = """
import os, re, signal, sqlite3, sys
from hotter_rerank.cli import main

moment, connect = sys.argv.pop(1), sqlite3.connect
os.environ["HOTTER_LEASE_SECONDS"] = "0.5"

def connect_and_watch(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda sql: re.search(moment, sql) and os.kill(os.getpid(), signal.SIGKILL))
    return connection

sqlite3.connect = connect_and_watch
main()
"""


@pytest.fixture(params=["embedded", pytest.param("cluster", marks=pytest.mark.server)])
def indexer(request, tmp_path, indexer_of, clean_features):
    if request.param == "embedded":
        return Indexer(open_store(tmp_path), batch_pages=BATCH_PAGES)
    return indexer_of(request.getfixturevalue("owner"), new_name())


def interrupt_at(task, done):
    def progress(*now):
        if now[0] == task and now[1] >= done:
            raise KeyboardInterrupt

    return progress


def test_a_page_that_raises_is_set_aside_and_tried_again_by_the_next_job(indexer, pages, watch):
    indexer.index([*pages, Page("poison", f"Quagga herds {RAISES}")], **watch.training)
    status = indexer.status()
    assert (status.job.status, status.backlog) == ("done", 1)
    assert [(one["id"], one["reason"]) for one in status.failures] == [
        ("poison", "ValueError: this page is poison")
    ]
    assert watch.encoded() == len(pages)
    assert "poison" in [hit.id for hit in Reranker(indexer.store).search("quagga", top=73)]
    indexer.index([cured := Page("poison", "Quagga herds")])
    assert indexer.status().failed == 0
    assert_current(indexer.store, [*pages, cured])


def test_too_many_failed_pages_end_the_job(indexer, pages, watch, monkeypatch):
    monkeypatch.setattr("hotter_rerank.indexing.batches.MAX_FAILURES", 1)
    with pytest.raises(JobError, match="More than 1 pages have failed"):
        indexer.index([replace(page, text=f"{page.text} {RAISES}") for page in pages[:3]], **watch.training)
    assert indexer.status().failed == 2


def test_an_encoder_that_cannot_load_fails_the_job_and_is_not_remembered(
    owner, indexer_of, pages, quick, tmp_path
):
    broken = shutil.copytree(quick["encoder"], tmp_path / "broken")
    (broken / "tokenizer.json").write_text("{")
    indexer = indexer_of(owner, owner.create(pages))
    with pytest.raises(JobError, match="cannot be loaded"):
        indexer.attach(*FIELDS, encoder=broken)
    assert (indexer.status().job.status, indexer.status().failed) == ("failed", 0)
    with pytest.raises(KeyboardInterrupt):
        replace(indexer, progress=interrupt_at("Encoding pages", 0)).attach(*FIELDS)
    assert jobs.current_job(indexer.store).choices == {}


@pytest.mark.parametrize("task", ["Learning topics", "Encoding pages", "Writing features"])
def test_an_interrupted_job_goes_on_where_it_stopped(indexer, pages, watch, clean_features, task):
    with pytest.raises(KeyboardInterrupt):
        replace(indexer, progress=interrupt_at(task, 2 * BATCH_PAGES)).index(pages, **watch.training)
    assert indexer.status().job.id == indexer.reindex()
    assert watch.encoded() == len(pages)
    assert stored_features(indexer.store) == clean_features
    assert indexer.store.state.count("work/") == 0


def test_a_cancelled_job_leaves_the_live_model(indexer, pages, watch, background, clean_features):
    indexer.index(pages, **watch.training)
    watch.hold(after=2 * BATCH_PAGES)
    job = background(indexer.reindex, retrain=True, topics=5)
    watch.held()
    running = indexer.status().job
    assert (running.activity, running.pages_done, running.pages) == ("encoding pages", 24, 72)
    for collision in (indexer.rollback, lambda: indexer.reindex(retrain=True, topics=6)):
        with pytest.raises(JobError, match="hotter cancel"):
            collision()
    assert indexer.cancel() == running.id
    watch.release()
    with pytest.raises(JobError, match="was cancelled"):
        job.result()
    assert (indexer.cancel(), indexer.store.state.count("work/")) == (None, 0)
    assert stored_features(indexer.store) == clean_features


def test_two_runs_of_one_job_share_its_batches(indexer, pages, watch, background, clean_features):
    watch.hold()
    first = background(indexer.index, pages, **watch.training)
    watch.held()
    second = background(replace(indexer).reindex)
    store = indexer.store
    wait_for(lambda: store.state.count(jobs.current_job(store).batch_prefix, due_after=time.time()) == 2)
    watch.release()
    assert first.result() == second.result()
    assert watch.encoded() == len(pages)
    assert stored_features(store) == clean_features


def test_a_batch_that_is_done_twice_counts_once(indexer, pages, watch, background, clean_features):
    with pytest.raises(KeyboardInterrupt):
        replace(indexer, progress=interrupt_at("Encoding pages", 0)).index(pages, **watch.training)
    watch.hold()
    slow = background(step, Workbench(indexer.store))
    watch.held()
    state = indexer.store.state

    def expire():
        batches = state.under(jobs.current_job(indexer.store).batch_prefix)
        (held,) = (one for one in batches if one.body.get("holder"))
        return state.swap(held._replace(body=held.body | {"holder": None}, due=0.0))

    wait_for(expire)
    watch.release()
    slow.result()
    indexer.reindex()
    assert watch.encoded() == len(pages) + BATCH_PAGES
    assert stored_features(indexer.store) == clean_features


def test_a_reindex_after_a_rollback_catches_up_the_live_model(indexer, pages, watch):
    indexer.index(pages, **watch.training)
    indexer.reindex(retrain=True, topics=5)
    with pytest.raises(KeyboardInterrupt):
        replace(indexer, progress=interrupt_at("Writing features", 0)).index([new := Page("new", "Quagga")])
    indexer.rollback()
    indexer.reindex()
    assert_current(indexer.store, [*pages, new])


def test_detach_during_a_batch_leaves_nothing_behind(owner, indexer_of, pages, watch, background):
    name = owner.create(pages)
    indexer = indexer_of(owner, name)
    indexer.attach(*FIELDS, **watch.training)
    owner.put(name, {"a": {"content": "Quagga"}, "b": {"content": "Okapi"}})
    watch.hold()
    job = background(indexer.reindex)
    watch.held()
    indexer.detach()
    watch.release()
    with pytest.raises(JobError, match="detached"):
        job.result()
    assert owner.indices_about(name) == [name]


def test_a_lease_is_kept_without_its_thread_until_someone_else_has_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTTER_LEASE_SECONDS", "0")
    store = open_store(tmp_path)
    store.add([], "english")
    lease = Lease.take(store.state, store.state.swap(Record("work", {}, 0.0)))
    lease.keep()
    assert store.state.get("work").version > lease.record.version
    assert Lease.take(store.state, store.state.get("work"))
    with pytest.raises(LeaseLostError):
        lease.keep()


def test_kill_9_at_any_moment_leaves_the_last_good_index(tmp_path, pages, watch):
    indexer = Indexer.open(tmp_path / "books")
    indexer.index(pages, **watch.training)
    before = stored_features(indexer.store), Reranker(indexer.store).search(COLD_WAR)
    command = "index", SAMPLE / "en" / "pages.jsonl", "--index", tmp_path / "books", "--topics", 5
    for moment in MOMENTS:
        run = subprocess.run([sys.executable, "-c", DYING, moment, *map(str, command)], timeout=120)
        assert run.returncode == -signal.SIGKILL, moment
        reopened = Reranker.open(tmp_path / "books")
        assert (stored_features(reopened.store), reopened.search(COLD_WAR)) == before
    indexer.reindex()
    assert len(Reranker(indexer.store).live.current().model.topics) == 5
    assert_current(indexer.store, pages)
