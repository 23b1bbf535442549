"""Most tests run for both homes of the features, and for both ways in."""

from contextlib import contextmanager

import pytest

from hotter_rerank import Reranker, wrap
from hotter_rerank.integration.options import Options
from tests.integration.library import OPTIONS, Searcher, attach_library, client_for, gateway
from tests.service.running import serving, url_of


@pytest.fixture(scope="session")
def companion_library(any_server, pages, quick):
    return attach_library(any_server, pages, quick)


@pytest.fixture(scope="session")
def in_place_library(any_server, pages, quick):
    return attach_library(any_server, pages, quick, in_place=True)


@pytest.fixture(scope="module", params=["companion", "in_place"])
def library(request):
    return request.getfixturevalue(f"{request.param}_library")


@pytest.fixture(scope="module", params=["wrapper", "proxy"])
def way_in(request):
    """Opens a `Searcher` that reranks. We hold the API key `ours`, and its client the key `theirs`."""

    @contextmanager
    def opened(library, url=None, **options):
        url, options = url or library.url, OPTIONS | options
        reranker = Reranker.open(library.index, url, api_key="ours")
        theirs = {"headers": {"authorization": "ApiKey theirs"}}
        if request.param == "wrapper":
            yield Searcher(
                wrap(client_for(library.server, url, **theirs), reranker, **options), library.index
            )
        else:
            with serving(reranker, options=Options(**options)) as http:
                yield Searcher(client_for(library.server, url_of(http), **theirs), library.index)

    return opened


@pytest.fixture(scope="module")
def search(way_in, library):
    with way_in(library) as searcher:
        yield searcher


@pytest.fixture(scope="module")
def plain(library):
    return Searcher(client_for(library.server, library.url), library.index)


@pytest.fixture
def watched(companion_library):
    with gateway(companion_library.url) as server:
        yield server
