"""Carry out a planner's conversation, with threads or with asyncio."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from hotter_rerank.integration.plan import Answer, Attempts, Conversation
from hotter_rerank.integration.requests import Request
from hotter_rerank.stores.cluster.calls import Call, Connection, Plan, Reply, run, run_async

# Threads start as they are needed. A caller can stop waiting for one, which is what makes a deadline hold.
_workers = ThreadPoolExecutor(64, thread_name_prefix="hotter-rerank")
# Under asyncio they never wait for the network, so a few are enough; each one costs memory.
_rankers = ThreadPoolExecutor(4, thread_name_prefix="hotter-rank")


def converse(
    conversation: Conversation, forward: Callable[[Request], Reply], connection: Connection
) -> Answer:
    """`forward` sends the caller's own searches, and `connection` our further calls."""
    return run(
        conversation, lambda step: _attempt(step, connection) if isinstance(step, Attempts) else forward(step)
    )


async def converse_async(
    conversation: Conversation,
    forward: Callable[[Request], Awaitable[Reply]],
    connection: Callable[[Call], Awaitable[Reply]],
) -> Answer:
    """The same; ranking runs in threads, so that it never holds up the event loop."""

    async def attempt(plan: Plan[Any], seconds: float) -> Any:
        try:
            async with asyncio.timeout(seconds):
                return await run_async(plan, connection, _rankers)
        except Exception as error:
            return error

    async def perform(step: Request | Attempts) -> Any:
        if isinstance(step, Request):
            return await forward(step)
        return await asyncio.gather(*(attempt(plan, step.seconds) for plan in step.plans))

    return await run_async(conversation, perform)


def _attempt(attempts: Attempts, connection: Connection) -> list[Any]:
    end = time.monotonic() + attempts.seconds

    def in_time(call: Call) -> Reply:
        if time.monotonic() > end:
            raise TimeoutError
        return connection(call)

    outcomes: list[Any] = []
    for future in [_workers.submit(run, plan, in_time) for plan in attempts.plans]:
        try:
            outcomes.append(future.result(max(end - time.monotonic(), 0)))
        except Exception as error:
            future.cancel()
            outcomes.append(error)
    return outcomes
