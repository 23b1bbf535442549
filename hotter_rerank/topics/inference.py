"""A text's topic mix, by EM on a fixed topic matrix."""

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled

_ROUNDS = 20


def infer_mix(terms: Ints, term_topics: Floats) -> Floats:
    """The topic mix, shape (k,), that best explains `terms`; all zero if none of them is known.

    `term_topics` is p(term | topic), float32 of shape (terms, k); ids past its end are skipped.
    Nothing is random, and the result depends on this text alone.
    """
    known, counts = np.unique(terms[terms < len(term_topics)], return_counts=True)
    return _fit(term_topics[known], counts.astype(np.float32), _ROUNDS)


def truncate_mix(mix: Floats) -> Floats:
    """Drop the topics below 1/(k + 1) and renormalise, as HOTT does. Works on the last axis."""
    kept = np.where(mix < 1 / (mix.shape[-1] + 1), 0, mix)
    return np.asarray(kept / np.maximum(kept.sum(axis=-1, keepdims=True), 1e-30))


@compiled
def _fit(likelihoods: Floats, counts: Floats, rounds: int) -> Floats:
    topics = likelihoods.shape[1]
    mix = np.full(topics, 1 / topics, dtype=np.float32)
    gain = np.empty(topics, dtype=np.float32)
    for _ in range(rounds):
        gain[:] = 0
        for term in range(len(counts)):
            likelihood = np.float32(0)
            for topic in range(topics):
                likelihood += likelihoods[term, topic] * mix[topic]
            if likelihood > 1e-30:
                share = counts[term] / likelihood
                for topic in range(topics):
                    gain[topic] += share * likelihoods[term, topic]
        total = np.float32(0)
        for topic in range(topics):
            mix[topic] *= gain[topic]
            total += mix[topic]
        if total == 0:
            break
        for topic in range(topics):
            # Flushing to zero avoids denormal numbers, which are slow.
            mix[topic] = mix[topic] / total if mix[topic] > 1e-9 * total else 0
    return mix
