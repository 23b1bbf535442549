"""Reranking, searching and starting up, beside the peers."""

import sys
from statistics import median

import numpy as np

from benchmarks.corpora import index_folder, queries_of, reranker_of
from benchmarks.peers import Peers, cross_encoder
from benchmarks.timing import HOTTER, Row, in_turns, run_measured, seconds_of
from hotter_rerank.model.features import unpack_features
from hotter_rerank.pages import PageRef
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.explainers import first_available, propose
from hotter_rerank.ranking.flows import main_flows
from hotter_rerank.ranking.rankers import rank
from hotter_rerank.ranking.texts import TextScorer
from hotter_rerank.stores.protocol import EVERYTHING

CROSS_ENCODED = 3  # queries; each takes seconds


def measure(data):
    for name, kind in (("history", "section"), ("society", "objective")):
        yield from _on(data, name, kind)
    yield from _cold_starts(data)


def _on(data, name, kind):
    """Every contender gets the same 100 candidates, already fetched, and starts from the query's text."""
    reranker, peers = reranker_of(data, name), Peers(data, name)
    snapshot = reranker.live.current()
    features = dict(reranker.store.scan(snapshot.slot, EVERYTHING))
    pages = {PageRef(page.id): page for page in peers.pages}
    inputs = []
    for query in queries_of(data, name, kind)[::3][:90]:
        rows, scores = peers.bm25(query.text)
        inputs.append((query.text, rows, scores, [features[PageRef(peers.pages[row].id)] for row in rows]))

    def rerank(given):
        text, _, scores, packed = given
        evidence = Evidence(snapshot.query(text), unpack_features(snapshot.model, packed), scores)
        ranking = rank(evidence, "default", snapshot.blend)
        shown = ranking.order[:10].tolist()
        proposals = propose("contextual", evidence, shown, snapshot.representatives)
        return [first_available(own, pages) for own in proposals], main_flows(
            evidence, ranking.transport, shown
        )

    def raw(given):
        return TextScorer().rank(snapshot.query(given[0]), [peers.pages[row].text for row in given[1]])

    def hybrid(given):
        return np.argsort(-peers.hybrid_signals(*given[:3]).sum(axis=0))

    def hybrid_search(given):
        return hybrid((given[0], *peers.bm25(given[0])))

    contenders = [rerank, raw, lambda given: reranker.search(given[0]), hybrid, hybrid_search]
    ours, ours_raw, ours_search, hybrid_time, hybrid_search_time = in_turns(contenders, inputs)
    cross_encoder().predict(peers.pairs(inputs[0][0], inputs[0][1][:4]))
    crossed = median(
        seconds_of(cross_encoder().predict, peers.pairs(*given[:2])) for given in inputs[:CROSS_ENCODED]
    )
    label = f"{name}, {kind} query"
    yield Row("Rerank and explain 100 candidates", "Python", label, ours, "cross-encoder", crossed)
    yield Row("Rerank and explain 100 candidates", "Python", label, ours, "hybrid", hybrid_time)
    yield Row("Rerank 100 raw texts, nothing cached", "Python", label, ours_raw, "cross-encoder", crossed)
    yield Row(
        "Whole search, explained top 10", "Python", label, ours_search, "bm25s and hybrid", hybrid_search_time
    )


def _cold_starts(data):
    search = [
        *HOTTER,
        "search",
        "Explain the causes of the Cold War",
        "--index",
        index_folder(data, "history"),
    ]
    commands = search, [*HOTTER, "--help"], [sys.executable, "-c", "import torch"]
    searching, helping, torch = in_turns(
        [lambda _, command=command: run_measured(*command) for command in commands], range(7)
    )
    yield Row("Search from a cold process", "CLI", "history", searching, "`import torch`", torch)
    yield Row("`hotter --help`", "CLI", "", helping, "`import torch`", torch)
