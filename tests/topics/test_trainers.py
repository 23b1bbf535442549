"""What every topic model promises."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hotter_rerank import plugins
from hotter_rerank.errors import InputError
from hotter_rerank.progress import silent
from hotter_rerank.topics.inference import infer_mix
from tests.topics import planted

DOCUMENTS = [*planted.documents(), np.array([], dtype=np.int64)]


@pytest.fixture(params=["lda", "positional"])
def train(request):
    return plugins.load("topic_models", request.param)


def test_planted_topics_and_mixes_are_recovered(train):
    term_topics = np.ascontiguousarray(train(DOCUMENTS, planted.TERMS, planted.TOPICS, 0, silent).T)
    order = planted.learned_topics(term_topics)
    assert_allclose(term_topics[:, order], planted.TERM_TOPICS, atol=0.03)
    assert_allclose(infer_mix(np.array([0, 1, 2, 30]), term_topics)[order], [0.75, 0, 0.25, 0], atol=0.01)


def test_the_seed_alone_decides_the_result(train):
    with ThreadPoolExecutor(3) as pool:
        first, again, other = pool.map(
            lambda seed: train(DOCUMENTS, planted.TERMS, 6, seed, silent), [1, 1, 2]
        )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_more_topics_than_words_still_gives_distributions(train):
    topic_terms = train([np.array([1])], 3, 5, 0, silent)
    assert_allclose(topic_terms, [[0, 1, 0]] * 5, atol=1e-6)


def test_progress_ends_at_its_total(train):
    reports = []
    train(DOCUMENTS, planted.TERMS, 2, 0, lambda task, done, total: reports.append(done / total))
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)


def test_pages_without_words_are_refused(train):
    with pytest.raises(InputError, match="no words"):
        train(DOCUMENTS[-1:], 3, 2, 0, silent)
