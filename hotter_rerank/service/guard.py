"""The checks that every one of our own routes gets."""

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hotter_rerank.service.bodies import read_body
from hotter_rerank.service.callers import refuse_other_sites, require_key
from hotter_rerank.service.failures import failure
from hotter_rerank.service.settings import PREFIX, Settings


class Guard:
    """Middleware, so that nothing is read for a caller who will be refused, and no route can forget it."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._running = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            await self._admit(Request(scope, receive), send)
        except HTTPException as error:
            await failure(error)(scope, receive, send)
        except ClientDisconnect:
            pass
        return None

    async def _admit(self, request: Request, send: Send) -> None:
        refuse_other_sites(request.headers, self._settings)
        route = request.scope["path"].removeprefix(PREFIX)
        if route != "/health":
            require_key(request.headers, self._settings)
        if self._running >= self._settings.max_requests and route not in ("/health", "/metrics"):
            raise HTTPException(429, "The service is busy. Try again shortly.")
        self._running += 1
        try:
            unread = [await read_body(request, self._settings.max_body_bytes)]

            async def replay() -> Message:
                return {"type": "http.request", "body": unread.pop()} if unread else await request.receive()

            await self._app(request.scope, replay, send)
        finally:
            self._running -= 1
