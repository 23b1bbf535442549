"""Compiled loops that solve one query against many pages. Callers have checked the arrays."""

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled, inlined
from hotter_rerank.transport.mixes import Mixes
from hotter_rerank.transport.simplex import Problem, allocate, index, solve

_KEPT_BOUNDS = 24


@compiled
def may_cancel(query: Floats, costs: Floats) -> bool:
    """Whether mass that the query shares with a page can stay where it is.

    It can if staying is free and no detour through one of the query's topics beats the direct way.
    """
    support = np.flatnonzero(query)
    slack = 1e-13 * np.abs(costs[support[0]]).max()
    for via in support:
        if costs[via, via] != 0:
            return False
        for start in support:
            shortcuts, first_leg = 0, costs[start, via] + slack
            for end in range(len(query)):
                shortcuts += first_leg + costs[via, end] < costs[start, end]
            if shortcuts:
                return False
    return True


@compiled
def _distance(
    problem: Problem, rest: Floats, query: Floats, support: Ints, pages: Mixes, page: int, costs: Floats,
    cancel: bool,
) -> tuple[float, int, int]:  # fmt: skip
    """Load and solve one pair. Returns the distance and the numbers of sources and sinks."""
    first, last = pages.offsets[page], pages.offsets[page + 1]
    total = 0.0
    for entry in range(first, last):
        total += pages.weights[index(entry)]
    for entry in range(first, last):
        rest[pages.topics[index(entry)]] = pages.weights[index(entry)] / total
    n = 0
    for topic in support:
        problem.topic[index(n)] = topic
        problem.mass[index(n)] = query[index(topic)] - (rest[index(topic)] if cancel else 0.0)
        n += problem.mass[index(n)] > 0
    nodes = n
    for entry in range(first, last):
        topic = pages.topics[index(entry)]
        problem.topic[index(nodes)] = topic
        problem.mass[index(nodes)] = rest[topic] - (query[topic] if cancel else 0.0)
        nodes += problem.mass[index(nodes)] > 0
        rest[topic] = 0
    m = nodes - n
    if n == 0 or m == 0:
        return 0.0, 0, 0
    for i in range(n):
        source = problem.topic[index(i)]
        for j in range(m):
            problem.costs[index(i * m + j)] = costs[source, problem.topic[index(n + j)]]
    return solve(problem, n, m), n, m


@compiled
def all_distances(query: Floats, pages: Mixes, costs: Floats, cancel: bool) -> Floats:
    """The distance to each page. A page without topics is infinitely far away."""
    support, rest = np.flatnonzero(query), np.zeros(len(query))
    problem = allocate(len(support), len(query))
    distances = np.full(len(pages.offsets) - 1, np.inf)
    for page in range(len(distances)):
        if pages.offsets[page] < pages.offsets[page + 1]:
            distances[page] = _distance(problem, rest, query, support, pages, page, costs, cancel)[0]
    return distances


@compiled
def plan(query: Floats, pages: Mixes, page: int, costs: Floats, cancel: bool) -> tuple[Ints, Ints, Floats]:
    """The cheapest plan to one page as source topics, target topics and masses, heaviest first."""
    support, rest = np.flatnonzero(query), np.zeros(len(query))
    problem = allocate(len(support), len(query))
    _, n, m = _distance(problem, rest, query, support, pages, page, costs, cancel)
    first, last = pages.offsets[page], pages.offsets[page + 1]
    size = n + m + last - first
    sources, targets, masses = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size)
    for place in range(1, n + m):
        node = problem.order[place]
        sources[place] = problem.topic[min(node, problem.parent[node])]
        targets[place] = problem.topic[max(node, problem.parent[node])]
        masses[place] = problem.flow[node]
    total = pages.weights[first:last].astype(np.float64).sum()
    for entry in range(first, last if cancel else first):
        place, topic = n + m + entry - first, pages.topics[entry]
        sources[place] = targets[place] = topic
        masses[place] = min(query[topic], pages.weights[entry] / total)
    heaviest = _lowest(-masses, int(np.count_nonzero(masses > 1e-14)))
    return sources[heaviest], targets[heaviest], masses[heaviest]


@compiled
def nearest(
    query: Floats, pages: Mixes, among: Ints, costs: Floats, cancel: bool, top: int
) -> tuple[Ints, Floats]:
    """The `top` nearest of the pages `among`, exactly, nearest first; ties go to the lower number.

    Feasible duals price every topic, and a page's mean price is a lower bound on its distance. The
    duals of each solved page are tight for similar pages, so most pages are never solved.
    """
    support, rest = np.flatnonzero(query), np.zeros(len(query))
    problem = allocate(len(support), len(query))
    prices, known = np.empty((_KEPT_BOUNDS, len(query))), 1
    _set_prices(prices[0], query, support, costs, problem, 0, 0)
    bounds = np.empty(len(among))
    for place in range(len(among)):
        bounds[place] = _mean_price(prices, 0, pages, among[place])
    found, distances = np.full(top, -1, dtype=np.int64), np.full(top, np.inf)
    # Sorting all bounds would cost more than it saves; a good start makes the cut-off tight enough.
    start = _lowest(bounds, min(8 * top, 400))
    for step in range(len(start) + len(among)):
        place = start[step] if step < len(start) else step - len(start)
        page, cutoff = among[place], distances[-1] + 1e-9 * (1 + abs(distances[-1]))
        bound, bounds[place] = bounds[place], np.nan  # NaN: already seen
        tried = 1
        while bound <= cutoff and tried < min(known, _KEPT_BOUNDS):
            bound = _mean_price(prices, tried, pages, page)
            tried += 1
        if bound <= cutoff:
            distance, n, m = _distance(problem, rest, query, support, pages, page, costs, cancel)
            _insert(found, distances, page, distance)
            _set_prices(prices[1 + (known - 1) % (_KEPT_BOUNDS - 1)], query, support, costs, problem, n, m)
            known += 1
    return found[found >= 0], distances[found >= 0]


@compiled
def _set_prices(
    prices: Floats, query: Floats, support: Ints, costs: Floats, problem: Problem, n: int, m: int
) -> None:
    """Extend the potentials of the problem's sinks to feasible duals over all topics."""
    prices[:] = np.inf
    constant = 0.0
    for source in support:
        potential = np.inf if m else 0.0
        for sink in range(n, n + m):
            potential = min(potential, costs[source, problem.topic[sink]] - problem.potential[sink])
        constant += query[source] * potential
        row = costs[source]
        for topic in range(len(prices)):
            price = row[topic] - potential
            prices[topic] = price if price < prices[topic] else prices[topic]
    prices += constant


@inlined
def _mean_price(prices: Floats, row: int, pages: Mixes, page: int) -> float:
    price, total = 0.0, 0.0
    for entry in range(pages.offsets[page], pages.offsets[page + 1]):
        price += pages.weights[index(entry)] * prices[index(row), pages.topics[index(entry)]]
        total += pages.weights[index(entry)]
    return price / total if total else np.nan


@compiled
def _lowest(values: Floats, count: int) -> Ints:
    places, lowest = np.full(min(count, len(values)), -1, np.int64), np.full(min(count, len(values)), np.inf)
    for place in range(len(values)):
        _insert(places, lowest, place, values[place])
    return places[places >= 0]


@inlined
def _insert(found: Ints, distances: Floats, page: int, distance: float) -> None:
    place = len(found)
    while place and (distance, page) < (distances[place - 1], found[place - 1]):
        if place < len(found):
            found[place], distances[place] = found[place - 1], distances[place - 1]
        place -= 1
    if place < len(found):
        found[place], distances[place] = page, distance
