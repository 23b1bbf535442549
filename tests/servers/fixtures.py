"""Pytest fixtures that share one server of each name over the whole run."""

import contextlib
import os
from dataclasses import dataclass
from typing import NoReturn

import pytest

from . import SEARCH_SERVER_NAMES, SERVER_NAMES, ServerNotInstalledError, create_server, url_variable


@dataclass(frozen=True)
class SharedServer:
    """Only an address: a test that kills a server takes its own from `own_server`."""

    name: str
    url: str


def _selected(*names):
    chosen = os.environ.get("HOTTER_TEST_SERVERS", "").replace(",", " ").split() or SERVER_NAMES
    if unknown := set(chosen) - {*SERVER_NAMES, "none"}:
        pytest.exit(f"HOTTER_TEST_SERVERS: {sorted(unknown)} is not among {SERVER_NAMES}", returncode=4)
    if selected := [name for name in names if name in chosen]:
        return selected
    pytest.skip(f"HOTTER_TEST_SERVERS leaves out {', '.join(names)}")


def _skip_or_fail(not_installed) -> NoReturn:
    if os.environ.get("CI") == "true":
        pytest.fail(str(not_installed), pytrace=False)
    pytest.skip(str(not_installed))


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if {"shared_server", "own_server"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.server)


@pytest.fixture(scope="session")
def shared_server():
    """A function that returns the first of the named servers that can be had."""
    urls = {name: os.environ.get(url_variable(name)) for name in SERVER_NAMES}

    def first_available(*names):
        errors = []
        for name in sorted(_selected(*names), key=lambda name: not os.environ.get(url_variable(name))):
            try:
                urls[name] = urls[name] or running.enter_context(create_server(name)).url
                return SharedServer(name, urls[name])
            except ServerNotInstalledError as error:
                errors.append(error)
        _skip_or_fail(errors[0])

    with contextlib.ExitStack() as running:
        yield first_available


@pytest.fixture
def own_server():
    """A function that starts a server for this test alone: `own_server("redis", append_only=True)`."""

    def start(name, **options):
        _selected(name)
        try:
            return running.enter_context(create_server(name, **options))
        except ServerNotInstalledError as error:
            _skip_or_fail(error)

    with contextlib.ExitStack() as running:
        yield start


@pytest.fixture(scope="session", params=SEARCH_SERVER_NAMES)
def search_server(request, shared_server):
    return shared_server(request.param)


@pytest.fixture(scope="session")
def any_server(shared_server):
    return shared_server(*SEARCH_SERVER_NAMES)


@pytest.fixture(scope="session")
def opensearch_server(shared_server):
    return shared_server("opensearch-3", "opensearch-2")


@pytest.fixture(scope="session")
def redis_server(shared_server):
    return shared_server("redis")
