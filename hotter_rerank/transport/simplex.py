"""The transportation simplex, built for many small dense problems.

Nodes 0 to n - 1 are sources and n to n + m - 1 are sinks. A basis is a spanning tree, kept as each
node's parent together with the flow and cost of that edge. `order` lists parents before children.
Indices are unsigned, which spares numba a test for negative ones at every access.
"""

from typing import Any, NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled, inlined

index = np.uint64
signed: Any = np.int64  # numba's `int()` keeps a number unsigned
_TOLERANCE = 1e-12  # relative to the largest cost; also bounds the error of the result


class Problem(NamedTuple):
    """The working arrays, allocated once per batch."""

    costs: Floats  # row-major, n by m
    mass: Floats  # supplies, then demands; solving uses them up
    topic: Ints  # what each node stands for
    parent: Ints
    flow: Floats
    edge_cost: Floats
    potential: Floats
    order: Ints
    spare: Ints
    mark: Ints
    best: Floats


@compiled
def allocate(sources: int, sinks: int) -> Problem:
    """Room for problems up to this size."""
    nodes = sources + sinks + 1
    reals, whole = np.zeros((5, nodes)), np.zeros((5, nodes), dtype=np.uint32)
    return Problem(
        np.empty(sources * sinks), reals[0], whole[0], whole[1], reals[1], reals[2], reals[3],
        whole[2], whole[3], whole[4], reals[4],
    )  # fmt: skip


@inlined
def solve(problem: Problem, n: int, m: int) -> float:
    """The least cost of the loaded problem. Its tree then holds the plan, and `potential` the duals."""
    tolerance = _TOLERANCE * _centre(problem, n, m)
    _start_greedily(problem, n, m)
    nodes = n + m
    row = 0
    for pivot in range(1000 * nodes * nodes):
        total = _set_potentials(problem, nodes)
        if pivot < 20 * nodes:
            row, column = _steepest_cell(problem, n, m, row, tolerance)
        else:  # Bland's rule is slow, but cannot cycle
            row, column = _first_cell(problem, n, m, tolerance)
        if column < 0:
            return total
        _pivot(problem, n, m, row, column)
    raise ArithmeticError("The transport solver did not converge.")


@inlined
def _centre(problem: Problem, n: int, m: int) -> float:
    """Guess the potentials from mean costs, which guides the greedy start. Returns the largest cost."""
    costs, potential, mass = problem.costs, problem.potential, problem.mass
    largest, moved = 0.0, 0.0
    for j in range(m):
        potential[index(n + j)] = 0
        moved += mass[index(n + j)]
    for i in range(n):
        mean, share = 0.0, mass[index(i)] / moved
        for j in range(m):
            cost = costs[index(i * m + j)]
            mean += cost * mass[index(n + j)]
            potential[index(n + j)] += cost * share
            largest = max(largest, abs(cost))
        potential[index(i)] = mean / moved
    return largest


@inlined
def _start_greedily(problem: Problem, n: int, m: int) -> None:
    """Fill the cheapest open cell until none is left. Each step closes one node, a leaf of the rest."""
    costs, mass, potential, best = problem.costs, problem.mass, problem.potential, problem.best
    choice = problem.spare
    for i in range(n):
        _choose_column(problem, n, m, i)
    open_rows, open_columns = n, m
    for place in range(n + m - 1, 0, -1):
        row, lowest = 0, np.inf
        for i in range(n):
            row = i if best[index(i)] < lowest else row
            lowest = min(lowest, best[index(i)])
        column = signed(choice[index(row)])
        sink = n + column
        closes_row = open_columns == 1 or (open_rows > 1 and mass[index(row)] <= mass[index(sink)])
        closed, other = (row, sink) if closes_row else (sink, row)
        amount = max(mass[index(closed)], 0.0)
        mass[index(other)] -= amount
        problem.parent[index(closed)] = other
        problem.flow[index(closed)] = amount
        problem.edge_cost[index(closed)] = costs[index(row * m + column)]
        problem.order[index(place)] = closed
        problem.order[0] = other
        if closes_row:
            open_rows -= 1
            best[index(row)] = np.inf
        else:
            open_columns -= 1
            potential[index(sink)] = -np.inf
            for i in range(n):
                if choice[index(i)] == column and best[index(i)] < np.inf:
                    _choose_column(problem, n, m, i)
    root = problem.order[0]
    problem.parent[root] = root
    problem.potential[root] = 0


@inlined
def _choose_column(problem: Problem, n: int, m: int, row: int) -> None:
    column, lowest = _cheapest_in_row(problem, n, m, row)
    problem.spare[index(row)] = column
    problem.best[index(row)] = lowest


