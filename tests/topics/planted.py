"""Corpora whose topics are known: each topic owns a block of terms, and one term is ambiguous."""

from itertools import product

import numpy as np

from hotter_rerank.pages import Page

TOPICS, BLOCK = 4, 12
AMBIGUOUS = TOPICS * BLOCK  # used by the topics 0 and 1
TERMS = AMBIGUOUS + 1

TERM_TOPICS = np.zeros((TERMS, TOPICS), dtype=np.float32)
TERM_TOPICS[np.arange(AMBIGUOUS), np.arange(AMBIGUOUS) // BLOCK] = 1
TERM_TOPICS[AMBIGUOUS, :2] = 1
TERM_TOPICS /= TERM_TOPICS.sum(axis=0)

# Invented words that the stemmer leaves alone.
WORDS = [*map("".join, product("bdkm", "aou", "lr", "ko")), "bank"]


def sentence(random, topic, length=8):
    return random.choice(np.flatnonzero(TERM_TOPICS[:, topic]), length)


def plans(count=80):
    """The topic of each sentence of each document: four on one topic, then two on another."""
    return [[n % TOPICS] * 4 + [(n + n // TOPICS) % TOPICS] * 2 for n in range(count)]


def sentences(seed=0):
    random = np.random.default_rng(seed)
    return [[sentence(random, topic) for topic in plan] for plan in plans()]


def documents():
    return [np.concatenate(document) for document in sentences()]


def text(term_ids):
    return " ".join(WORDS[term] for term in term_ids).capitalize() + "."


def pages():
    return [
        Page(f"p{n}", " ".join(map(text, document)), book=f"book {n % TOPICS}", metadata={"year": str(n % 2)})
        for n, document in enumerate(sentences())
    ]


def learned_topics(word_vectors):
    """Which learned topic each planted one became. Fails unless they match one to one."""
    leaders = np.asarray(word_vectors)[:AMBIGUOUS].argmax(axis=1).reshape(TOPICS, BLOCK)
    assert (leaders == leaders[:, :1]).all()
    assert len(set(leaders[:, 0])) == TOPICS
    return leaders[:, 0]
