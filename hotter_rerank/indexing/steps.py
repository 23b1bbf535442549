"""Do a job one short step at a time. Any number of processes may do so at once."""

import logging
import time
from typing import Literal, NamedTuple

from hotter_rerank.errors import HotterError, JobError, UnavailableError
from hotter_rerank.indexing import passes, stages
from hotter_rerank.indexing.batches import MAX_ATTEMPTS, Batch, count_open, give_up, take_batch
from hotter_rerank.indexing.jobs import JOB, Job, current_job, end
from hotter_rerank.indexing.leases import Lease, LeaseLostError
from hotter_rerank.indexing.status import pages_done
from hotter_rerank.indexing.workbench import Workbench
from hotter_rerank.progress import Progress, silent
from hotter_rerank.stores.state import Body

_PATIENCE_SECONDS = 300  # with an outage, before a job in this process gives up
_log = logging.getLogger(__name__)


class Step(NamedTuple):
    """What one call of `step` came to."""

    outcome: Literal["worked", "waiting", "idle"]  # waiting: others hold all open work; idle: no job runs
    opened: int = 0  # new batches, for which more workers are welcome


def step(bench: Workbench, progress: Progress = silent) -> Step:
    """Do one batch or one stage of the index's job. After `UnavailableError`, try again later."""
    state = bench.store.state
    record = state.get(JOB)
    if record is None or record.body["status"] != "running":
        return Step("idle")
    job = Job.from_body(record.body)
    if lease := take_batch(state, job):
        work = _do_batch
    elif (
        not count_open(state, job)
        and (record.due or 0) <= time.time()
        and (lease := Lease.take(state, record))
    ):
        work = _do_stage
    else:
        return Step("waiting")
    try:
        with lease:
            return Step("worked", work(bench, job, lease, progress))
    except LeaseLostError:
        pass
    except UnavailableError:
        raise
    except HotterError as error:
        if _still_at(bench, job):  # otherwise we were overtaken, and what we needed is simply gone
            end(bench.store, job, "failed", str(error))
            _log.info("%s: the job %s failed: %s", bench.store.name, job.id, error)
    except Exception as error:  # the lease has noted it, and counts the attempts
        details = _log.isEnabledFor(logging.INFO)  # a worker's log gets the traceback, a terminal does not
        _log.warning("%s: %s failed: %r", bench.store.name, lease.record.name, error, exc_info=details)
    return Step("worked")


def _still_at(bench: Workbench, job: Job) -> bool:
    latest = current_job(bench.store)
    return latest is not None and (latest.id, latest.round) == (job.id, job.round)


def _do_batch(bench: Workbench, job: Job, lease: Lease, progress: Progress) -> int:
    record, opened = lease.record, 0
    notes: Body = {}
    if record.body["attempts"] > MAX_ATTEMPTS:
        opened = give_up(bench.store.state, job, record)
    elif job.stage == "assemble":
        notes["result"] = passes.encode(bench, job, Batch.of(record), record.name, lease.confirm)
    else:
        passes.give_features(bench, job, Batch.of(record), lease.confirm)
    lease.finish(lambda body: body | notes)
    return opened


def _do_stage(bench: Workbench, job: Job, lease: Lease, progress: Progress) -> int:
    def report(task: str, done: int, total: int | None) -> None:
        lease.keep()
        progress(task, done, total)

    if lease.record.body["attempts"] > MAX_ATTEMPTS:
        raise JobError(
            f"The stage {job.stage!r} keeps failing: {lease.record.body.get('fault') or 'its worker died'}"
        )
    if not job.round:  # what earlier jobs left behind
        bench.store.state.delete("work/")
        bench.store.state.delete("failures/")
    new_round = lease.record.body["holder"][:8]  # a second attempt must not meet the first one's batches
    if job.stage == "train":
        changes = stages.train(bench, job, new_round, report)
    else:
        stage = stages.plan if job.stage == "plan" else stages.assemble
        changes = stage(bench, job, new_round, report, lease.confirm)

    def advance(body: Body) -> Body:
        advanced = body | changes | {"attempts": 0, "fault": None}
        if body["requests"] != job.requests:  # pages may have come since the walk began
            return advanced | {"status": "running", "plans": 0}
        return advanced | {"ended_at": time.time() if advanced["status"] == "done" else None}

    if lease.finish(advance, reopen=True)["status"] == "done":
        bench.store.state.delete(job.prefix)
        _log.info("%s: the job %s is done", bench.store.name, job.id)
    return int(changes["round_batches"])


def run_job(bench: Workbench, job: Job, progress: Progress = silent) -> Job:
    """Work on `job` until it ends, with or without others. Raises `JobError` unless it is done."""
    failing_since, pause = None, 0.5
    while True:
        try:
            latest = current_job(bench.store)
            if latest is None or latest.id != job.id or latest.status != "running":
                return _outcome(job, latest)
            if latest.round_batches:
                task = "Encoding pages" if latest.stage == "assemble" else "Writing features"
                progress(task, pages_done(bench.store, latest), latest.round_pages)
            if step(bench, progress).outcome == "waiting":
                progress("Waiting for work that another process holds", 0, None)
                time.sleep(0.5)
            failing_since, pause = None, 0.5
        except UnavailableError as error:
            failing_since = failing_since or time.monotonic()
            if time.monotonic() - failing_since > _PATIENCE_SECONDS:
                raise UnavailableError(f"{error} Run the command again to go on with the job.") from error
            _log.warning("%s Trying again in %g s.", error, pause)
            time.sleep(pause)
            pause = min(2 * pause, 15)


def _outcome(job: Job, latest: Job | None) -> Job:
    if latest is None:
        raise JobError("The index was detached while the job ran.")
    if latest.id != job.id:
        raise JobError(f"The job {latest.id} has taken the place of {job.id}. See `hotter status`.")
    if latest.status != "done":
        raise JobError(latest.error or f"The job {job.id} was cancelled.")
    return latest