@inlined
def _cheapest_in_row(problem: Problem, n: int, m: int, row: int) -> tuple[int, float]:
    """The column of the row's lowest reduced cost, and that cost."""
    column, lowest = 0, np.inf
    for j in range(m):
        reduced = problem.costs[index(row * m + j)] - problem.potential[index(n + j)]
        column = j if reduced < lowest else column
        lowest = reduced if reduced < lowest else lowest
    return column, lowest - problem.potential[index(row)]


@inlined
def _set_potentials(problem: Problem, nodes: int) -> float:
    """Make each tree edge's reduced cost zero. Returns the cost of the plan."""
    total = 0.0
    for place in range(1, nodes):
        node = problem.order[index(place)]
        problem.potential[node] = problem.edge_cost[node] - problem.potential[problem.parent[node]]
        total += problem.edge_cost[node] * problem.flow[node]
    return total


@inlined
def _steepest_cell(problem: Problem, n: int, m: int, row: int, tolerance: float) -> tuple[int, int]:
    """The best improving cell among the next few rows that have one; column -1 if there is none."""
    best_row, best_column, lowest = 0, -1, -tolerance
    for scanned in range(n):
        row = row + 1 if row + 1 < n else 0
        column, reduced = _cheapest_in_row(problem, n, m, row)
        if reduced < lowest:
            best_row, best_column, lowest = row, column, reduced
        if scanned >= 5 and best_column >= 0:
            break
    return best_row, best_column


@inlined
def _first_cell(problem: Problem, n: int, m: int, tolerance: float) -> tuple[int, int]:
    for i in range(n):
        for j in range(m):
            if problem.costs[i * m + j] - problem.potential[i] - problem.potential[n + j] < -tolerance:
                return i, j
    return 0, -1


@inlined
def _pivot(problem: Problem, n: int, m: int, row: int, column: int) -> None:
    """Send flow through the cell, around its cycle, until an edge runs dry; swap that edge for it."""
    parent, flow, mark = problem.parent, problem.flow, problem.mark
    source, sink = row, n + column
    apex = _common_ancestor(problem, n + m, source, sink)
    # Going up from either end, the edges above nodes of that end's own kind lose flow.
    leaving, inside, amount, first_cell = source, source, np.inf, n * m
    for end in (source, sink):
        node = end
        while node != apex:
            above = signed(parent[index(node)])
            if flow[index(node)] <= amount:
                cell = min(node, above) * m + max(node, above) - n
                if flow[index(node)] < amount or cell < first_cell:
                    leaving, inside, amount, first_cell = node, end, flow[index(node)], cell
            node = apex if above == apex else signed(parent[index(above)])
    for end in (source, sink):
        node, change = end, -amount
        while node != apex:
            flow[index(node)] += change
            node, change = signed(parent[index(node)]), -change

    # The part below the leaving edge is hung from the new cell, so the path to it turns around.
    kept, moved = _split_order(problem, n + m, leaving)
    node, above, cost = inside, source + sink - inside, problem.costs[index(row * m + column)]
    while above != leaving:
        at = index(node)
        problem.order[index(kept)] = node
        kept += 1
        mark[at] = 0
        flow[at], amount = amount, flow[at]
        problem.edge_cost[at], cost = cost, problem.edge_cost[at]
        former = signed(parent[at])
        parent[at] = above
        above, node = node, former
    for place in range(moved):
        below = problem.spare[index(place)]
        problem.order[index(kept)] = below
        kept += signed(mark[below])


@inlined
def _common_ancestor(problem: Problem, nodes: int, first: int, second: int) -> int:
    mark, parent = problem.mark, problem.parent
    for node in range(nodes):
        mark[index(node)] = 0
    while not mark[index(first)]:
        mark[index(first)] = 1
        first = signed(parent[index(first)])
    while not mark[index(second)]:
        second = signed(parent[index(second)])
    return second


@inlined
def _split_order(problem: Problem, nodes: int, top: int) -> tuple[int, int]:
    """Mark the subtree of `top` and move it from `order` to `spare`. Returns both new lengths."""
    mark, order = problem.mark, problem.order
    mark[order[0]] = 0
    kept, moved = 1, 0
    for place in range(1, nodes):
        node = order[index(place)]
        within = signed(mark[problem.parent[node]]) | signed(node == top)
        mark[node] = within
        order[index(kept)] = node
        problem.spare[index(moved)] = node
        kept += 1 - within
        moved += within
    return kept, moved
