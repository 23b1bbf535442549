"""Tune an index's blend to a user's judgments, but only if that helps on queries held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hotter_rerank.errors import InputError
from hotter_rerank.progress import Progress, silent
from hotter_rerank.ranking.blend import Weights, shipped_blend, standard_signals
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.reranker import Reranker
from hotter_rerank.research.blend_fitting import Example, blend_of, fit_weights
from hotter_rerank.research.evaluation import JudgedQuery, Judgments, judged_queries
from hotter_rerank.research.metrics import Interval, paired_interval
from hotter_rerank.sources import Unit
from hotter_rerank.stores.catalogue import Catalogue, change_catalogue

MIN_QUERIES = 5
_FOLDS = 5
_PULL = 1.0  # towards the shipped weights; it matters while judgments are few


@dataclass(frozen=True)
class Tuning:
    """nDCG@10 of the index's blend and, by cross-validation, of the tuned one."""

    queries: int
    before: float
    after: float
    gain: Interval
    kept: bool  # the whole interval is above zero
    weights: Weights  # fitted to all queries


def example_of(evidence: Evidence, ids: Sequence[str], query: JudgedQuery, signals: Sequence[str]) -> Example:
    """The candidates `ids` of a judged query."""
    grades, judged = query.grades(ids), list(query.relevant.values())
    return Example(standard_signals(evidence, signals), evidence.traits(), grades, judged)


def tune(
    reranker: Reranker,
    queries: Sequence[Unit],
    judgments: Judgments,
    extra_signals: Sequence[str] = (),
    progress: Progress = silent,
) -> Tuning:
    """Fit, cross-validate, and store the blend if it wins. `extra_signals` names plugins to add."""
    present, judged = reranker.live.refresh().blend, judged_queries(queries, judgments)
    signals = list(dict.fromkeys([*shipped_blend().weights, *present.weights, *extra_signals]))
    examples = []
    for done, query in enumerate(judged):
        progress("Scoring candidates", done, len(judged))
        found = reranker.candidates(query.text)
        if found.refs and found.evidence.query.is_known:  # the others do not depend on the blend
            examples.append(example_of(found.evidence, [ref.id for ref in found.refs], query, signals))
    if (useful := sum(bool(example.grades.any()) for example in examples)) < MIN_QUERIES:
        raise InputError(f"Tuning needs {MIN_QUERIES} queries with a relevant candidate; there are {useful}.")

    start = shipped_blend().matrix(signals)
    folds = np.random.default_rng(0).permutation(len(examples)) % _FOLDS
    after = np.zeros(len(examples))
    for fold in range(_FOLDS):
        progress("Cross-validating", fold, _FOLDS)
        weights = fit_weights([examples[row] for row in np.flatnonzero(folds != fold)], start, _PULL)
        after[folds == fold] = [examples[row].quality(weights) for row in np.flatnonzero(folds == fold)]
    before = np.array([example.quality(present.matrix(signals)) for example in examples])
    gain, tuned = paired_interval(after - before), blend_of(signals, fit_weights(examples, start, _PULL))
    if gain.low > 0:
        set_blend(reranker, tuned.weights)
    return Tuning(len(examples), float(before.mean()), float(after.mean()), gain, gain.low > 0, tuned.weights)


def set_blend(reranker: Reranker, weights: Weights | None) -> None:
    """Store a blend for every reader of the index; None returns to the shipped one."""

    def change(catalogue: Catalogue) -> None:
        catalogue.blend = weights

    change_catalogue(reranker.store, change)
    reranker.live.refresh()
