"""Fit the shipped weights with the code of `hotter tune`, on history, cisi and xquad-de only."""

import json
from dataclasses import replace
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

TRAINING = ("history", "cisi", "xquad-de")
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


def search_examples(reranker, queries):
    """Each query's example with page order and without."""
    pairs = []
    for query in queries:
        found = reranker.candidates(query.text)
        ids, judged = [ref.id for ref in found.refs], list(query.relevant.values())
        if ids and found.evidence.query.is_known:
            both = found.evidence, without_order(found.evidence)
            pairs.append([example_of(evidence, ids, query, SIGNALS) for evidence in both])
        else:  # no signal has a say, so the engine's order stays
            pairs.append(
                [
                    Example(
                        np.zeros((len(SIGNALS), len(ids))), np.zeros(len(TRAITS)), query.grades(ids), judged
                    )
                ]
                * 2
            )
    return {True: [pair[0] for pair in pairs], False: [pair[1] for pair in pairs]}


def examples_for(reranker, query, ids, scores):
    """The same pair for candidates from another engine."""
    snapshot = reranker.live.current()
    pages = reranker.store.check_out([PageRef(id_) for id_ in ids], snapshot.slot)
    features = unpack_features(snapshot.model, [page.features for page in pages])
    evidence = Evidence(snapshot.query(query.text), features, scores)
    return [example_of(one, ids, query, SIGNALS) for one in (evidence, without_order(evidence))]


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
    searches, texts = [], []
    for name in TRAINING:
        for kind in tasks_of(name):
            reranker, queries = reranker_of(data, name), queries_of(data, name, kind)
            by_order = search_examples(reranker, queries)
            searches += [by_order[True], by_order[False]] if kind else [by_order[False]]
            texts.append(text_examples(reranker, queries, pages_of(data, name)))
    text_weights = fit_weights(evenly(texts), np.zeros((len(TEXT_SIGNALS), 1)), PULL / 100, positive=True)
    blends = {
        "search": blend_of(SIGNALS, fit_search(searches)),
        "texts": blend_of(TEXT_SIGNALS, text_weights),
    }
    written = json.dumps({use: blend.weights for use, blend in blends.items()}, indent=1)
    files("hotter_rerank.ranking").joinpath("weights.json").write_text(written + "\n")


if __name__ == "__main__":
    main()
