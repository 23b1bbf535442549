"""An index with both contextual and static vectors, and the command line without a new process."""

import zlib

import numpy as np
import pytest
from typer.testing import CliRunner

from hotter_rerank import Indexer, Reranker
from hotter_rerank.cli import app
from hotter_rerank.text.words import split_words


@pytest.fixture(scope="session")
def word_vectors(pages):
    """Random, but near for the words of one page."""
    vectors = {}
    for number, page in enumerate(pages):
        centre = np.random.default_rng(number).normal(size=8)
        for word in split_words(page.text.lower()):
            own = np.random.default_rng(zlib.crc32(word.encode())).normal(size=8)
            vectors[word] = vectors.get(word, own / 4) + centre
    return {word: (vector / np.linalg.norm(vector)).astype("<f4") for word, vector in vectors.items()}


@pytest.fixture(scope="session")
def glove(tmp_path_factory, word_vectors):
    path = tmp_path_factory.mktemp("vectors") / "glove.txt"
    lines = (" ".join([word, *map(str, vector)]) + "\n" for word, vector in word_vectors.items())
    path.write_text("".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def both(tmp_path_factory, pages, glove):
    """The folder of an index with the default encoder and static vectors. Do not change it."""
    folder = tmp_path_factory.mktemp("both")
    Indexer.open(folder).index(pages, vectors=glove)
    return folder


@pytest.fixture(scope="session")
def full_model(both):
    return Reranker.open(both).live.current().model


@pytest.fixture(scope="session")
def texts(pages):
    return [page.text for page in pages]


@pytest.fixture(scope="session")
def run():
    """Errors are raised instead of printed."""

    def invoke(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return invoke
