"""Tell Celery workers that an index has work. A message holds the index's name and nothing else."""

import os
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import orjson

from hotter_rerank.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from celery import Celery

WORK_TASK = "hotter.work"
QUEUE = "hotter"


def broker_url(given: str | None = None) -> str:
    """The Redis URL that was given, or else the environment's."""
    url = given or os.environ.get("HOTTER_BROKER", "")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0:
            return url
    except ValueError:  # its message can quote a part of the password
        pass
    raise InputError(
        "Workers need Redis: give --broker or set HOTTER_BROKER, as in redis://localhost:6379/0. "
        "A password in it must be percent-encoded."
    )


def celery_app(broker: str) -> "Celery":
    """The settings that senders and workers share. There are no results: the job's record has all."""
    from celery import Celery

    app = Celery("hotter", broker=broker, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 30},
    )
    return app


def top_up(app: "Celery", task: str, arguments: list[str], wanted: int = 1) -> None:
    """Send messages until `wanted` of this kind are waiting, so that reminders never pile up."""
    from kombu.exceptions import OperationalError
    from redis import RedisError

    try:
        with app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=1)
            waiting = [orjson.loads(one)["headers"] for one in producer.channel.client.lrange(QUEUE, 0, -1)]
            alike = sum((one["task"], one["argsrepr"]) == (task, repr(arguments)) for one in waiting)
            for _ in range(wanted - alike):
                app.send_task(task, arguments, argsrepr=repr(arguments), producer=producer)
    except (OperationalError, RedisError) as error:
        raise UnavailableError(f"Redis cannot be used: {error}") from None


def wake_workers(broker: str, index: str) -> None:
    """Queue one step; the workers ask for more as the job opens batches."""
    try:
        with celery_app(broker) as app:
            top_up(app, WORK_TASK, [index])
    except UnavailableError as error:
        raise UnavailableError(
            f"{error} The job is saved: the next sweep starts it, or run the command again."
        ) from None
