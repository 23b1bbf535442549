"""Give an application's own Elasticsearch or OpenSearch client reranked searches."""

import asyncio
import copy
import inspect
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from hotter_rerank.errors import HotterError, UnavailableError
from hotter_rerank.integration.client_calls import ClientCall, response_of
from hotter_rerank.integration.drivers import converse, converse_async
from hotter_rerank.integration.hiding import may_show_features, remove_features
from hotter_rerank.integration.options import Options
from hotter_rerank.integration.plan import Planner
from hotter_rerank.integration.readiness import Readiness
from hotter_rerank.integration.requests import Request, is_search
from hotter_rerank.reranker import Reranker
from hotter_rerank.stores.cluster.calls import Call, Reply
from hotter_rerank.stores.cluster.connections import DEFAULT_TIMEOUT, ClientConnection
from hotter_rerank.stores.cluster.store import ClusterStore

Client = TypeVar("Client")


def wrap(client: Client, index: str | Reranker, **options: Any) -> Client:
    """A copy of `client` whose `search` and `msearch` on `index` are reranked and explained.

    It takes `Elasticsearch`, `OpenSearch` and their asynchronous twins, and shares their connections.
    The client itself reads the model and the features, unless you give a `Reranker` with other credentials.
    `options` are the fields of `Options`.
    """
    original = ClientConnection(client)
    is_async = inspect.iscoroutinefunction(original.client.transport.perform_request)
    interceptor = (_AsyncInterceptor if is_async else _Interceptor)(original, index, Options(**options))
    wrapped: Any = copy.copy(client)
    if hasattr(client, "perform_request"):
        # `options()` makes new objects of the same class, so they rerank too, with their own credentials.
        wrapped.__class__ = _intercepted(type(client), interceptor)
        wrapped = wrapped.options()
    else:
        wrapped.transport = _Transport(wrapped.transport, interceptor)
    result: Client = wrapped
    return result


class _Interceptor:
    def __init__(self, original: ClientConnection, index: str | Reranker, options: Options) -> None:
        self._original = original
        self._reranker = index if isinstance(index, Reranker) else Reranker(ClusterStore(self._ask, index))
        self._readiness = Readiness(self._reranker)
        self._planner = Planner(self._readiness, options)
        self._start()

    def _start(self) -> None:
        with suppress(UnavailableError):  # an application may start before its cluster
            self._readiness.wait()

    def _ask(self, call: Call) -> Reply:
        return self._original(call)

    def __call__(self, call: ClientCall) -> Any:
        if not is_search(call.method, call.path):
            return _shown(call, call.as_it_is())

        def reply(send: Callable[[], Any]) -> Reply:
            try:
                return call.reply_to(send())
            except Exception as error:
                return call.reply_for(error)

        def connection(ours: Call) -> Reply:
            is_ours = ours.headers is None
            return self._planner.store.connection(ours) if is_ours else reply(partial(call.send, ours))

        answer = converse(
            self._planner.answer(call.request), lambda one: reply(partial(call.forward, one)), connection
        )
        return _shown(call, response_of(answer))


class _AsyncInterceptor(_Interceptor):
    _loop: asyncio.AbstractEventLoop
    _loading: asyncio.Future[None] | None = None

    def _start(self) -> None:
        try:
            self._loop = asyncio.get_running_loop()
        except RuntimeError:  # the client is of no use yet; the first search loads the model
            return
        self._loading = self._loop.run_in_executor(None, self._load)

    def _load(self) -> None:
        with suppress(HotterError):  # searches then say `not_ready`, and the log says why
            self._readiness.wait()

    def _ask(self, call: Call) -> Reply:
        """Models load in a thread, but the client belongs to its event loop."""
        sent = asyncio.run_coroutine_threadsafe(self._ask_async(call), self._loop)
        for _ in range(int(DEFAULT_TIMEOUT * 10)):
            with suppress(TimeoutError):
                return sent.result(0.1)
            if self._loop.is_closed() or not threading.main_thread().is_alive():
                break
        raise UnavailableError("The client's event loop does not answer.")

    async def _ask_async(self, call: Call) -> Reply:
        try:
            return self._original.reply_to(await self._original.send(call))
        except Exception as error:
            return self._original.reply_for(error)

    async def __call__(self, call: ClientCall) -> Any:
        if not is_search(call.method, call.path):
            return _shown(call, await call.as_it_is())
        self._loop = asyncio.get_running_loop()
        if self._loading is None:
            self._start()
        if self._loading and not self._loading.done() and self._loading.get_loop() is self._loop:
            await asyncio.shield(self._loading)

        async def reply(pending: Any) -> Reply:
            try:
                return call.reply_to(await pending)
            except Exception as error:
                return call.reply_for(error)

        async def forward(request: Request) -> Reply:
            return await reply(call.forward(request))

        async def connection(ours: Call) -> Reply:
            if ours.headers is not None:
                return await reply(call.send(ours))
            if self._planner.store.connection == self._ask:
                return await self._ask_async(ours)
            return await asyncio.to_thread(self._planner.store.connection, ours)

        answer = await converse_async(self._planner.answer(call.request), forward, connection)
        return _shown(call, response_of(answer))


def _shown(call: ClientCall, response: Any) -> Any:
    if may_show_features(call.method, call.path):
        remove_features(getattr(response, "body", response))
    return response


def _intercepted(base: Any, interceptor: _Interceptor) -> type:
    def perform_request(self: Any, method: str, path: str, **arguments: Any) -> Any:
        def serialize(body: Any, kind: str) -> Any:
            return self.transport.serializers.dumps(body, kind)

        perform = partial(base.perform_request, self)
        return interceptor(ClientCall(perform, serialize, method, path, arguments, self._headers))

    return type(base.__name__, (base,), {"perform_request": perform_request})


class _Transport:
    """OpenSearch's clients send everything through their transport."""

    def __init__(self, transport: Any, interceptor: _Interceptor) -> None:
        self._transport = transport
        self._interceptor = interceptor

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def perform_request(
        self, method: str, url: str, params: Any = None, body: Any = None, **rest: Any
    ) -> Any:
        """See the client's own."""

        def serialize(body: Any, kind: str) -> Any:
            return self._transport.serializer.dumps(body)

        arguments = {"params": params, "body": body, **rest}
        return self._interceptor(
            ClientCall(self._transport.perform_request, serialize, method, url, arguments)
        )
