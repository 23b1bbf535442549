"""A page's topic segments, and the passage that shows a topic best. Works with any topic model.

A segment is the unknown level between sentences and their page. It draws half of its words from one
topic and half from the page as a whole, and the most likely segments are found exactly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled, offsets_of
from hotter_rerank.errors import InputError

_FEWEST_CANDIDATES = 8
_SENTENCES_PER_CANDIDATE = 4  # a long text may hold more topics
_TERMS_PER_LOGARITHM = 24
_NO_TERMS = np.empty(0, dtype=np.int64)


class Segment(NamedTuple):
    """The sentences `start` up to but not including `stop`."""

    start: int
    stop: int
    topic: int


def topic_segments(sentences: Sequence[Ints], term_topics: Floats) -> list[Segment]:
    """Divide all sentences into runs of one topic; no segments if none of their terms is known.

    `term_topics` is p(term | topic), float32 of shape (terms, k); ids past its end are skipped.
    """
    terms, offsets = _joined(sentences)
    mix, page = _page_model(terms, term_topics)
    if not page.any():
        return []
    labels = _sentence_topics(terms, offsets, term_topics, mix, page).tolist()
    starts = [at for at, label in enumerate(labels) if at == 0 or label != labels[at - 1]]
    stops = [*starts[1:], len(labels)]
    return [Segment(start, stop, labels[start]) for start, stop in zip(starts, stops, strict=True)]


def best_passage(
    sentences: Sequence[Ints], term_topics: Floats, topic: int, keyword: int | None = None, budget: int = 30
) -> slice:
    """The run of sentences, inside one segment, that holds the most of `topic`.

    It contains the term `keyword` if the page does, and at most `budget` terms unless it is a single
    sentence. It is empty only for a page without sentences.
    """
    if not 0 <= topic < term_topics.shape[1] or budget < 1:
        raise InputError(f"Choose a topic below {term_topics.shape[1]} and a budget of at least one term.")
    terms, offsets = _joined(sentences)
    return slice(*_best_run(terms, offsets, term_topics, topic, -1 if keyword is None else keyword, budget))


def _joined(sentences: Sequence[Ints]) -> tuple[Ints, Ints]:
    terms = np.concatenate([*sentences, _NO_TERMS], dtype=np.int64, casting="unsafe")
    return terms, offsets_of([len(sentence) for sentence in sentences])


@compiled
def _page_model(terms: Ints, term_topics: Floats) -> tuple[Floats, Floats]:
    """The mean of the words' topic mixes, and each term's probability under it (zero if unknown).

    One round is enough to name candidates, at a tenth of the cost of a fitted mix.
    """
    topics = term_topics.shape[1]
    mix = np.zeros(topics, dtype=np.float32)
    page = np.zeros(len(terms), dtype=np.float32)
    known = np.flatnonzero((terms >= 0) & (terms < len(term_topics)))
    for at in known:
        row, total = term_topics[terms[at]], np.float32(1e-30)
        for topic in range(topics):
            total += row[topic]
        share = np.float32(1 / (total * len(known)))
        for topic in range(topics):
            mix[topic] += share * row[topic]
    for at in known:
        row, total = term_topics[terms[at]], np.float32(0)
        for topic in range(topics):
            total += mix[topic] * row[topic]
        page[at] = total
    return mix, page


@compiled
def _sentence_topics(terms: Ints, offsets: Ints, term_topics: Floats, mix: Floats, page: Floats) -> Ints:
    """Viterbi's algorithm over the page's leading topics."""
    sentences = len(offsets) - 1
    candidates = _leading(mix, _FEWEST_CANDIDATES + sentences // _SENTENCES_PER_CANDIDATE)
    # A boundary must earn what it takes to name its place and its topic.
    penalty = np.log(max(sentences * len(candidates), 1))
    scores, odds = np.zeros(len(candidates)), np.empty(len(candidates))
    sources = np.empty((sentences, len(candidates)), dtype=np.int32)
    for sentence in range(sentences):
        leader = scores.argmax()
        switched = scores[leader] - penalty
        for state in range(len(candidates)):
            sources[sentence, state] = state if scores[state] >= switched else leader
            scores[state] = max(scores[state], switched)
        # Logarithms are slow, so take one of each product of terms, before it can overflow.
        for first in range(offsets[sentence], offsets[sentence + 1], _TERMS_PER_LOGARITHM):
            odds[:] = 1
            for at in range(first, min(first + _TERMS_PER_LOGARITHM, offsets[sentence + 1])):
                if page[at] > 0:
                    row, scale = term_topics[terms[at]], 1 / np.float64(page[at])
                    for state in range(len(candidates)):
                        odds[state] *= 1 + scale * row[candidates[state]]
            for state in range(len(candidates)):
                scores[state] += np.log(odds[state])
    labels = np.empty(sentences, dtype=np.int64)
    last = int(scores.argmax())
    for sentence in range(sentences - 1, -1, -1):
        labels[sentence] = candidates[last]
        last = sources[sentence, last]
    return labels


@compiled
def _leading(mix: Floats, count: int) -> Ints:
    left = mix.copy()
    found = np.empty(min(count, len(mix)), dtype=np.int64)
    for rank in range(len(found)):
        found[rank] = left.argmax()
        left[found[rank]] = -1
    return found


@compiled
def _best_run(
    terms: Ints, offsets: Ints, term_topics: Floats, topic: int, keyword: int, budget: int
) -> tuple[int, int]:
    mix, page = _page_model(terms, term_topics)
    labels = _sentence_topics(terms, offsets, term_topics, mix, page)
    best, best_run = (False, -1.0), (0, 0)
    for start in range(len(labels)):
        has_keyword, mass = False, 0.0
        for last in range(start, min(start + budget, len(labels))):
            length = offsets[last + 1] - offsets[start]
            if last > start and (length > budget or labels[last] != labels[start]):
                break
            for at in range(offsets[last], offsets[last + 1]):
                has_keyword |= keyword >= 0 and terms[at] == keyword
                if page[at] > 0:
                    likelihood = term_topics[terms[at], topic]
                    mass += likelihood / (likelihood + page[at])
            # A sentence over the budget does not win by its length.
            merit = (has_keyword, mass * budget / max(length, budget))
            if merit > best:
                best, best_run = merit, (start, last + 1)
    return best_run
