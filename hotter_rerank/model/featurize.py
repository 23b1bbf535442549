"""Work out a page's features, with the encoder or without it."""

import numpy as np

from hotter_rerank.arrays import Floats, Ints, unit_rows
from hotter_rerank.model.features import pack_features, reused
from hotter_rerank.model.model import Model
from hotter_rerank.model.readings import Reading
from hotter_rerank.pages import Page


def features_of(model: Model, page: Page, reading: Reading | None = None) -> bytes:
    """The page's packed features.

    Without a reading, the embedding is estimated from the aggregated term vectors. That is how the static
    variant works, and how a page ranks until a worker has read it.
    """
    terms = model.vocabulary.ids(page.text)
    mix = model.topics.mix(terms)
    topic = int(mix.argmax())
    if reading is not None:
        embedding = model.centred(reading.embedding.astype(np.float32))
        closeness = _closeness(reading.keyword_vectors, model.keyword_vectors[topic])
    else:
        embedding = model.estimated_embedding(terms)
        closeness = np.zeros(0, dtype=np.uint8)
        if model.encoder_identity is None:  # a static vector is the same everywhere, so compare the page
            keywords = model.topics.keywords[topic]
            closeness = _closeness(
                np.outer(np.isin(keywords, terms), embedding), model.term_vectors[keywords]
            )
    return pack_features(model, page, terms, mix, embedding, closeness)


def _closeness(on_page: Floats, aggregated: Floats) -> Ints:
    """The cosine of each pair on a scale from 1 to 255, or 0 where the page lacks the word."""
    cosines = (unit_rows(on_page.astype(np.float32)) * unit_rows(aggregated.astype(np.float32))).sum(axis=1)
    return np.where(on_page.any(axis=1), 1 + 254 * cosines.clip(0, 1), 0).astype(np.uint8)


def features_now(model: Model, page: Page, stored: bytes | None) -> bytes:
    """For a new or changed page: its stored features if the text is the same, else estimated ones."""
    return reused(stored, model, page) or features_of(model, page)
