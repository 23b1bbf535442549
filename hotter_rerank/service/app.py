"""Put the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from hotter_rerank.errors import HotterError
from hotter_rerank.integration.plan import Planner
from hotter_rerank.integration.readiness import Readiness
from hotter_rerank.integration.requests import is_search
from hotter_rerank.reranker import Reranker
from hotter_rerank.service import monitoring, reranking, searching, web
from hotter_rerank.service.failures import Failure, failure, http_error
from hotter_rerank.service.guard import Guard
from hotter_rerank.service.proxy import Proxy
from hotter_rerank.service.settings import PREFIX, Settings
from hotter_rerank.service.upstream import Upstream
from hotter_rerank.stores.cluster.connections import UrlConnection

# Each is written as if it stood at the root, and is served under /_hotter/ as well.
ROUTERS = (
    searching.router,
    reranking.router,
    monitoring.router,
    web.router,
)
# In front of a cluster, any other path at the root could name an index.
_AT_THE_ROOT = {("GET", "/health"), *(("POST", path) for path in reranking.PATHS)}


def create_app(reranker: Reranker, settings: Settings | None = None) -> ASGIApp:
    """The whole service, for any ASGI server."""
    settings, readiness, metrics = settings or Settings(), Readiness(reranker), monitoring.Metrics()
    upstream = proxy = None
    if isinstance(connection := getattr(reranker.store, "connection", None), UrlConnection):
        upstream = Upstream(connection.access)
        proxy = Proxy(Planner(readiness, settings.options), upstream, settings, metrics)
    own = _own_routes(readiness, settings, upstream)
    own.state.metrics = metrics

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await own(scope, receive, send)
        elif f"{scope['path']}/".startswith(PREFIX + "/"):
            await metrics.measure(own, "other", {**scope, "root_path": PREFIX}, receive, send)
        elif proxy is None or (scope["method"], scope["path"]) in _AT_THE_ROOT:
            await metrics.measure(own, "other", scope, receive, send)
        else:
            name = "proxy_search" if is_search(scope["method"], scope["path"]) else "proxy_other"
            await metrics.measure(proxy, name, scope, receive, send)

    return dispatch


def _own_routes(readiness: Readiness, settings: Settings, upstream: Upstream | None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        readiness.snapshot()  # starts the warm-up
        async with upstream.connected() if upstream else nullcontext():
            yield

    app = FastAPI(
        title="hotter-rerank",
        version=version("hotter-rerank"),
        lifespan=lifespan,
        redoc_url=None,
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )
    app.state.readiness, app.state.settings = readiness, settings
    app.add_middleware(Guard, settings=settings)
    for kind in (HotterError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _on_error)
    for router in ROUTERS:
        app.include_router(router)
    return app


async def _on_error(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = (f"{'.'.join(map(str, one['loc']))[:200]}: {one['msg']}" for one in error.errors()[:3])
        return failure(HTTPException(422, "; ".join(problems)))
    if isinstance(error, HotterError):
        return failure(http_error(error))
    assert isinstance(error, HTTPException)
    return failure(error)
