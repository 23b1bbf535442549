"""An index's one job. Its record is the only truth about it; queue messages are mere reminders."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal
from uuid import uuid4

from hotter_rerank.errors import JobError
from hotter_rerank.stores.protocol import Store
from hotter_rerank.stores.state import Body, Record, update

JOB = "job"
Stage = Literal["train", "assemble", "plan"]
Status = Literal["running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Job:
    """Stages, each done by one worker, alternate with rounds of batches that all workers share."""

    id: str
    choices: dict[str, Any] | None  # the settings of the model to train; None keeps the live model
    stage: Stage  # what comes when the open batches are done
    model_id: str | None
    batch_pages: int
    queued: bool  # workers were told of it
    status: Status = "running"
    error: str | None = None
    started_at: float = field(default_factory=time.time)
    ended_at: float | None = None
    requests: int = 1  # how often it was asked for; a later request may have brought new pages
    plans: int = 0  # scans since the last request
    round: str = ""  # names the open batches
    round_started_at: float = 0.0
    round_batches: int = 0
    round_pages: int = 0

    @property
    def prefix(self) -> str:
        """Of everything that is needed only while the job runs."""
        return f"work/{self.id}/"

    @property
    def batch_prefix(self) -> str:
        """Of the present round's batches."""
        return f"{self.prefix}{self.round}/batches/"

    @property
    def failure_prefix(self) -> str:
        """Of the pages that were set aside."""
        return f"failures/{self.id}/"

    @classmethod
    def from_body(cls, body: Body) -> "Job":
        """A record's body also holds its lease."""
        return cls(**{name: body[name] for name in cls.__dataclass_fields__ if name in body})

    def replacing(self, record: Record) -> Record:
        """As open work, in the record of the job before."""
        return record._replace(body=asdict(self), due=0.0)


def new_job(choices: dict[str, Any] | None, live_id: str | None, batch_pages: int, queued: bool) -> Job:
    """One that trains a model with `choices`; or, if they are None, one that catches the live model up."""
    stage: Stage = "plan" if choices is None else "train"
    return Job(uuid4().hex[:12], choices, stage, live_id if choices is None else None, batch_pages, queued)


def current_job(store: Store) -> Job | None:
    """The running job, or the last one."""
    record = store.state.get(JOB)
    return Job.from_body(record.body) if record else None


def submit(store: Store, new: Job) -> Job:
    """Start a job, or join the running one if it will do what is asked."""

    def change(record: Record) -> Record:
        running = Job.from_body(record.body) if record.body.get("status") == "running" else None
        if running and _covers(running, new):
            queued = running.queued or new.queued
            joined = replace(running, requests=running.requests + 1, plans=0, queued=queued)
            return record._replace(body=record.body | asdict(joined) | {"attempts": 0})
        if running and not _gives_way(store, running, record):
            raise JobError(
                f"The job {running.id} is running on {store.name} with other settings. "
                "Wait for it, or stop it with `hotter cancel`."
            )
        return new.replacing(record)

    return Job.from_body(update(store.state, JOB, change).body)


def _covers(running: Job, new: Job) -> bool:
    if running.choices is None:  # after a rollback it is catching up the wrong model
        return running.model_id == new.model_id
    return new.choices in (None, running.choices)


def _gives_way(store: Store, job: Job, record: Record) -> bool:
    if job.queued:  # the sweep's routine reindex must not keep the operator from retraining
        return job.choices is None
    now = time.time()
    return (record.due or 0) <= now and not store.state.count(job.batch_prefix, due_after=now)


def end(store: Store, job: Job, status: Status, error: str | None = None) -> None:
    """Stop `job` if it is still running. Features that were written stay, and are used by the next job."""
    _close(store, lambda latest: (latest.id, latest.status) == (job.id, "running"), status, error)


def halt(store: Store) -> None:
    """Mark even a finished job as cancelled, so that the sweep starts no other."""
    _close(store, lambda latest: True, "cancelled", None)


def _close(store: Store, applies: Callable[[Job], bool], status: Status, error: str | None) -> None:
    ended = {"status": status, "error": error, "ended_at": time.time(), "holder": None}
    while (record := store.state.get(JOB)) and applies(job := Job.from_body(record.body)):
        if store.state.swap(record._replace(body=record.body | ended, due=None)):
            store.state.delete(job.prefix)
            return
