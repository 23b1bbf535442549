"""The periodic round over a cluster: find the jobs that wait for workers, and start the routine ones."""

import logging
import time
from collections.abc import Iterator

from hotter_rerank.errors import HotterError
from hotter_rerank.indexing.jobs import JOB, Job, new_job
from hotter_rerank.stores.catalogue import read_catalogue
from hotter_rerank.stores.cluster.calls import Connection
from hotter_rerank.stores.cluster.store import ClusterStore, attached_stores

_log = logging.getLogger(__name__)


def sweep(connection: Connection, reindex_seconds: float) -> Iterator[str]:
    """The indices that need workers. A reindex starts `reindex_seconds` after the last job; with 0, never."""
    for store in attached_stores(connection):
        try:
            if needs_workers(store, reindex_seconds):
                yield store.name
        except HotterError as error:  # one index must not hold up the others
            _log.warning("%s: %s", store.name, error)


def needs_workers(store: ClusterStore, reindex_seconds: float) -> bool:
    """Whether the index has a queued job, perhaps one that this call has started."""
    if (record := store.state.get(JOB)) is None:
        return False
    job = Job.from_body(record.body)
    if job.status == "running" and job.queued:
        return True
    if not reindex_seconds or time.time() - (job.ended_at or job.started_at) < reindex_seconds:
        return False
    # A failed or cancelled job waits for the operator, and so does training that they ran themselves.
    if job.status == "running" and job.choices is None:
        return bool(store.state.swap(record._replace(body=record.body | {"queued": True})))
    if job.status == "done" and (live := read_catalogue(store).live_entry) and store.count():
        return bool(store.state.swap(new_job(None, live.id, job.batch_pages, True).replacing(record)))
    return False
