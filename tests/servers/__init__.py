"""Throwaway search servers and Redis on loopback, for tests and benchmarks."""

from .process import ServerNotInstalledError
from .redis import RedisServer
from .search import SEARCH_SERVER_NAMES, SearchServer

__all__ = [
    "SEARCH_SERVER_NAMES",
    "SERVER_NAMES",
    "RedisServer",
    "SearchServer",
    "ServerNotInstalledError",
    "create_server",
    "url_variable",
]

SERVER_NAMES = (*SEARCH_SERVER_NAMES, "redis")


def create_server(name, **options):
    return RedisServer(**options) if name == "redis" else SearchServer(name, **options)


def url_variable(name):
    """The environment variable that points the tests at a server that is already running."""
    return f"HOTTER_TEST_{name.upper().replace('-', '_')}_URL"
