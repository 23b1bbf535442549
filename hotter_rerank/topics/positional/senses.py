"""Word senses: the unknown level between a word's occurrences and the word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.topics.positional.engine import Embeddings, Window, average
from hotter_rerank.topics.positional.positions import Feature, Positions

_CONTEXT = Window(radius=10, refits=1)
_LEAST_GAIN = 0.1  # nats per occurrence; about what a distinct sense with 2% of them brings
_ROUNDS = 20


class Senses(NamedTuple):
    """A word's senses, the most frequent first. Weighted by share, they average to the word."""

    vectors: Floats  # (senses, k), each the mean of its occurrences
    labels: Ints  # the sense of each occurrence, in reading order

    @property
    def shares(self) -> Floats:
        """The part of the occurrences that each sense has."""
        return np.bincount(self.labels) / len(self.labels)


def word_senses(
    documents: Sequence[Ints], term: int, embeddings: Embeddings, most: int = 5, window: Window = _CONTEXT
) -> Senses:
    """Group the occurrences of `term` by their position vectors into at most `most` senses."""
    if most < 1:
        raise InputError("Allow at least one sense.")
    vectors = _occurrence_vectors(documents, term, embeddings, window)
    best, best_fit = _refined(vectors, vectors.mean(axis=0, keepdims=True))
    leaders = vectors.argmax(axis=1)
    sizes = np.bincount(leaders)
    # Each topic that leads in many occurrences proposes a sense, which stays if it explains enough.
    for topic in np.argsort(-sizes, kind="stable")[: min(2 * most, np.count_nonzero(sizes))]:
        if len(best.vectors) < most:
            proposal = vectors[leaders == topic].mean(axis=0)
            senses, fit = _refined(vectors, np.vstack([best.vectors, proposal]))
            if fit > best_fit + _LEAST_GAIN:
                best, best_fit = senses, fit
    order = np.argsort(-best.shares, kind="stable")
    return Senses(best.vectors[order], np.argsort(order)[best.labels])


def _occurrence_vectors(
    documents: Sequence[Ints], term: int, embeddings: Embeddings, window: Window
) -> Floats:
    holding = [document for document in documents if term in document]
    if not holding:
        raise InputError("The word does not occur in these pages.")
    positions = Positions.of_words(holding, len(embeddings.words))
    found = positions.words == term
    # Each occurrence is a class of its own; class 0 takes all other positions.
    occurrences = Feature("occurrence", np.cumsum(found) * found, int(found.sum()) + 1)
    return average(positions, embeddings, occurrences, window)[1:]


def _refined(vectors: Floats, centres: Floats) -> tuple[Senses, float]:
    """Hard EM: assign by cross-entropy, then average. Also gives the mean log-likelihood."""
    labels: Ints = np.full(len(vectors), -1)
    for _ in range(_ROUNDS):
        scores = vectors @ np.log(centres).T
        previous, labels = labels, np.unique(scores.argmax(axis=1), return_inverse=True)[1]
        centres = np.stack([vectors[labels == sense].mean(axis=0) for sense in range(labels.max() + 1)])
        if np.array_equal(previous, labels):
            break
    return Senses(centres, labels), float(scores.max(axis=1).mean())
