"""Things that happen to an index while a real worker is at it."""

from dataclasses import replace

import pytest

from hotter_rerank import Page
from tests.operations.checks import FIELDS, assert_current, ended_job, owners_part, searching, source_of
from tests.operations.processes import HOTTER, Process
from tests.operations.watched import KILLS, wait_for
from tests.support import hotter, new_name, stored_features


@pytest.fixture(scope="module")
def broker(any_server, redis_server, installed_watch):
    settings = {"HOTTER_URL": any_server.url, "HOTTER_BROKER": redis_server.url}
    with Process([*HOTTER, "worker", "--beat"], settings):
        yield redis_server.url


@pytest.fixture(params=[False, True], ids=["companion", "in place"])
def in_mid_batch(request, owner, indexer_of, broker, pages, watch):
    """An indexer whose worker has read a batch of changed pages, and has yet to write their features."""
    indexer = indexer_of(owner, owner.create(pages), broker=broker)
    indexer.attach(*FIELDS, request.param, **watch.training)
    owner.put(indexer.store.name, {page.id: source_of(page) for page in revised(pages, "Quagga")})
    watch.hold()
    indexer.reindex(queue=True)
    watch.held()
    return indexer


def revised(pages, word):
    return [replace(page, text=f"{page.text} {word}") for page in pages]


def assert_finishes_with(pages, indexer, owner, watch):
    before = owners_part(owner.documents(indexer.store.name))
    watch.release()
    assert ended_job(indexer.store).status == "done"
    assert_current(indexer.store, pages)
    assert owners_part(owner.documents(indexer.store.name)) == before


def test_pages_are_edited_and_deleted_during_a_job(in_mid_batch, owner, pages, watch):
    name, kept = in_mid_batch.store.name, revised(pages[::2], "Okapi")
    with searching(in_mid_batch.store):
        for page in pages[1::2]:
            owner("DELETE", f"/{name}/_doc/{page.id}")
        owner.put(name, {page.id: source_of(page) for page in kept})
        assert_finishes_with(kept, in_mid_batch, owner, watch)


def test_the_index_is_rebuilt_under_its_name_during_a_job(in_mid_batch, owner, pages, watch):
    name, rebuilt = in_mid_batch.store.name, revised(pages, "Okapi")
    owner("DELETE", f"/{name}")
    owner.create(pages, name)
    owner.put(
        name, {page.id: source_of(page) for page in rebuilt}
    )  # with the same sequence numbers as before
    assert_finishes_with(rebuilt, in_mid_batch, owner, watch)


@pytest.mark.parametrize("in_place", [False, True], ids=["companion", "in place"])
def test_searches_go_on_through_a_switch_and_a_rollback(
    owner, indexer_of, broker, pages, watch, clean_features, in_place, monkeypatch
):
    monkeypatch.setattr("hotter_rerank.stores.live.REFRESH_SECONDS", 0.3)
    indexer = indexer_of(owner, owner.create(pages), broker=broker)
    indexer.attach(*FIELDS, in_place, seed=1, **watch.training)
    first = stored_features(indexer.store)
    with searching(indexer.store) as models:
        indexer.reindex(retrain=True, queue=True, seed=0)
        assert ended_job(indexer.store).status == "done"
        assert stored_features(indexer.store) == clean_features
        wait_for(lambda: models[-1] != models[0])
        assert indexer.rollback() == models[0]
        wait_for(lambda: models[-1] == models[0])
    assert stored_features(indexer.store) == first


def test_a_page_that_kills_its_worker_is_set_aside(owner, indexer_of, broker, pages, watch):
    indexer = indexer_of(owner, new_name(), broker=broker)
    indexer.index(pages, **watch.training)
    indexer.index([Page("fatal", f"Quagga {KILLS}"), Page("fine", "Okapi")], queue=True)
    assert ended_job(indexer.store).status == "done"
    status = indexer.status()
    assert [(one["id"], one["reason"]) for one in status.failures] == [("fatal", "it ended its worker")]
    assert status.backlog == 1


def test_async_prints_the_id_of_the_job(owner, indexer_of, broker, pages, watch):
    store = indexer_of(owner, owner.create(pages)).store
    where = "--url", owner.url, "--index", store.name, "--broker", broker
    printed = hotter(
        "attach", *where, "--field", "content", "--encoder", watch.training["encoder"], "--async"
    )
    job = ended_job(store)
    assert (job.id, job.status) == (printed.stdout.strip(), "done")
