"""Health and metrics."""

import time

from fastapi import APIRouter, Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from pydantic import BaseModel
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hotter_rerank.errors import NotReadyError

router = APIRouter(tags=["monitoring"])


class Metrics:
    """One service's figures. No label holds anything that a caller wrote."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.searches = Counter(
            "hotter_searches", "Proxied searches: reranked, or why not.", ["outcome"], registry=registry
        )
        self._seconds = Histogram(
            "hotter_request_seconds", "Time to answer.", ["route", "status"], registry=registry
        )

    async def measure(self, app: ASGIApp, name: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Run one request. It is counted under its route, or else under `name`."""
        status, started = 500, time.perf_counter()

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await app(scope, receive, watched)
        finally:
            route = getattr(scope.get("route"), "path", name)
            self._seconds.labels(route, status).observe(time.perf_counter() - started)


class Health(BaseModel):
    """The service is ready."""

    status: str
    model: str


@router.get("/health")
async def health(request: Request) -> Health:
    """200 once the model is loaded and warm; until then 503. It needs no key."""
    if (snapshot := request.app.state.readiness.snapshot()) is None:
        raise NotReadyError("The model is not ready. If this lasts, the service's log says why.")
    return Health(status="ready", model=snapshot.model.id)


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
