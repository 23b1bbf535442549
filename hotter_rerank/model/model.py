"""Everything learned from a corpus. A model never changes, and its id follows from its content."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled, unit_rows
from hotter_rerank.model.packing import content_id, pack, unpack
from hotter_rerank.model.topics import Topics
from hotter_rerank.model.vocabulary import TERM_IDS, Vocabulary

_ARRAYS = ("costs", "static_costs", "term_vectors", "keyword_vectors", "mean_embedding")


@dataclass(frozen=True, eq=False)
class Model:
    """Topics, the costs between them, and one vector per term."""

    topics: Topics
    encoder_identity: str | None  # None for the static variant
    costs: Floats = field(repr=False)  # (k, k): the transport distance between two topics' keywords
    static_costs: Floats = field(repr=False)  # the same under static vectors; empty without them
    term_vectors: Floats = field(repr=False)  # (terms, d): equation 3, less the mean of all occurrences
    keyword_vectors: Floats = field(repr=False)  # (k, 20, d): the variant's vectors of the keywords
    mean_embedding: Floats = field(repr=False)  # (d,): of the pages' unit vectors
    id: str = ""

    @property
    def vocabulary(self) -> Vocabulary:
        """The terms that the model knows."""
        return self.topics.vocabulary

    @property
    def dimensions(self) -> int:
        """The length of an embedding."""
        return len(self.mean_embedding)

    @cached_property
    def largest_cost(self) -> float:
        """No HOTTER distance is larger."""
        return float(self.costs.max()) or 1.0

    @cached_property
    def term_weights(self) -> Floats:
        """How much each term id says about a subject: its idf times the length of its vector.

        A word that is used in every kind of context averages out to a short vector.
        """
        lengths = np.sqrt(np.einsum("ij,ij->i", self.term_vectors, self.term_vectors))
        typical = np.median(lengths[lengths > 0]) if lengths.any() else 1
        specificity = np.ones(TERM_IDS, dtype=np.float32)
        specificity[: len(lengths)] = np.where(lengths > 0, lengths / typical, 1)
        return self.vocabulary.idf * specificity

    def centred(self, embedding: Floats) -> Floats:
        """The direction in which an encoder's mean vector differs from the corpus's."""
        return unit_rows(unit_rows(embedding) - self.mean_embedding) if embedding.any() else embedding

    def estimated_embedding(self, terms: Ints) -> Floats:
        """What `centred` would give for a text, estimated from its term ids without the encoder."""
        return unit_rows(_weighted_sum(terms, self.vocabulary.idf, self.term_vectors))

    def to_bytes(self) -> bytes:
        """The stored form."""
        fields, arrays = self.topics.stored()
        arrays |= {name: getattr(self, name) for name in _ARRAYS}
        for name in ("term_vectors", "keyword_vectors"):
            arrays[name] = arrays[name].astype(np.float16)
        return pack(fields | {"encoder_identity": self.encoder_identity}, arrays)

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Model":
        """Open the stored form, after checking its format and checksum."""
        fields, arrays = unpack(packed, "model")
        own: dict[str, Any] = {name: arrays[name] for name in _ARRAYS}
        model = cls(Topics.from_stored(fields, arrays), fields["encoder_identity"], **own)
        return replace(model, term_vectors=model.term_vectors.astype(np.float32), id=content_id(packed))


@compiled
def _weighted_sum(terms: Ints, weights: Floats, vectors: Floats) -> Floats:
    total = np.zeros(vectors.shape[1], dtype=np.float32)
    for term in terms:
        if term < len(vectors):
            weight, vector = weights[term], vectors[term]
            for dimension in range(len(total)):
                total[dimension] += weight * vector[dimension]
    return total
