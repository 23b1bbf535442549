"""Where an index stands."""

import time
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from hotter_rerank.indexing.batches import count_open, failures_of
from hotter_rerank.indexing.jobs import Job, current_job
from hotter_rerank.stores.catalogue import ModelEntry, load_model, read_catalogue
from hotter_rerank.stores.protocol import EVERYTHING, Slot, Store

_LISTED_FAILURES = 100


@dataclass(frozen=True)
class ModelStatus:
    """One stored model."""

    id: str
    role: Literal["live", "previous", "filling"]
    training: dict[str, Any]
    trained_at: float
    trained_pages: int
    unknown_share: float | None  # of the pages' terms, at the last reindex
    drift: float | None  # how much that share has grown since the model went live


@dataclass(frozen=True)
class JobStatus:
    """The running job, or the last one."""

    id: str
    status: str
    activity: str | None
    pages_done: int  # in the present round
    pages: int
    pages_per_second: float | None
    error: str | None


@dataclass(frozen=True)
class IndexStatus:
    """What `hotter status` shows."""

    index: str
    pages: int
    backlog: int | None  # pages without current features of the live model; None if not counted
    models: list[ModelStatus]
    tuned: bool
    job: JobStatus | None
    failed: int
    failures: list[dict[str, str]]  # the first of them: id, index and reason


def index_status(store: Store, count_backlog: bool) -> IndexStatus:
    """Counting the backlog walks through the whole index."""
    catalogue, job = read_catalogue(store), current_job(store)
    backlog = None
    if count_backlog and catalogue.live is not None and catalogue.live_entry:
        slot = Slot(catalogue.live, load_model(store, catalogue.live_entry.id))
        backlog = sum(entry.features is None for entry in store.scan(slot, EVERYTHING))
    failures = islice(failures_of(store.state, job), _LISTED_FAILURES) if job else ()
    return IndexStatus(
        store.name,
        store.count(),
        backlog,
        models=[_model_status(entry, entry is catalogue.live_entry) for entry in catalogue.slots if entry],
        tuned=catalogue.blend is not None,
        job=_job_status(store, job) if job else None,
        failed=store.state.count(job.failure_prefix) if job else 0,
        failures=[{"id": ref.id, "index": ref.index_name, "reason": reason} for ref, reason in failures],
    )


def pages_done(store: Store, job: Job) -> int:
    """In the job's present round, to the nearest batch."""
    return max(job.round_pages - count_open(store.state, job) * job.batch_pages, 0)


def _model_status(entry: ModelEntry, is_live: bool) -> ModelStatus:
    share, first = entry.unknown_share, entry.first_unknown_share
    drift = None if share is None or first is None else share - first
    role: Any = "live" if is_live else "previous" if entry.representatives else "filling"
    return ModelStatus(entry.id, role, entry.training, entry.trained_at, entry.trained_pages, share, drift)


def _job_status(store: Store, job: Job) -> JobStatus:
    if job.status != "running":
        return JobStatus(job.id, job.status, None, 0, 0, None, job.error)
    done = pages_done(store, job)
    activity = {"train": "learning topics", "assemble": "assembling the model", "plan": "checking pages"}[
        job.stage
    ]
    rate = None
    if done < job.round_pages:
        activity = "encoding pages" if job.stage == "assemble" else "writing features"
        rate = done / max(time.time() - job.round_started_at, 1e-3)
    return JobStatus(job.id, job.status, activity, done, job.round_pages, rate, None)
