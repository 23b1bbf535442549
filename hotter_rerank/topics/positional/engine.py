"""EM over arbitrary features of a position (Potapenko, 2018)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from hotter_rerank.arrays import Floats, Ints, offsets_of
from hotter_rerank.errors import InputError
from hotter_rerank.progress import Progress, silent
from hotter_rerank.topics.positional.positions import WORD, Feature, Positions
from hotter_rerank.topics.positional.sweep import FLOOR, mean, sweep

_TERM_PRIOR = 0.01


@dataclass(frozen=True, slots=True)
class Window:
    """The `radius` positions on either side, as one more feature. It is never stored.

    With no `refits` it is the mean of their words (the local context of equation 3); each refit
    replaces it by the mean of their position vectors (equation 4).
    """

    radius: int = 5
    refits: int = 0

    def __post_init__(self) -> None:
        if self.radius < 0 or self.refits < 0:
            raise InputError("A window's radius and refits cannot be negative.")


NO_WINDOW = Window(0)


@dataclass(frozen=True, slots=True)
class Embeddings:
    """For each feature, p(topic | class) of shape (classes, k); and p(topic) of shape (k,)."""

    vectors: Mapping[str, Floats]
    prior: Floats
    # Mean log Z as each pass found it: the log-likelihood per position, less that of independent features.
    gains: list[float] = field(default_factory=list)

    @property
    def words(self) -> Floats:
        """p(topic | term), of shape (terms, k)."""
        return self.vectors[WORD]


def random_start(positions: Positions, topics: int, seed: int) -> Embeddings:
    """A random vector for every class of every feature."""
    if topics < 1 or seed < 0:
        raise InputError("Ask for at least one topic, and a seed that is not negative.")
    random = np.random.default_rng(seed)
    vectors = {}
    for name, size in _sizes(positions).items():
        draws = random.random((size, topics), dtype=np.float32) + FLOOR
        vectors[name] = draws / draws.sum(axis=1, keepdims=True)
    return Embeddings(vectors, np.full(topics, 1 / topics, dtype=np.float32))


def fit(
    positions: Positions,
    start: Embeddings,
    passes: int,
    *,
    window: Window = NO_WINDOW,
    smoothing: Mapping[str, float] | None = None,
    share: float = 1.0,
    seed: int = 0,
    progress: Progress = silent,
) -> Embeddings:
    """Run `passes` rounds of EM, on one thread and without the GIL.

    A feature that `start` lacks begins at the prior, and vectors of features that `positions` lacks
    are handed on unchanged. `smoothing` adds, by feature, that many average positions to each class.
    With a `share` below one, each pass sees a new random sample of the positions, whose noise shakes
    EM out of poor optima. Without a window, smoothing or sampling, the likelihood cannot fall.
    """
    smoothing = smoothing or {}
    if passes < 1 or not 0 < share <= 1 or not all(amount >= 0 for amount in smoothing.values()):
        raise InputError("Ask for at least one pass, a share in (0, 1] and smoothing that is not negative.")
    samples = _samples(positions.weights, share, seed)
    table, spans, rows = _stacked(positions, start)
    sums, prior, gains = np.empty_like(table), start.prior, list(start.gains)
    for done in range(passes):
        progress("Learning topics", done, passes)
        sums.fill(0)
        gains.append(_sweep(rows, next(samples), positions.bounds, table, prior, window, rows, sums))
        mass = sums[spans[positions.features[0].name]].sum(axis=0)
        prior = np.maximum(mass / mass.sum(), FLOOR)
        for name, span in spans.items():
            mean(sums[span], prior, float(smoothing.get(name, 0)), table[span])
    progress("Learning topics", passes, passes)
    return Embeddings({**start.vectors, **{name: table[span] for name, span in spans.items()}}, prior, gains)


def average(
    positions: Positions, embeddings: Embeddings, feature: Feature, window: Window = NO_WINDOW
) -> Floats:
    """Embed any `feature` as the mean of its positions, shape (classes, k). It does not act on them."""
    positions.check(feature)
    table, _, rows = _stacked(positions, embeddings)
    sums = np.zeros((feature.size, table.shape[1]), dtype=np.float32)
    targets = feature.classes.astype(np.int32).reshape(-1, 1)
    _sweep(rows, positions.weights, positions.bounds, table, embeddings.prior, window, targets, sums)
    mean(sums, embeddings.prior.astype(np.float32), 0.0, sums)
    return sums


def topic_terms(word_vectors: Floats, counts: Ints) -> Floats:
    """Bayes' rule, from p(topic | term) and the terms' counts to p(term | topic), shape (k, terms).

    As with LDA, a term that training saw is possible in every topic, and any other term in none.
    """
    joint = word_vectors.T * counts.astype(np.float64) + _TERM_PRIOR * (counts > 0)
    return np.ascontiguousarray(joint / joint.sum(axis=1, keepdims=True), dtype=np.float32)


def _samples(weights: Floats, share: float, seed: int) -> Iterator[Floats]:
    random = np.random.default_rng(seed)
    while True:
        sample = weights if share == 1 else weights * (random.random(len(weights), dtype=np.float32) < share)
        yield sample if sample.any() else weights


def _sizes(positions: Positions) -> dict[str, int]:
    return {feature.name: feature.size for feature in positions.features}


def _stacked(positions: Positions, embeddings: Embeddings) -> tuple[Floats, dict[str, slice], Ints]:
    """All vectors in one table, each feature's part of it, and each position's rows."""
    sizes, topics = _sizes(positions), len(embeddings.prior)
    offsets = offsets_of(list(sizes.values())).tolist()
    spans = {name: slice(*span) for name, span in zip(sizes, pairwise(offsets), strict=True)}
    table = np.empty((offsets[-1], topics), dtype=np.float32)
    for name, size in sizes.items():
        if name in embeddings.vectors and embeddings.vectors[name].shape != (size, topics):
            raise InputError(f"The vectors of the feature {name!r} must have the shape {(size, topics)}.")
        table[spans[name]] = embeddings.vectors.get(name, embeddings.prior)
    rows = [each.classes.astype(np.int32) + spans[each.name].start for each in positions.features]
    return table, spans, np.stack(rows, axis=1)


def _sweep(
    rows: Ints,
    weights: Floats,
    bounds: Ints,
    table: Floats,
    prior: Floats,
    window: Window,
    targets: Ints,
    sums: Floats,
) -> float:
    weights, prior = np.asarray(weights, np.float32), np.asarray(prior, np.float32)
    total = sweep(rows, weights, bounds, table, prior, window.radius, window.refits, targets, sums)
    return total / float(weights.sum(dtype=np.float64))
