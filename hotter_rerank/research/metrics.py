"""Measures of one ranking, as trec_eval defines them, and the uncertainty of a difference."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats

MEASURES = ("nDCG@10", "P@20", "MRR", "R@100")
DEPTH = 100  # no measure looks further
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


class Interval(NamedTuple):
    """A mean with its 95% confidence interval."""

    mean: float
    low: float
    high: float


def ndcg(ranked: Floats, judged: Collection[float]) -> float:
    """nDCG@10 from the grades of the ranked pages and those of all the query's relevant pages."""
    gains, best = ranked[:10], sorted(judged, reverse=True)[:10]
    return float(gains @ _DISCOUNTS[: len(gains)] / (best @ _DISCOUNTS[: len(best)]))


def measures(ranked: Floats, judged: Collection[float]) -> list[float]:
    """Each of `MEASURES`."""
    places = np.flatnonzero(ranked[:DEPTH] > 0)
    reciprocal = 1 / (int(places[0]) + 1) if len(places) else 0.0
    return [ndcg(ranked, judged), int((places < 20).sum()) / 20, reciprocal, len(places) / len(judged)]


def paired_interval(differences: Floats) -> Interval:
    """Student's interval for the mean of per-query differences. One query leaves it wide open."""
    from scipy.special import stdtrit

    mean, count = float(differences.mean()), len(differences)
    if count < 2:
        return Interval(mean, -1.0, 1.0)
    margin = float(stdtrit(count - 1, 0.975) * differences.std(ddof=1) / count**0.5)
    return Interval(mean, mean - margin, mean + margin)
