import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from hotter_rerank import HotterError, Indexer, plugins
from hotter_rerank.stores import open_store
from tests.operations.processes import HOTTER, Process
from tests.operations.watched import Watch
from tests.support import ROOT, Owner, stored_features

BATCH_PAGES = 12


@pytest.fixture(scope="package")
def installed_watch(tmp_path_factory, quick):
    watch = Watch(tmp_path_factory.mktemp("watch"))
    watch.install(quick["encoder"])
    watch.reset()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(watch.folder)
        patch.setenv("PYTHONPATH", f"{watch.folder}{os.pathsep}{ROOT}", prepend=os.pathsep)
        patch.setenv("HOTTER_LEASE_SECONDS", "2")
        patch.setenv("HOTTER_SWEEP_SECONDS", "0.5")
        patch.setenv("HOTTER_REINDEX_SECONDS", "0")  # or workers would reindex what other tests have left
        plugins._installed.cache_clear()
        yield watch
    plugins._installed.cache_clear()


@pytest.fixture
def watch(installed_watch):
    installed_watch.reset()
    yield installed_watch
    installed_watch.release()


@pytest.fixture(scope="package")
def clean_features(tmp_path_factory, pages, installed_watch):
    """Those of an undisturbed run in one process. They name their model, so it is compared too."""
    indexer = Indexer(open_store(tmp_path_factory.mktemp("clean")), batch_pages=BATCH_PAGES)
    indexer.index(pages, **installed_watch.training)
    installed_watch.reset()
    return stored_features(indexer.store)


@pytest.fixture
def owner(any_server):
    return Owner(any_server.url)


@pytest.fixture
def opensearch(opensearch_server):
    return Owner(opensearch_server.url)


@pytest.fixture
def indexer_of():
    """A function from an owner and a name to an `Indexer`. No job is left running for a later sweep."""
    made = []

    def make(owner, name, **options):
        made.append(Indexer(open_store(name, owner.url), batch_pages=BATCH_PAGES, **options))
        return made[-1]

    yield make
    for indexer in made:
        with suppress(HotterError):
            indexer.cancel()


@pytest.fixture
def background(watch):
    """`submit` of a thread pool."""
    with ThreadPoolExecutor() as pool:
        yield pool.submit
        watch.release()


@pytest.fixture
def start(watch):
    """A function that starts `hotter` with these arguments, until the end of the test."""
    with ExitStack() as running:
        yield lambda *arguments, **env: running.enter_context(Process([*HOTTER, *arguments], env))
