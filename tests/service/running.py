"""The real service on a free loopback port, in a thread."""

import threading
import time
from contextlib import contextmanager

import httpx

from hotter_rerank.service.app import create_app
from hotter_rerank.service.server import listen, server_for
from hotter_rerank.service.settings import Settings


def wait_until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "it did not happen"
        time.sleep(0.02)
    return result


@contextmanager
def serving(reranker, ready=True, **settings):
    """An HTTP client for it. It listens on loopback, whatever `host` the settings claim."""
    server = server_for(create_app(reranker, Settings(**settings)))
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
                wait_until(lambda: not ready or http.get("/health").is_success)
                yield http
        finally:
            server.should_exit = True
            thread.join()


def url_of(http):
    return str(http.base_url).rstrip("/")
