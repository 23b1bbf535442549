"""The Celery app and its two thin tasks. `hotter worker` starts it, and passes settings in the environment.

The parent process imports nothing heavy: threads started before a fork would hang its children.
"""

import logging
import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from celery import Task

from hotter_rerank.errors import HotterError, UnavailableError
from hotter_rerank.indexing.queue import WORK_TASK, broker_url, celery_app, top_up

if TYPE_CHECKING:
    from hotter_rerank.indexing.workbench import Workbench
    from hotter_rerank.stores.cluster.calls import Connection

SWEEP_TASK = "hotter.sweep"
_RETRIES = 4  # after 1, 2, 4 and 8 seconds; then the sweep takes over
_SPARE_MESSAGES = 2  # one to go on, and one for a worker that is idle
_MOST_MESSAGES = 32
_LOADED_INDICES = 4
_log = logging.getLogger(__name__)

app = celery_app(broker_url())
app.conf.update(
    task_acks_late=True,
    task_reject_on_worker_lost=False,  # Celery would redeliver without end; leases count the attempts
    worker_prefetch_multiplier=1,
    worker_cancel_long_running_tasks_on_connection_loss=False,  # a batch needs no Redis to finish
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_scheduler="celery.beat:Scheduler",  # keeps no file
    beat_schedule={
        "sweep": {"task": SWEEP_TASK, "schedule": float(os.environ.get("HOTTER_SWEEP_SECONDS", "20"))}
    },
)
for _name in ("celery.app.trace", "celery.beat", "celery.worker.strategy"):  # a line for every message
    logging.getLogger(_name).setLevel(logging.WARNING)
logging.getLogger("elastic_transport").setLevel(logging.ERROR)


@cache
def _connection() -> "Connection":
    from hotter_rerank.stores.cluster.connections import UrlConnection

    return UrlConnection(os.environ.get("HOTTER_URL", ""))


@lru_cache(_LOADED_INDICES)
def _workbench(index: str) -> "Workbench":
    from hotter_rerank.indexing.workbench import Workbench
    from hotter_rerank.stores.cluster.store import ClusterStore

    return Workbench(ClusterStore(_connection(), index), int(os.environ.get("HOTTER_THREADS", "1")))


def _send(task: str, arguments: list[str], wanted: int) -> None:
    try:
        top_up(app, task, arguments, wanted)
    except UnavailableError as error:  # the first sweep after the outage makes up for it
        _log.warning("%s", error)


@app.task(name=WORK_TASK, bind=True, max_retries=_RETRIES)  # type: ignore[untyped-decorator]
def work(task: Task, index: str) -> None:
    """Do one step of the index's job, and see that the next ones are asked for."""
    from hotter_rerank.indexing.steps import step

    try:
        done = step(_workbench(index))
    except HotterError as error:
        _log.warning("%s: %s", index, error)
        if isinstance(error, UnavailableError) and task.request.retries < _RETRIES:
            task.retry(countdown=2**task.request.retries, throw=False)
        return
    if done.outcome == "worked":
        _send(WORK_TASK, [index], min(max(done.opened, _SPARE_MESSAGES), _MOST_MESSAGES))


class _SentOnce(Task):  # type: ignore[misc]
    def apply_async(self, *_: Any, **__: Any) -> None:
        """Beat calls this. While no worker runs, its messages must not fill Redis."""
        _send(self.name, [], 1)


@app.task(name=SWEEP_TASK, base=_SentOnce)  # type: ignore[untyped-decorator]
def sweep() -> None:
    """Wake every job that waits for workers, which makes up for any lost message."""
    from hotter_rerank.indexing.sweep import sweep

    try:
        for index in sweep(_connection(), float(os.environ.get("HOTTER_REINDEX_SECONDS", "3600"))):
            _send(WORK_TASK, [index], _SPARE_MESSAGES)
    except HotterError as error:
        _log.warning("%s", error)
