"""The built-in signals. Each gives one number per candidate, and higher is better."""

from typing import Protocol

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled
from hotter_rerank.model.features import NO_PAGE
from hotter_rerank.ranking.evidence import Evidence, standardized

_NEIGHBOUR_FOCUS = 0.75
_NEIGHBOUR_DECAY = 0.85  # per page of distance
_NEIGHBOUR_REACH = 15
_SAME_SUBJECT = 0.2  # the mean cosine between a page and the best candidates


class Signal(Protocol):
    """A plugin of the group `hotter_rerank.signals`."""

    def __call__(self, evidence: Evidence) -> Floats:
        """One finite float64 per candidate, on any scale."""
        ...


def bm25(evidence: Evidence) -> Floats:
    """The search engine's own score, with whatever fields and boosts its owner set up."""
    return evidence.engine_scores


def terms(evidence: Evidence) -> Floats:
    """BM25 without curriculum wording, with more weight on words that keep to one subject."""
    return evidence.matches[0]


def all_words(evidence: Evidence) -> Floats:
    """Near one only if the page has every one of the query's terms."""
    return evidence.matches[2] ** 4


def phrase(evidence: Evidence) -> Floats:
    """The share of the query's adjacent terms that are adjacent on the page."""
    return evidence.matches[1]


def embedding(evidence: Evidence) -> Floats:
    """The cosine between the query's and the page's BERT embeddings, on a scale from 0 to 1."""
    return np.clip((1 + evidence.cosines) / 2, 0, 1)


def hotter(evidence: Evidence) -> Floats:
    """Closeness by optimal transport from the query's topics, after feedback, to the page's."""
    return evidence.feedback_transport.closeness


def plain_hotter(evidence: Evidence) -> Floats:
    """The same without feedback, as in the paper. It does not depend on the other candidates."""
    return evidence.plain_transport.closeness


def similar(evidence: Evidence) -> Floats:
    """How well the candidates that resemble this page match the query."""
    return _mean_of_peers(evidence, evidence.first_impression)


def hotter_similar(evidence: Evidence) -> Floats:
    """How close those candidates are by `hotter`. Their mean is less noisy than one page's topics."""
    return _mean_of_peers(evidence, standardized(hotter(evidence)))


def neighbours(evidence: Evidence) -> Floats:
    """How well the candidates that stand near this page in its book match the query."""
    headers, embeddings = evidence.pages.headers, evidence.pages.embeddings
    trust = np.exp(_NEIGHBOUR_FOCUS * (evidence.first_impression - evidence.first_impression.max()))
    sums = _sum_of_neighbours(trust, headers["book"].copy(), headers["page"].astype(np.int64))
    # Where chapters are short, the next page may be about something else; then it gains nothing.
    subject = np.einsum("i,ij->j", (trust**2 / (trust**2).sum()).astype(np.float32), embeddings)
    gated: Floats = sums * np.clip(np.einsum("ij,j->i", embeddings, subject) / _SAME_SUBJECT, 0, 1)
    return gated


def _mean_of_peers(evidence: Evidence, values: Floats) -> Floats:
    means: Floats = np.einsum("ij,j->i", evidence.peers, values)  # BLAS would wake its threads for this
    return means


@compiled
def _sum_of_neighbours(values: Floats, books: Ints, pages: Ints) -> Floats:
    sums = np.zeros(len(values))
    for first in range(len(values)):
        for second in range(first if pages[first] != NO_PAGE else 0):
            gap = abs(pages[first] - pages[second])
            if books[first] == books[second] and 0 < gap <= _NEIGHBOUR_REACH:
                weight = _NEIGHBOUR_DECAY**gap
                sums[first] += weight * values[second]
                sums[second] += weight * values[first]
    return sums
