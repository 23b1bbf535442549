"""A corpus as positions, each with the features that the EM engine embeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hotter_rerank.arrays import Floats, Ints, offsets_of
from hotter_rerank.errors import InputError

WORD = "word"
DOCUMENT = "document"


class Feature(NamedTuple):
    """A division of the positions into `size` classes. Features of one name share their vectors."""

    name: str
    classes: Ints  # one per position
    size: int


@dataclass(frozen=True, slots=True)
class Positions:
    """Word occurrences. The first feature is the word."""

    features: tuple[Feature, ...]
    weights: Floats  # how many occurrences each position stands for
    bounds: Ints  # where each document starts, and where the last one ends

    def __post_init__(self) -> None:
        # The compiled code trusts every index.
        if not self.features or not len(self.weights):
            raise InputError("The pages hold no words to learn topics from.")
        if self.bounds[0] != 0 or self.bounds[-1] != len(self) or (np.diff(self.bounds) < 0).any():
            raise InputError(f"The document bounds must rise from 0 to {len(self)}.")
        if not (np.isfinite(self.weights).all() and self.weights.min() >= 0 and self.weights.any()):
            raise InputError("The weights must be finite, not negative, and not all zero.")
        for feature in self.features:
            self.check(feature)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def words(self) -> Ints:
        """The term id of each position."""
        return self.features[0].classes

    @property
    def documents(self) -> Ints:
        """The number of each position's document."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    @classmethod
    def of_words(cls, documents: Sequence[Ints], terms: int) -> "Positions":
        """One position per occurrence, in reading order, with the word as its only feature."""
        filled = [document for document in documents if len(document)]
        words = np.concatenate(filled) if filled else np.empty(0, dtype=np.int32)
        bounds = offsets_of([len(document) for document in documents])
        return cls((Feature(WORD, words, terms),), np.ones(len(words), dtype=np.float32), bounds)

    @classmethod
    def of_documents(cls, documents: Sequence[Ints], terms: int) -> "Positions":
        """The same with the document as a second feature, which makes the model PLSA."""
        return cls.of_words(documents, terms).with_modality(DOCUMENT, np.arange(len(documents)))

    def check(self, feature: Feature) -> None:
        """Raise unless `feature` gives a valid class to each of these positions."""
        name, classes, size = feature
        if classes.shape != (len(self),) or classes.dtype.kind not in "iu":
            raise InputError(f"The feature {name!r} needs one integer for each of {len(self)} positions.")
        if classes.min() < 0 or classes.max() >= size:
            raise InputError(f"The ids of the feature {name!r} must lie between 0 and {size - 1}.")
        if any(other.name == name and other.size != size for other in self.features):
            raise InputError(f"Features that share the name {name!r} must have the same size.")

    def with_feature(self, name: str, classes: ArrayLike) -> "Positions":
        """Add a class id for each position: a tag, a sentence, a speaker."""
        ids = np.asarray(classes)
        return replace(self, features=(*self.features, Feature(name, ids, int(ids.max(initial=0)) + 1)))

    def with_modality(self, name: str, classes: ArrayLike) -> "Positions":
        """Add a class id for each document: its book, its subject."""
        ids, lengths = np.asarray(classes), np.diff(self.bounds)
        if ids.shape != lengths.shape:
            raise InputError(f"The modality {name!r} needs one id for each of {len(lengths)} documents.")
        feature = Feature(name, np.repeat(ids, lengths), int(ids.max()) + 1)
        return replace(self, features=(*self.features, feature))

    def feature(self, name: str) -> Feature:
        """The first feature of that name."""
        for feature in self.features:
            if feature.name == name:
                return feature
        raise InputError(f"These positions have no feature named {name!r}.")

    def only(self, *names: str) -> "Positions":
        """The same positions with just these features."""
        return replace(self, features=tuple(self.feature(name) for name in names))

    def merged(self) -> "Positions":
        """Count once, with a weight, a document's positions that agree in every feature.

        EM gives the same result in less time, but the reading order that windows need is lost.
        """
        keys = np.stack([*(feature.classes for feature in self.features), self.documents])
        order = np.lexsort(keys)
        firsts = np.flatnonzero(np.diff(keys[:, order], axis=1, prepend=-1).any(axis=0))
        features = tuple(each._replace(classes=each.classes[order[firsts]]) for each in self.features)
        weights = np.add.reduceat(self.weights[order], firsts)
        return Positions(features, weights, np.searchsorted(firsts, self.bounds))
