"""Fit the shipped weights with the code of `hotter tune`, on history, cisi and xquad-de only."""

import json
from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np

from benchmarks.corpora import pages_of, parser_for, queries_of, reranker_of, tasks_of
from hotter_rerank.model.features import NO_PAGE, unpack_features
from hotter_rerank.pages import PageRef
from hotter_rerank.ranking.blend import signal_values
from hotter_rerank.ranking.evidence import TRAITS, Evidence
from hotter_rerank.ranking.texts import TextScorer
from hotter_rerank.research.blend_fitting import Example, blend_of, fit_weights
from hotter_rerank.research.tuning import example_of

TRAINING_TASKS = [(name, kind) for name in ("history", "cisi", "xquad-de") for kind in tasks_of(name)]
SIGNALS = (
    "hotter",
    "hotter_similar",
    "bm25",
    "terms",
    "all_words",
    "phrase",
    "embedding",
    "similar",
    "neighbours",
)
TEXT_SIGNALS = ("plain_hotter", "terms", "phrase", "embedding")
PULL = 0.003


def without_order(evidence):
    """As if the pages had no book and page fields."""
    headers = evidence.pages.headers.copy()
    headers["book"], headers["page"] = 0, NO_PAGE
    return replace(evidence, pages=evidence.pages._replace(headers=headers))


def examples_of(evidence, ids, query):
    """One query's example with page order, and without."""
    if ids and evidence.query.is_known:
        return [example_of(one, ids, query, SIGNALS) for one in (evidence, without_order(evidence))]
    no_say = np.zeros((len(SIGNALS), len(ids)))  # so the engine's order stays
    return [Example(no_say, np.zeros(len(TRAITS)), query.grades(ids), list(query.relevant.values()))] * 2


def by_order(pairs):
    return {True: [pair[0] for pair in pairs], False: [pair[1] for pair in pairs]}


def search_examples(reranker, queries):
    """From our own first stage."""
    found = ((reranker.candidates(query.text), query) for query in queries)
    return by_order([examples_of(one.evidence, [ref.id for ref in one.refs], query) for one, query in found])


def examples_for(reranker, query, ids, scores):
    """From another engine's candidates."""
    snapshot = reranker.live.current()
    pages = reranker.store.check_out([PageRef(id_) for id_ in ids], snapshot.slot)
    features = unpack_features(snapshot.model, [page.features for page in pages])
    return examples_of(Evidence(snapshot.query(query.text), features, scores), ids, query)


def training_examples(found):
    """The examples of each training task. Textbooks count both with page order and without."""
    return [
        found(task)[ordered] for task in TRAINING_TASKS for ordered in (True, False) if task[1] or not ordered
    ]


def text_examples(reranker, queries, pages):
    """BM25's top 100 as raw texts."""
    texts, scorer, examples = {page.id: page.text for page in pages}, TextScorer(), []
    for query in queries:
        found = reranker.candidates(query.text, "bm25")
        ids = [ref.id for ref in found.refs]
        evidence = scorer.evidence(found.evidence.query, [texts[id_] for id_ in ids])
        signals = np.array([signal_values(evidence, name) for name in TEXT_SIGNALS])
        examples.append(Example(signals, np.ones(1), query.grades(ids), list(query.relevant.values())))
    return examples


def evenly(tasks):
    """All examples, weighted so that each task counts the same."""
    return [example._replace(weight=1 / len(task)) for task in tasks for example in task]


def fit_search(tasks, signals=SIGNALS):
    """Weights for all of `SIGNALS`; zero for those not in `signals`."""
    rows = [SIGNALS.index(name) for name in signals]
    examples = [example._replace(signals=example.signals[rows]) for example in evenly(tasks)]
    weights = np.zeros((len(SIGNALS), len(TRAITS)))
    weights[rows] = fit_weights(examples, weights[rows], PULL)
    return weights


def main():
    data = parser_for(__doc__).parse_args().data
    examples = cache(lambda task: search_examples(reranker_of(data, task[0]), queries_of(data, *task)))
    searches = training_examples(examples)
    texts = [
        text_examples(reranker_of(data, name), queries_of(data, name, kind), pages_of(data, name))
        for name, kind in TRAINING_TASKS
    ]
    text_weights = fit_weights(evenly(texts), np.zeros((len(TEXT_SIGNALS), 1)), PULL / 100, positive=True)
    blends = {
        "search": blend_of(SIGNALS, fit_search(searches)),
        "texts": blend_of(TEXT_SIGNALS, text_weights),
    }
    written = json.dumps({use: blend.weights for use, blend in blends.items()}, indent=1)
    files("hotter_rerank.ranking").joinpath("weights.json").write_text(written + "\n")


if __name__ == "__main__":
    main()
