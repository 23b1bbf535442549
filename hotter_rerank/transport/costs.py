"""The cost between two topics: the transport distance between their top words."""

import os

import numpy as np
from scipy.spatial.distance import cdist

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import HotterError, InputError
from hotter_rerank.progress import Progress, silent

# POT would otherwise import torch, which takes seconds, for a backend that we do not use.
os.environ.setdefault("POT_BACKEND_DISABLE_PYTORCH", "1")

from ot.lp.emd_wrap import emd_c

_OPTIMAL = 1


def topic_costs(top_terms: Ints, top_weights: Floats, vectors: Floats, progress: Progress = silent) -> Floats:
    """The (k, k) metric between topics, under Euclidean distance between term vectors.

    `top_terms` and `top_weights` have shape (k, n); each topic's weights are scaled to sum to one.
    """
    points = vectors[top_terms].astype(np.float64)
    if not (np.isfinite(points).all() and (top_weights >= 0).all() and top_weights.any(axis=1).all()):
        raise InputError("Topic costs need finite term vectors, and a weight for each topic.")
    weights = top_weights / top_weights.sum(axis=1, keepdims=True, dtype=np.float64)
    topics, words = top_terms.shape
    distinct, rows = np.unique(top_terms, return_inverse=True)
    rows = rows.reshape(topics, words)
    all_points = vectors[distinct].astype(np.float64)
    costs = np.zeros((topics, topics))
    for first in range(topics):
        progress("Comparing topics", first, topics)
        gaps = cdist(points[first], all_points)
        for second in range(first + 1, topics):
            # `ot.emd2` wraps this call in checks that take several times as long as the solving.
            between = np.ascontiguousarray(gaps[:, rows[second]])
            _, cost, _, _, status = emd_c(weights[first], weights[second], between, 1_000_000, 1)
            if status != _OPTIMAL:
                raise HotterError(f"POT found no optimal plan between the topics {first} and {second}.")
            costs[first, second] = costs[second, first] = cost
    progress("Comparing topics", topics, topics)
    return costs
