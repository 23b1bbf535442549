"""Gather what is known about each topic of an index."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.sparse import csr_array

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.model.topics import KEYWORDS
from hotter_rerank.model.vocabulary import TERM_IDS
from hotter_rerank.progress import Progress, silent
from hotter_rerank.ranking.explainers import Proposal, first_available
from hotter_rerank.ranking.results import Explanation
from hotter_rerank.reranker import Reranker
from hotter_rerank.research.stored_pages import page_refs, stored_pages
from hotter_rerank.research.topics.contextuality import (
    explainable_variance,
    occurrence_vectors,
    self_similarity,
)
from hotter_rerank.research.topics.keywords import coherence, tf_itf
from hotter_rerank.stores.live import Snapshot
from hotter_rerank.stores.protocol import EVERYTHING, Store
from hotter_rerank.stores.whole_corpus import all_features

MAX_PAGES, MAX_SAMPLE = 40, 10_000
_WORDS_FOR_BASELINE = 1000


@dataclass(frozen=True, slots=True)
class Keyword:
    """The last two are None without an encoder, or if the sample has the word on too few pages."""

    word: str
    probability: float
    tf_itf: float
    self_similarity: float | None
    mev: float | None


@dataclass(frozen=True, slots=True)
class Topic:
    """Coherence and the two means are over the keywords listed."""

    topic: int
    share: float  # its mean weight in the pages' mixes
    coherence: float | None
    self_similarity: float | None
    mev: float | None
    keywords: list[Keyword]
    pages: list[Explanation]  # representatives, each with a passage


@dataclass(frozen=True, slots=True)
class TopicReport:
    """The topics, largest first, and their means."""

    model: str
    pages: int
    coherence: float | None
    self_similarity: float | None
    mev: float | None
    baseline_similarity: float | None  # between different keywords: SelfSim is high only above this
    topics: list[Topic]


def describe_topics(
    reranker: Reranker, words: int = 10, pages: int = 3, sample: int = 200, progress: Progress = silent
) -> TopicReport:
    """Keep the best `words` of each topic's top 20 by TF-ITF, and up to `pages` of its representatives.

    SelfSim and MEV need the encoder to read pages again, so they come from a `sample` of that many.
    """
    limits = ("words", words, 1, KEYWORDS), ("pages", pages, 0, MAX_PAGES), ("sample", sample, 0, MAX_SAMPLE)
    for name, value, least, most in limits:
        if not least <= value <= most:
            raise InputError(f"{name} must be from {least} to {most:,}, not {value}.")
    store, snapshot = reranker.store, reranker.live.current()
    topics = snapshot.model.topics
    probabilities = np.take_along_axis(topics.term_topics.T, topics.keywords, axis=1)
    scores = tf_itf(topics.keywords, probabilities)
    places = np.argsort(-scores, axis=1, kind="stable")[:, :words]
    terms = np.take_along_axis(topics.keywords, places, axis=1)
    count, weights, together = _survey(store, snapshot, terms, progress)
    contexts = _contexts(store, snapshot, terms, sample, progress)

    def keyword(topic: int, place: int) -> Keyword:
        term = int(topics.keywords[topic, place])
        seen = contexts.get(term)
        spread = (None, None) if seen is None else (self_similarity(seen), explainable_variance(seen))
        word = topics.vocabulary.words[term]
        return Keyword(word, float(probabilities[topic, place]), float(scores[topic, place]), *spread)

    described = []
    for topic in np.argsort(-weights, kind="stable").tolist():
        keywords = [keyword(topic, place) for place in places[topic]]
        described.append(
            Topic(
                topic, float(weights[topic] / (weights.sum() or 1)), coherence(together[topic], count),
                _mean(one.self_similarity for one in keywords), _mean(one.mev for one in keywords),
                keywords, _representatives(store, snapshot, topic, pages),
            )
        )  # fmt: skip
    means = (
        _mean(getattr(one, name) for one in described) for name in ("coherence", "self_similarity", "mev")
    )
    unrelated = np.array([vectors[-1] for vectors in contexts.values()][:_WORDS_FOR_BASELINE])
    baseline = self_similarity(unrelated) if len(unrelated) > 1 else None
    return TopicReport(snapshot.model.id, count, next(means), next(means), next(means), baseline, described)


def _survey(store: Store, snapshot: Snapshot, terms: Ints, progress: Progress) -> tuple[int, Floats, Ints]:
    """The number of pages, each topic's summed weight, and on how many pages each two of its terms meet."""
    count, weights = 0, np.zeros(len(terms))
    together = np.zeros((*terms.shape, terms.shape[1]), dtype=np.int64)
    for refs, pages in all_features(store, snapshot.slot, EVERYTHING):
        progress("Counting words", count, None)
        count += len(refs)
        weights += np.bincount(pages.mixes.topics, pages.mixes.weights, len(terms))
        arrays = np.ones(len(pages.terms), dtype=bool), pages.terms, pages.term_offsets
        holds = csr_array(arrays, shape=(len(refs), TERM_IDS)).tocsc()
        for topic, own in enumerate(terms):
            present = holds[:, own].toarray().astype(np.int64)
            together[topic] += present.T @ present
    return count, weights, together


def _contexts(
    store: Store, snapshot: Snapshot, terms: Ints, sample: int, progress: Progress
) -> dict[int, Floats]:
    if snapshot.encoder is None or not sample:
        return {}
    refs = page_refs(store)
    texts = [page.text for page in stored_pages(store, random.Random(0).sample(refs, min(sample, len(refs))))]
    return occurrence_vectors(snapshot.encoder, snapshot.model.vocabulary, texts, terms, progress)


def _representatives(store: Store, snapshot: Snapshot, topic: int, count: int) -> list[Explanation]:
    """The pages that explain this topic's hits, each with the passage of its most probable keyword."""
    table, words = snapshot.representatives, snapshot.model.vocabulary.words
    proposals = []
    for row in range(table.topic_offsets[topic], table.topic_offsets[topic + 1])[:count]:
        _, term, start, end = table.passages[table.passage_offsets[row]].tolist()
        proposals.append(
            Proposal(
                table.refs[row], words[term], start, end, table.pages.headers["text_hash"][row].tobytes()
            )
        )
    found = store.read([one.ref for one in proposals if one.ref], EVERYTHING)
    return [page for one in proposals if (page := first_available([one], found))]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
