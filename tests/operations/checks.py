"""What must hold after a job, whatever happened during it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from hotter_rerank import Reranker
from hotter_rerank.indexing.jobs import current_job
from hotter_rerank.model.featurize import features_of
from hotter_rerank.model.readings import read_with
from hotter_rerank.stores.encoders import encoder_for
from hotter_rerank.stores.protocol import EVERYTHING
from tests.operations.watched import wait_for
from tests.support import COLD_WAR, live_slot

FIELDS = (["content"], "work", "leaf")


def assert_current(store, pages):
    """Exactly these pages are there, each with the features that the live model gives it afresh."""
    slot = live_slot(store)
    encoder = encoder_for(store.state, slot.model.topics.training, 1)
    readings = read_with(encoder, slot.model.topics, [page.text for page in pages])
    expected = [
        (page.id, features_of(slot.model, page, reading))
        for page, reading in zip(pages, readings, strict=True)
    ]
    assert sorted((ref.id, features or b"") for ref, features in store.scan(slot, EVERYTHING)) == sorted(
        expected
    )


def ended_job(store):
    """Wait until the job no longer runs."""
    return wait_for(lambda: (job := current_job(store)).status != "running" and job)


def owners_part(documents):
    """The sources in `Owner.documents`, without our fields."""
    return {
        key: {name: value for name, value in source.items() if not name.startswith("hotter_features")}
        for key, (_, _, source) in documents.items()
    }


def source_of(page):
    return {"content": page.text, "work": page.book, "leaf": page.page}


@contextmanager
def searching(store):
    """Search all through the block, and fail if any search does. Gives the model of each answer."""
    reranker, models, over = Reranker(store), [], Event()

    def search():
        assert reranker.search(COLD_WAR)
        models.append(reranker.live.snapshot.model.id)

    def go_on():
        while not over.wait(0.1):
            search()

    search()
    with ThreadPoolExecutor(1) as pool:
        searches = pool.submit(go_on)
        try:
            yield models
        finally:
            over.set()
            searches.result()
