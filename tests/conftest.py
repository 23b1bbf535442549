"""Fixtures over the sample, with the real default encoder."""

import shutil

import pytest

from hotter_rerank import Indexer, Reranker
from tests.support import sample_pages

pytest_plugins = ["tests.servers.fixtures"]


@pytest.fixture(scope="session")
def pages():
    return sample_pages("en")


@pytest.fixture(scope="session")
def books(tmp_path_factory, pages):
    """The folder of an embedded index of the English sample. Do not change it."""
    folder = tmp_path_factory.mktemp("books")
    Indexer.open(folder).index(pages)
    return folder


@pytest.fixture
def own_books(books, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(books, tmp_path / "books")


@pytest.fixture(scope="session")
def reranker(books):
    return Reranker.open(books)


@pytest.fixture(scope="session")
def model(reranker):
    return reranker.live.current().model


@pytest.fixture(scope="session")
def quick(tmp_path_factory, pages):
    """Training settings with a real BERT that is tiny and untrained: for tests that judge no ranking."""
    from tests.support import write_tiny_bert

    return {"encoder": str(write_tiny_bert(tmp_path_factory.mktemp("tiny-bert"), pages))}
