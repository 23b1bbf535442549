"""Batches of pages: open them, take one, and narrow a failing one down to its poison page."""

import hashlib
import random
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from hotter_rerank.errors import JobError
from hotter_rerank.indexing.jobs import Job
from hotter_rerank.indexing.leases import Lease
from hotter_rerank.pages import PageRef
from hotter_rerank.stores.state import Record, State

MAX_ATTEMPTS = 3
MAX_FAILURES = 10_000
_CHOICE = 50  # workers pick at random among this many, so that they seldom collide
_RECORDS_PER_WRITE = 200


class Batch(NamedTuple):
    """Pages to encode for a model, or to give features."""

    refs: Sequence[PageRef]
    encoded: str | None = None  # a blob that holds their readings already

    @classmethod
    def of(cls, record: Record) -> "Batch":
        """The batch in a record."""
        return cls([PageRef(*ref) for ref in record.body["refs"]], record.body["encoded"])

    def record(self, name: str) -> Record:
        """As open work."""
        return Record(name, {"refs": [list(ref) for ref in self.refs], "encoded": self.encoded}, due=0.0)


class Failure(NamedTuple):
    """A page that was set aside. It ranks on estimated features, and the next job tries it again."""

    ref: PageRef
    reason: str


def in_batches(refs: Iterable[PageRef], size: int) -> Iterator[Batch]:
    """Cut `refs` up as they come."""
    left = iter(refs)
    while some := list(islice(left, size)):
        yield Batch(some)


def open_batches(state: State, job: Job, batches: Iterable[Batch]) -> dict[str, Any]:
    """Store the batches of the job's round. Returns the changes that the job needs."""
    count = pages = 0
    left = iter(batches)
    while some := list(islice(left, _RECORDS_PER_WRITE)):
        state.add(batch.record(f"{job.batch_prefix}{count + place:08}") for place, batch in enumerate(some))
        count, pages = count + len(some), pages + sum(len(batch.refs) for batch in some)
    return {"round": job.round, "round_started_at": time.time(), "round_batches": count, "round_pages": pages}


def take_batch(state: State, job: Job) -> Lease | None:
    """Any batch that is free."""
    free = state.due(job.batch_prefix, time.time(), _CHOICE) if job.round_batches else []
    random.shuffle(free)
    return next(filter(None, (Lease.take(state, record) for record in free)), None)


def count_open(state: State, job: Job) -> int:
    """How many batches are free or being worked on."""
    return state.count(job.batch_prefix, due_after=-1) if job.round_batches else 0


def give_up(state: State, job: Job, record: Record) -> int:
    """Split a failing batch into single pages, or set such a page aside. Counts the new batches."""
    batch = Batch.of(record)
    if len(batch.refs) == 1:
        set_aside(state, job, [Failure(batch.refs[0], record.body.get("fault") or "it ended its worker")])
        return 0
    state.add(
        batch._replace(refs=[ref]).record(f"{record.name}-{place:04}") for place, ref in enumerate(batch.refs)
    )
    return len(batch.refs)


def set_aside(state: State, job: Job, failures: Sequence[Failure]) -> None:
    """Leave these pages out for the rest of the job. Too many of them end it."""
    state.add(
        Record(
            job.failure_prefix + hashlib.sha256(repr(ref).encode()).hexdigest()[:24],
            {"ref": list(ref), "reason": reason},
        )
        for ref, reason in failures
    )
    if failures and state.count(job.failure_prefix) > MAX_FAILURES:
        raise JobError(f"More than {MAX_FAILURES:,} pages have failed. `hotter status` gives the reasons.")


def failures_of(state: State, job: Job) -> Iterator[Failure]:
    """The pages that the job set aside."""
    return (Failure(PageRef(*one.body["ref"]), one.body["reason"]) for one in state.under(job.failure_prefix))
