"""Which of a topic's top words set it apart, and how well they go together."""

import numpy as np

from hotter_rerank.arrays import Floats, Ints


def tf_itf(keywords: Ints, probabilities: Floats) -> Floats:
    """Term frequency times inverse topic frequency (HOTTER, section 5.1); all shapes are (k, n).

    That is p(term | topic) * log(k / the number of topics that have the term among their keywords).
    """
    scores: Floats = probabilities * np.log(len(keywords) / np.bincount(keywords.ravel())[keywords])
    return scores


def coherence(together: Ints, pages: int) -> float | None:
    """The mean normalised pointwise mutual information of all pairs of words, from -1 to 1.

    `together[i, j]` counts the pages with both words. None if fewer than two of the words occur.
    """
    alone = together.diagonal() / max(pages, 1)
    first, second = np.nonzero(np.triu(np.outer(alone, alone), 1))
    if not len(first):
        return None
    joint = together[first, second] / pages
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
    return float(np.select([joint == 0, joint == 1], [-1, 1], npmi).mean())
