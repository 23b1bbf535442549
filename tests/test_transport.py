import threading
import time

import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from hotter_rerank.errors import InputError
from hotter_rerank.transport import Mixes, nearest_pages, topic_distances, topic_flows
from hotter_rerank.transport.costs import topic_costs

COSTS = {
    "euclidean": lambda rng, k: cdist(*[rng.normal(size=(k, 3))] * 2),
    "squared": lambda rng, k: cdist(*[rng.normal(size=(k, 3))] * 2, "sqeuclidean"),
    "line with ties": lambda rng, k: cdist(*[rng.integers(0, 4, size=(k, 1))] * 2),
    "asymmetric": lambda rng, k: rng.random((k, k)) * (1 - np.eye(k)),
    "small integers": lambda rng, k: rng.integers(0, 3, size=(k, k)).astype(float),
    "negative": lambda rng, k: rng.normal(size=(k, k)),
    "constant": lambda rng, k: np.ones((k, k)),
}
WEIGHTS = {
    "smooth": lambda rng, shape: rng.random(shape),
    "skewed": lambda rng, shape: rng.random(shape) ** 30,
    "equal": lambda rng, shape: np.ones(shape),
    "small integers": lambda rng, shape: rng.integers(1, 4, size=shape).astype(float),
}


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    k = draw(st.integers(1, 40))
    mixes = WEIGHTS[draw(st.sampled_from(sorted(WEIGHTS)))](rng, (13, k))
    mixes *= rng.random(mixes.shape) < draw(st.sampled_from([0.1, 0.4, 1]))
    mixes[mixes.sum(axis=1) == 0, 0] = 1
    mixes /= mixes.sum(axis=1, keepdims=True)
    return mixes[0], mixes, COSTS[draw(st.sampled_from(sorted(COSTS)))](rng, k)


seeded = settings(max_examples=300, derandomize=True, deadline=None)


@seeded
@given(problems())
def test_distances_equal_those_of_pot(problem):
    query, pages, costs = problem
    lift = -min(costs.min(), 0)  # POT wants costs that are not negative
    expected = [ot.emd2(query, page, costs + lift) - lift for page in pages]
    assert topic_distances(query, pages, costs) == pytest.approx(expected, abs=1e-9, rel=0)


@seeded
@given(problems(), st.integers(1, 15))
def test_pruned_search_finds_what_sorting_finds(problem, top):
    distances = topic_distances(*problem)
    rows, found = nearest_pages(*problem, top)
    assert rows.tolist() == np.argsort(distances, kind="stable")[:top].tolist()
    assert found.tolist() == distances[rows].tolist()


@seeded
@given(problems())
def test_flows_move_the_query_onto_the_page_at_the_distance(problem):
    query, pages, costs = problem
    plan = np.zeros_like(costs)
    for source, target, mass in topic_flows(query, pages[1], costs):
        plan[source, target] += mass
    assert plan.sum(axis=1) == pytest.approx(query, abs=1e-9)
    assert plan.sum(axis=0) == pytest.approx(pages[1], abs=1e-9)
    assert (plan * costs).sum() == pytest.approx(topic_distances(query, pages, costs)[1], abs=1e-9)


def test_a_large_dense_problem_and_a_large_corpus():
    rng = np.random.default_rng(0)
    costs = COSTS["squared"](rng, 300)
    query, page = rng.dirichlet(np.ones(300), size=2)
    assert topic_distances(query, [page], costs) == pytest.approx([ot.emd2(query, page, costs)], abs=1e-9)
    pages = rng.dirichlet(np.full(30, 0.1), size=5000)
    costs = COSTS["euclidean"](rng, 30)
    rows, _ = nearest_pages(pages[0], Mixes.from_dense(pages), costs, 20)
    assert rows.tolist() == np.argsort(topic_distances(pages[0], pages, costs))[:20].tolist()


def test_shared_mass_moves_when_a_detour_is_cheaper():
    costs = [[0, 1, 10], [1, 0, 1], [10, 1, 0]]
    assert topic_distances([1, 1, 0], [[0, 1, 1]], costs) == pytest.approx([1.0])


def test_no_pages_give_no_distances():
    assert topic_distances([1.0], np.empty((0, 1)), [[0.0]]).shape == (0,)
    assert len(nearest_pages([1.0], np.empty((0, 1)), [[0.0]], 3)[0]) == 0


@pytest.mark.parametrize(
    ("query", "pages", "costs", "cause"),
    [
        ([np.nan, 1], [[1, 0]], np.ones((2, 2)), "query has a weight"),
        ([1, 0], [[2, -1]], np.ones((2, 2)), "pages has a weight"),
        ([1, 0], [[np.inf, 1]], np.ones((2, 2)), "pages has a weight"),
        ([0, 0], [[1, 0]], np.ones((2, 2)), "query has no weight"),
        ([1, 0], [[1, 0], [0, 0]], np.ones((2, 2)), "row 1"),
        ([1, 0], [[1, 0]], [[0, np.nan], [1, 0]], "costs has an entry"),
        ([1, 0], [[1, 0, 0]], np.ones((2, 2)), "3 topics"),
        ([1, 0], [1, 0], np.ones((2, 2)), "2 axes"),
        ([], [[]], np.ones((0, 0)), "square"),
    ],
)
def test_bad_arrays_are_errors(query, pages, costs, cause):
    with pytest.raises(InputError, match=cause):
        topic_distances(query, pages, costs)


def test_other_threads_run_while_it_solves():
    rng = np.random.default_rng(0)
    pages, costs = Mixes.from_dense(rng.random((300, 150))), rng.random((150, 150))
    topic_distances(np.ones(150), np.ones((1, 150)), costs)
    solver = threading.Thread(target=topic_distances, args=(np.ones(150), pages, costs))
    solver.start()
    turns = 0
    while solver.is_alive():
        time.sleep(0.001)
        turns += 1
    assert turns > 10


def test_topic_costs_on_a_line():
    vectors = np.array([[0.0], [1.0], [5.0]])
    terms, weights = np.array([[0, 1], [1, 2]]), np.array([[0.3, 0.1], [0.2, 0.2]])
    # 3/4 at 0 and 1/4 at 1 become 1/2 at 1 and 1/2 at 5: the means are 1/4 and 3.
    assert topic_costs(terms, weights, vectors) == pytest.approx(np.array([[0, 2.75], [2.75, 0]]))
