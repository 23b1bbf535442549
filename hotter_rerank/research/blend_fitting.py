"""Fit a blend's weights to judged queries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from hotter_rerank.arrays import Floats, offsets_of
from hotter_rerank.ranking.blend import Blend
from hotter_rerank.ranking.evidence import TRAITS
from hotter_rerank.research.metrics import ndcg


class Example(NamedTuple):
    """One query's candidates, reduced to what fitting needs."""

    signals: Floats  # (signals, candidates)
    traits: Floats
    grades: Floats  # (candidates,)
    judged: list[int]  # the grades of all the query's relevant pages
    weight: float = 1.0

    def quality(self, weights: Floats) -> float:
        """Its nDCG@10 under `weights`, of shape (signals, traits)."""
        scores = weights @ self.traits @ self.signals
        return ndcg(self.grades[np.argsort(-scores, kind="stable")], self.judged)


def fit_weights(examples: Sequence[Example], start: Floats, pull: float, *, positive: bool = False) -> Floats:
    """The weights under which a softmax over each query's scores best predicts its relevant pages.

    They are drawn towards `start` with the force `pull`, against a loss that sums the examples' weights.
    """
    useful = [example for example in examples if example.grades.any()]
    if not useful:
        return start
    sizes = [len(example.grades) for example in useful]
    starts = offsets_of(sizes)[:-1]
    signals = np.concatenate([example.signals for example in useful], axis=1)
    traits, worth = np.array([one.traits for one in useful]), np.array([one.weight for one in useful])
    wanted = np.array([one.signals @ one.grades / one.grades.sum() for one in useful]).T

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        per_query = weights @ traits.T
        scores = np.einsum("ij,ij->j", np.repeat(per_query, sizes, axis=1), signals)
        tops = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(tops, sizes))
        totals = np.add.reduceat(odds, starts)
        value = worth @ (tops + np.log(totals) - (per_query * wanted).sum(axis=0))
        slope = (np.add.reduceat(signals * odds, starts, axis=1) / totals - wanted) * worth @ traits
        offset = weights - start
        return value + pull * (offset**2).sum(), (slope + 2 * pull * offset).ravel()

    bounds = [(0, None)] * start.size if positive else None
    fitted: Floats = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-8).x
    return fitted.reshape(start.shape)


def blend_of(signals: Sequence[str], weights: Floats) -> Blend:
    """Fitted weights as a blend."""
    rows = zip(signals, weights.round(4).tolist(), strict=True)
    return Blend({name: dict(zip(TRAITS, row, strict=False)) for name, row in rows})
