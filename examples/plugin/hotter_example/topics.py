"""A topic model: non-negative matrix factorisation."""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.progress import Progress


def train_nmf(documents: Sequence[Ints], terms: int, topics: int, seed: int, progress: Progress) -> Floats:
    """Learn p(term | topic), of shape (topics, terms)."""
    progress("Factorising", 0, None)
    vectorizer = TfidfVectorizer(analyzer=np.ndarray.tolist, lowercase=False, vocabulary=range(terms))
    weights = vectorizer.fit_transform(documents)
    factors: Floats = NMF(topics, random_state=seed, max_iter=1000).fit(weights).components_ + 1e-9
    factors /= factors.sum(axis=1, keepdims=True)
    return factors
