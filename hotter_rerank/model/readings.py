"""Run the encoder over pages, and keep what their features need."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hotter_rerank import plugins
from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.embeddings.aggregation import Aggregation, contributions, represented_topics
from hotter_rerank.embeddings.alignment import PageVectors, align
from hotter_rerank.embeddings.protocol import Encoder
from hotter_rerank.model.topics import Topics
from hotter_rerank.model.vocabulary import Vocabulary
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import WORD
from hotter_rerank.topics.inference import infer_mix


class Reading(NamedTuple):
    """A page as the encoder saw it. In float16, so that storing it in between changes nothing."""

    embedding: Floats  # (d,): the mean of its subword vectors
    keyword_vectors: Floats  # (20, d): its vectors of its dominant topic's keywords; zero where absent


def open_encoder(name: str, layer: int, threads: int) -> Encoder:
    """Open "plugin:name" with that plugin, and anything else as a Hugging Face encoder."""
    plugin, _, rest = name.partition(":")
    if not rest or plugin not in plugins.available("encoders"):
        plugin, rest = "bert", name
    encoder: Encoder = plugins.load("encoders", plugin)(rest, layer, threads)
    return encoder


def page_vectors(encoder: Encoder, vocabulary: Vocabulary, texts: Sequence[str]) -> Iterator[PageVectors]:
    """The contextual vectors of each text's known terms."""
    normalized = [normalize(text) for text in texts]
    for text, subwords in zip(normalized, encoder.encode(normalized), strict=True):
        words = list(WORD.finditer(text))
        ids = vocabulary.ids_of_words([word[0] for word in words])
        known = np.flatnonzero(ids < len(vocabulary))
        yield align(subwords, ids[known], [words[place].span() for place in known.tolist()])


def read_with(
    encoder: Encoder, topics: Topics, texts: Sequence[str], aggregation: Aggregation | None = None
) -> Iterator[Reading]:
    """Encode each text once, also counting it in `aggregation` if there is one."""
    for text, page in zip(texts, page_vectors(encoder, topics.vocabulary, texts), strict=True):
        mix = infer_mix(topics.vocabulary.ids(text), topics.term_topics)
        if aggregation is not None:
            aggregation.add(page, topics.keywords[represented_topics(mix, topics.depths)].ravel())
        keyword_vectors = _vectors_of(topics.keywords[mix.argmax()], page, topics)
        yield Reading(page.mean.astype(np.float16), keyword_vectors)


def _vectors_of(keywords: Ints, page: PageVectors, topics: Topics) -> Floats:
    weights, sums = contributions(page, topics.training.variant)
    vectors = np.zeros((len(keywords), len(page.mean)), dtype=np.float16)
    _, slots, rows = np.intersect1d(keywords, page.terms, assume_unique=True, return_indices=True)
    vectors[slots] = sums[rows] / weights[rows, None]
    return vectors
