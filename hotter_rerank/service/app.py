"""Put the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from hotter_rerank.errors import HotterError
from hotter_rerank.integration.readiness import Readiness
from hotter_rerank.reranker import Reranker
from hotter_rerank.service import monitoring, searching
from hotter_rerank.service.failures import Failure, failure, http_error
from hotter_rerank.service.guard import Guard
from hotter_rerank.service.settings import PREFIX, Settings

# Each is written as if it stood at the root, and is served under /_hotter/ as well.
ROUTERS = (
    searching.router,
    monitoring.router,
)


def create_app(reranker: Reranker, settings: Settings | None = None) -> ASGIApp:
    """The whole service, for any ASGI server."""
    own = _own_routes(Readiness(reranker), settings or Settings())

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if f"{scope.get('path')}/".startswith(PREFIX + "/"):
            scope = {**scope, "root_path": PREFIX}
        await own(scope, receive, send)

    return dispatch


def _own_routes(readiness: Readiness, settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        readiness.snapshot()  # starts the warm-up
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
