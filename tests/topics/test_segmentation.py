import numpy as np
import pytest

from hotter_rerank.errors import InputError
from hotter_rerank.topics.segmentation import best_passage, topic_segments
from tests.topics.planted import BLOCK, TERM_TOPICS, TERMS, sentence

NOTHING = np.array([], dtype=np.int32)


def page(*topics, length=8):
    random = np.random.default_rng(0)
    return [sentence(random, topic, length) for topic in topics]


def test_planted_segments_are_recovered_despite_stray_words():
    sentences = [np.append(terms, 3 * BLOCK) for terms in page(2, 2, 2, 0, 0, 2, 2, 1, 1)]
    assert topic_segments(sentences, TERM_TOPICS) == [(0, 3, 2), (3, 5, 0), (5, 7, 2), (7, 9, 1)]


def test_a_short_aside_starts_no_segment():
    sentences = [*page(1, 1), np.array([0]), NOTHING, np.array([TERMS + 7, -1]), *page(1, 1)]
    assert topic_segments(sentences, TERM_TOPICS) == [(0, 7, 1)]


def test_very_long_sentences_do_not_overflow():
    assert topic_segments(page(0, 3, length=5000), TERM_TOPICS) == [(0, 1, 0), (1, 2, 3)]


def test_a_page_without_known_terms_has_no_segments_but_a_passage():
    unknown = [np.array([TERMS]), NOTHING]
    assert topic_segments(unknown, TERM_TOPICS) == topic_segments([], TERM_TOPICS) == []
    assert best_passage(unknown, TERM_TOPICS, 0) == slice(0, 1)
    assert best_passage([], TERM_TOPICS, 0) == slice(0, 0)


def test_the_passage_is_the_topic_s_segment():
    assert best_passage(page(0, 0, 2, 2, 3, 3), TERM_TOPICS, 2, budget=100) == slice(2, 4)


def test_the_passage_holds_the_keyword_and_keeps_to_the_budget():
    sentences = [np.full(8, 2 * BLOCK + number) for number in range(6)]
    assert best_passage(sentences, TERM_TOPICS, 2, keyword=2 * BLOCK + 5, budget=20) == slice(4, 6)
    assert best_passage(sentences, TERM_TOPICS, 2, keyword=2 * BLOCK + 3, budget=4) == slice(3, 4)


def test_of_two_sentences_with_the_keyword_the_one_on_topic_wins():
    sentences = [np.append(terms, TERMS) for terms in page(0, 3)]
    assert best_passage(sentences, TERM_TOPICS, 3, keyword=TERMS) == slice(1, 2)


def test_a_keyword_that_the_page_lacks_is_ignored():
    assert best_passage(page(0, 0, 2, 2), TERM_TOPICS, 2, keyword=3 * BLOCK) == slice(2, 4)


@pytest.mark.parametrize("topic", [-1, 4])
def test_an_unknown_topic_is_refused(topic):
    with pytest.raises(InputError, match="below 4"):
        best_passage(page(0), TERM_TOPICS, topic)
