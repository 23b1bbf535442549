"""Conversations with a cluster, written once as generators that blocking and asyncio code can both drive."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Generator, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import orjson

from hotter_rerank.errors import AccessError, StoreError, UnavailableError

Result = TypeVar("Result")
Step = TypeVar("Step")
BUSY = frozenset({429, 502, 503, 504})


class Call(NamedTuple):
    """One request. The body is JSON data, or ready-made lines of JSON as bytes."""

    method: str
    path: str
    body: Any = None
    params: Mapping[str, str] = {}
    headers: Mapping[str, str] | None = None  # if given, they replace our own credentials


class Reply(NamedTuple):
    """Its status and parsed body."""

    status: int
    body: Any
    origin: Any = None  # the transport's own response, where it is to be relayed


Plan = Generator[Call, Reply, Result]
Connection = Callable[[Call], Reply]  # raises `UnavailableError` if there is no reply


def run(plan: Generator[Step, Any, Result], connection: Callable[[Step], Any]) -> Result:
    """Carry out a plan."""
    step = _advance(plan, None)
    while not isinstance(step, StopIteration):
        step = _advance(plan, connection(step))
    result: Result = step.value
    return result


async def run_async(
    plan: Generator[Step, Any, Result],
    connection: Callable[[Step], Awaitable[Any]],
    threads: Executor | None = None,
) -> Result:
    """Carry out a plan without blocking on the network; with `threads`, nor on the work in between."""
    reply = None
    while True:
        if threads is None:
            step = _advance(plan, reply)
        else:
            (step,) = await asyncio.wrap_future(threads.submit(lambda sent: [_advance(plan, sent)], reply))
        if isinstance(step, StopIteration):
            result: Result = step.value
            return result
        reply = await connection(step)


def _advance(plan: Generator[Step, Any, Any], reply: Any) -> Step | StopIteration:
    try:
        return plan.send(reply)
    except StopIteration as finished:
        return finished.with_traceback(None)


def body_of(call: Call, reply: Reply, tolerate: Collection[int] = ()) -> Any:
    """The body of a complete, successful reply, or None for a tolerated status. Anything else raises."""
    if reply.status in tolerate:
        return None
    body = reply.body if isinstance(reply.body, dict) else {}
    if reply.status >= 300:
        reason = reason_in(body.get("error")) or "no reason given"
        message = f"The cluster answered {call.method} {call.path} with {reply.status}: {reason}"
        if reply.status in (401, 403):
            raise AccessError(message, reply.status)
        raise (
            UnavailableError(message) if reply.status in BUSY or "no_shard" in reason else StoreError(message)
        )
    if not isinstance(reply.body, dict):
        raise StoreError(f"The answer to {call.method} {call.path} is not Elasticsearch's or OpenSearch's.")
    if "hits" in body and (body.get("timed_out") or body.get("_shards", {}).get("failed")):
        raise UnavailableError(f"Only a part of the index answered {call.method} {call.path}.")
    return body


def ask(connection: Connection, call: Call, tolerate: Collection[int] = ()) -> Any:
    """One blocking request; see `body_of`."""
    return body_of(call, connection(call), tolerate)


def reason_in(error: Any) -> str:
    """The root cause in a server's error object."""
    if not isinstance(error, dict):
        return str(error or "")[:500]
    cause = (error.get("root_cause") or [error])[0]
    detail = error.get("caused_by", {}).get("reason")
    reason = f"{cause.get('type')}: {cause.get('reason')}"
    return (reason if not detail or detail in reason else f"{reason} ({detail})")[:500]


def path_of(*parts: str) -> str:
    """A URL path in which names stay names."""
    return "".join("/" + quote(part, safe="") for part in parts)


def lines_of(objects: Iterable[Any]) -> bytes:
    """The body of a bulk request or multi-search."""
    return b"".join([orjson.dumps(one, option=orjson.OPT_APPEND_NEWLINE) for one in objects])
