"""Rerank searches, and stream every other request to the cluster and back."""

import asyncio
import gzip
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Incoming
from starlette.types import Receive, Scope, Send

from hotter_rerank.errors import InputError, UnavailableError
from hotter_rerank.integration.drivers import converse_async
from hotter_rerank.integration.exact_json import parse_response
from hotter_rerank.integration.hiding import may_show_features, without_features
from hotter_rerank.integration.plan import Answer, Planner
from hotter_rerank.integration.requests import Request, is_search
from hotter_rerank.service.admission import Admission
from hotter_rerank.service.bodies import read_body
from hotter_rerank.service.callers import end_to_end, forwarded, refuse_other_sites
from hotter_rerank.service.failures import cluster_failure
from hotter_rerank.service.monitoring import Metrics
from hotter_rerank.service.settings import Settings, is_loopback
from hotter_rerank.service.upstream import Upstream
from hotter_rerank.stores.cluster.calls import Reply
from hotter_rerank.stores.cluster.connections import identifying

_Headers = list[tuple[str, str]]
_WORTH_COMPRESSING = 1024  # bytes
_WORTH_A_THREAD = 100_000


class _Whole(NamedTuple):
    status: int
    headers: _Headers
    content: bytes


class Proxy:
    """A plain ASGI application. What a caller sends reaches the cluster with the caller's headers only."""

    def __init__(self, planner: Planner, upstream: Upstream, settings: Settings, metrics: Metrics) -> None:
        self._planner = planner
        self._upstream = upstream
        self._settings = settings
        self._metrics = metrics
        self._is_local = is_loopback(settings.host)
        self._admission = Admission(settings.max_requests)
        self._running = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._running += 1
        try:
            await self._relay(Incoming(scope, receive), send)
        except HTTPException as error:
            await cluster_failure(error)(scope, receive, send)
        except (InputError, UnavailableError) as error:
            status = 400 if isinstance(error, InputError) else 502
            await cluster_failure(HTTPException(status, str(error)))(scope, receive, send)
        except ClientDisconnect:
            pass
        finally:
            self._running -= 1

    async def _relay(self, incoming: Incoming, send: Send) -> None:
        if self._is_local:
            refuse_other_sites(incoming.headers, self._settings)
        if self._running > self._settings.max_proxied:
            raise HTTPException(429, "The proxy is busy. Try again shortly.")
        path, query = (incoming.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
        if not path.startswith("/"):
            raise HTTPException(400, "The request's target must be a path.")
        method, target = incoming.method, f"{path}?{query}" if query else path
        headers = forwarded(incoming.headers, self._settings)
        if is_search(method, path) and ";" not in query and _wants_json(incoming):
            return await _respond(await self._search(incoming, path, target, headers), incoming, send)
        has_body = (
            "transfer-encoding" in incoming.headers or incoming.headers.get("content-length", "0") != "0"
        )
        body = incoming.stream() if has_body else None
        if may_show_features(method, path):
            return await _respond(await self._fetch(method, target, headers, body), incoming, send)
        async with self._upstream.request(method, target, headers, body) as response:
            await _start(send, response.status, response.headers.items())
            try:
                async for chunk in response.content.iter_any():
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
            except Exception:  # too late for an error response; an unfinished one closes the connection
                return None
        return await send({"type": "http.response.body"})

    async def _search(self, incoming: Incoming, path: str, target: str, headers: _Headers) -> _Whole:
        content = await read_body(incoming, self._settings.max_body_bytes)
        params = dict(parse_qsl(target.partition("?")[2], keep_blank_values=True))
        request = Request(incoming.method, path, params, content, identifying(headers))
        headers = _without(headers, "content-length", "content-encoding")

        async def forward(one: Request) -> Reply:
            own_target, own_headers = target, headers
            if one.params != params:
                own_target = f"{path}?{urlencode(one.params)}"
            if one.content and not content:  # a vendor's media type must stand in both headers
                accepted = incoming.headers.get("accept", "")
                kind = accepted if accepted.startswith("application/vnd.") else "application/json"
                own_headers = [*_without(headers, "content-type"), ("content-type", kind)]
            whole = await self._fetch(one.method, own_target, own_headers, one.content or None)
            return Reply(whole.status, parse_response(whole.content), whole)

        with self._admission.place() as is_admitted:
            conversation = self._planner.answer(request, is_overloaded=not is_admitted)
            answer = await converse_async(conversation, forward, self._upstream)
        self._admission.note(answer.outcomes)
        for outcome in answer.outcomes:
            self._metrics.searches.labels(outcome).inc()
        whole: _Whole = answer.reply.origin
        return whole._replace(content=_content_of(answer, params.get("pretty", "false") != "false"))

    async def _fetch(self, method: str, target: str, headers: _Headers, body: object) -> _Whole:
        async with self._upstream.request(
            method, target, _without(headers, "accept-encoding"), body
        ) as response:
            return _Whole(response.status, end_to_end(response.headers.items()), await response.read())


def _wants_json(incoming: Incoming) -> bool:
    """A body in another format needs no such test: it fails to parse, and so passes through."""
    wanted = incoming.query_params.get("format") or incoming.headers.get("accept", "")
    return not any(name in wanted.lower() for name in ("yaml", "cbor", "smile"))


def _content_of(answer: Answer, is_pretty: bool) -> bytes:
    if answer.body is not None:
        return orjson.dumps(answer.body, option=orjson.OPT_INDENT_2 if is_pretty else 0)
    content: bytes = answer.reply.origin.content
    if answer.flag:
        return content.replace(b"{", b'{"_hotter":%s,' % orjson.dumps(answer.flag), 1)
    return content


def _without(headers: _Headers, *names: str) -> _Headers:
    return [(name, value) for name, value in headers if name not in names]


async def _start(send: Send, status: int, headers: Iterable[tuple[str, str]]) -> None:
    pairs = _without(end_to_end(headers), "date")  # the server adds its own
    raw = [(name.encode(), value.encode(errors="surrogateescape")) for name, value in pairs]
    await send({"type": "http.response.start", "status": status, "headers": raw})


async def _respond(whole: _Whole, incoming: Incoming, send: Send) -> None:
    content, headers = without_features(whole.content), _without(whole.headers, "content-length")
    accepted = [one.replace(" ", "") for one in incoming.headers.get("accept-encoding", "").split(",")]
    if "gzip" in accepted and len(content) > _WORTH_COMPRESSING and "content-encoding" not in dict(headers):
        is_large = len(content) > _WORTH_A_THREAD
        content = (
            await asyncio.to_thread(gzip.compress, content, 1) if is_large else gzip.compress(content, 1)
        )
        headers += [("content-encoding", "gzip"), ("vary", "accept-encoding")]
    await _start(send, whole.status, [*headers, ("content-length", str(len(content)))])
    await send({"type": "http.response.body", "body": content})
