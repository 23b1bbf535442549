"""Run the service under uvicorn."""

import signal
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from hotter_rerank.errors import InputError

_SECONDS_TO_FINISH = 20
_IDLE_SECONDS = 600  # a cluster never closes an idle connection, so its clients do not expect that


def listen(host: str, port: int) -> socket.socket:
    """Take the port before the model loads, so that a clash shows at once."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It logs no requests, since URLs hold what readers search for."""
    config = uvicorn.Config(
        app,
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM, let running requests finish, and return."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises the signal again at its end
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])
