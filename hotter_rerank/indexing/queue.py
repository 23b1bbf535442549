"""Tell Celery workers that an index has work. A message holds the index's name and nothing else."""

import os

from hotter_rerank.errors import InputError, UnavailableError

WORK_TASK = "hotter.work"
QUEUE = "hotter"


def broker_url(given: str | None = None) -> str:
    """The Redis URL that was given, or else the environment's."""
    if not (url := given or os.environ.get("HOTTER_BROKER")):
        raise InputError(
            "Workers need Redis: give --broker or set HOTTER_BROKER, as in redis://localhost:6379/0."
        )
    return url


def wake_workers(broker: str, index: str) -> None:
    """Queue one step; the workers ask for more as the job opens batches."""
    from celery import Celery
    from kombu.exceptions import OperationalError

    try:
        with Celery(broker=broker, set_as_current=False) as app:
            app.send_task(WORK_TASK, [index], queue=QUEUE, retry=False, ignore_result=True)
    except OperationalError as error:
        raise UnavailableError(
            f"Redis cannot be reached ({error}). The job is saved: the next sweep starts it, "
            "or run the command again."
        ) from None
