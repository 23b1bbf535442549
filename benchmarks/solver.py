"""Exact distances on real topic mixes, on one thread, beside a loop over POT."""

import numpy as np
import ot

from benchmarks.corpora import pages_of, queries_of, recombined, reranker_of
from benchmarks.timing import Row, in_turns
from hotter_rerank.model.topics import learn_topics
from hotter_rerank.model.training import Training
from hotter_rerank.transport import Mixes, nearest_pages, topic_distances
from hotter_rerank.transport.costs import topic_costs

PEER = "loop over `ot.emd2`"
CORPUS_PAGES, TOP = 36_000, 20


def pot_loop(query, pages, costs):
    """On the non-zero topics only."""
    rows = np.flatnonzero(query)
    supports = map(np.flatnonzero, pages)
    pairs = zip(pages, supports, strict=True)
    return np.array(
        [ot.emd2(query[rows], page[columns], costs[np.ix_(rows, columns)]) for page, columns in pairs]
    )


def mixes_of(topics, texts):
    mixes = np.array([topics.mix(topics.vocabulary.ids(text)) for text in texts], dtype=np.float64)
    mixes = mixes[mixes.any(axis=1)]
    return mixes / mixes.sum(axis=1, keepdims=True)


def measure(data):
    for count in (70, 250):
        yield from _at(data, count)


def _at(data, count):
    texts = [page.text for page in pages_of(data, "history")]
    topics, _ = learn_topics(texts, Training(topics=count, topic_model="lda"))
    vectors = reranker_of(data, "history").live.current().model.term_vectors
    costs = topic_costs(
        topics.keywords, np.take_along_axis(topics.term_topics.T, topics.keywords, axis=1), vectors
    )
    queries = mixes_of(topics, [query.text for query in queries_of(data, "history", "section")[::10]])
    for size in (100, 1000):
        pages = mixes_of(topics, texts[:: len(texts) // size][:size])
        np.testing.assert_allclose(
            topic_distances(queries[0], pages, costs), pot_loop(queries[0], pages, costs), atol=1e-9
        )
        contenders = [
            lambda query, solve=solve, pages=pages: solve(query, pages, costs)
            for solve in (topic_distances, pot_loop)
        ]
        ours, peer = in_turns(contenders, queries)
        yield Row(f"Exact distances, {count} topics", "Python", f"{size:,} pages", ours, PEER, peer)
    if count == 70:
        pages = mixes_of(topics, [page.text for page in recombined(data, CORPUS_PAGES, words=300)])
        sparse, found = Mixes.from_dense(pages), ([], [])
        ours, peer = in_turns(
            [
                lambda query: found[0].append(nearest_pages(query, sparse, costs, TOP)[0]),
                lambda query: found[1].append(np.argsort(pot_loop(query, pages, costs), kind="stable")[:TOP]),
            ],
            queries[::7],
        )
        np.testing.assert_array_equal(*found)
        yield Row(f"Exact top {TOP} of all pages", "Python", f"{CORPUS_PAGES:,} pages", ours, PEER, peer)
