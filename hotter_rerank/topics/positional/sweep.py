"""One compiled pass of EM: intersect at each position, then average over each feature.

Equation numbers are those of Potapenko (2018). Every feature's vectors are rows of one float32 table.
"""

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled, inlined

_BLOCK = 256  # positions whose windows are fitted together
FLOOR = np.float32(1e-10)  # keeps products clear of zero and of slow denormal numbers


@compiled
def sweep(
    rows: Ints,
    weights: Floats,
    bounds: Ints,
    table: Floats,
    prior: Floats,
    radius: int,
    refits: int,
    targets: Ints,
    sums: Floats,
) -> float:
    """Add each position's vector to its `targets` rows of `sums`; return the weighted sum of log Z.

    Position i intersects `table[rows[i]]`, word first, and its window if `radius` is not zero.
    Windows stop at `bounds`.
    """
    tau = (1 / prior).astype(np.float32)
    # Each refit looks one radius further, so with this margin the blocks do not change the result.
    margin = radius * (refits + 1)
    longest = np.diff(bounds).max() if radius else 1
    nearby = np.empty((min(_BLOCK + 2 * margin, longest), len(prior)), dtype=np.float32)
    windows = np.empty_like(nearby)
    running = np.empty(len(prior), dtype=np.float64)
    psi = np.empty(len(prior), dtype=np.float32)
    total = 0.0
    for run in range(len(bounds) - 1):
        for start in range(bounds[run], bounds[run + 1], _BLOCK):
            stop = min(start + _BLOCK, bounds[run + 1])
            low, high = max(start - margin, bounds[run]), min(stop + margin, bounds[run + 1])
            if radius:
                _fit_windows(rows[low:high], table, tau, radius, refits, nearby, running, windows)
            block, around = slice(start, stop), windows[start - low :] if radius else windows[:0]
            total += _visit(rows[block], weights[block], table, tau, around, psi, targets[block], sums)
    return total


@compiled
def mean(sums: Floats, prior: Floats, smoothing: float, table: Floats) -> None:
    """Equation 2: write the averages to `table`, after adding `smoothing` positions of the prior."""
    pseudo = np.float32(smoothing + FLOOR)  # so a class without positions gets the prior
    for row in range(len(sums)):
        scale = np.float32(1) / (_partition(sums[row]) + pseudo)
        for topic in range(len(prior)):
            table[row, topic] = max((sums[row, topic] + pseudo * prior[topic]) * scale, FLOOR)


@inlined
def _visit(
    rows: Ints,
    weights: Floats,
    table: Floats,
    tau: Floats,
    windows: Floats,
    psi: Floats,
    targets: Ints,
    sums: Floats,
) -> float:
    """The E-step of one block, whose results go straight into the M-step's sums."""
    total = 0.0
    for position in range(len(rows)):
        if weights[position] == 0:
            continue
        _intersect(rows[position], table, tau, psi)
        if len(windows):
            _mult(psi, windows[position], tau)
        partition = _partition(psi)
        total += weights[position] * np.log(partition)
        share = weights[position] / partition
        for feature in range(targets.shape[1]):
            target = sums[targets[position, feature]]
            for topic in range(len(psi)):
                target[topic] += share * psi[topic]
    return total


@inlined
def _mult(psi: Floats, vector: Floats, tau: Floats) -> None:
    """Equation 1, without dividing by Z."""
    for topic in range(len(psi)):
        psi[topic] *= vector[topic] * tau[topic]


@inlined
def _intersect(rows: Ints, table: Floats, tau: Floats, psi: Floats) -> None:
    """Equations 1 and 5: `mult` over any number of features."""
    word = table[rows[0]]
    for topic in range(len(psi)):
        psi[topic] = word[topic]
    for feature in range(1, len(rows)):
        _mult(psi, table[rows[feature]], tau)


@inlined
def _partition(psi: Floats) -> np.float32:
    total = np.float32(1e-30)
    for topic in range(len(psi)):
        total += psi[topic]
    return total


@compiled
def _fit_windows(
    rows: Ints,
    table: Floats,
    tau: Floats,
    radius: int,
    refits: int,
    nearby: Floats,
    running: Floats,
    windows: Floats,
) -> None:
    """Average the neighbours' words (equation 3), then their positions, `refits` times (equation 4)."""
    for refit in range(refits + 1):
        for position in range(len(rows)):
            psi = nearby[position]
            _intersect(rows[position] if refit else rows[position, :1], table, tau, psi)
            if refit:
                _mult(psi, windows[position], tau)
                scale = np.float32(1) / _partition(psi)
                for topic in range(len(psi)):
                    psi[topic] *= scale
        _slide(nearby[: len(rows)], tau, radius, running, windows)


@inlined
def _slide(vectors: Floats, tau: Floats, radius: int, running: Floats, windows: Floats) -> None:
    """A moving average that leaves out its centre, which would otherwise confirm itself."""
    count, topics = vectors.shape
    for topic in range(topics):
        running[topic] = 0
    for centre in range(-min(radius, count), count):
        entering = centre + min(radius, count)
        if entering < count:
            for topic in range(topics):
                running[topic] += vectors[entering, topic]
        if centre > radius:
            for topic in range(topics):
                running[topic] -= vectors[centre - radius - 1, topic]
        if centre >= 0 and count > 1:
            scale = 1 / (min(entering, count - 1) - max(centre - radius, 0))
            for topic in range(topics):
                windows[centre, topic] = max(
                    np.float32((running[topic] - vectors[centre, topic]) * scale), FLOOR
                )
    if count == 1:  # no neighbours: the prior leaves the position as it is
        for topic in range(topics):
            windows[0, topic] = 1 / tau[topic]
