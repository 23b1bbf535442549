"""Classify texts by their nearest labelled ones (HOTTER, section 5.2)."""

import copyreg
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.model.model import Model
from hotter_rerank.model.training import Training
from hotter_rerank.research.distances import TextSpace, text_space, train_model
from hotter_rerank.research.distances.matrix import check_distance
from hotter_rerank.research.distances.space import checked_texts

# scikit-learn copies parameters to clone them and to reach other processes; a model's stemmer cannot be.
copyreg.pickle(Model, lambda model: (Model.from_bytes, (model.to_bytes(),)))


class TransportClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """k nearest neighbours over raw texts, under one of `DISTANCES`.

    Without a `model`, `fit` trains one on its texts, as `training` says. A tied vote goes to the class of
    the nearest neighbour among the tied. A text without a usable word gets the commonest class.
    With `weights="distance"`, a neighbour's vote is the inverse of its distance.
    """

    model_: Model
    classes_: np.ndarray
    _classes_by_row: Ints
    _space: TextSpace

    def __init__(
        self,
        n_neighbors: int = 7,
        distance: str = "hotter",
        model: Model | None = None,
        training: Training | None = None,
        weights: str = "uniform",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.distance = distance
        self.model = model
        self.training = training
        self.weights = weights

    def fit(self, texts: Iterable[str], y: ArrayLike) -> Self:
        """Remember the texts, and their labels `y`."""
        listed, labels, distance = checked_texts(texts), np.asarray(y), check_distance(self.distance)
        if labels.shape != (len(listed),):
            raise InputError(f"There are {len(listed)} texts, but the labels have the shape {labels.shape}.")
        if not isinstance(self.n_neighbors, Integral) or not 1 <= self.n_neighbors <= len(listed):
            raise InputError(
                f"The number of neighbours must be from 1 to that of the labelled texts, {len(listed)}, "
                f"not {self.n_neighbors!r}."
            )
        if self.weights not in ("uniform", "distance"):
            raise InputError(f"weights is 'uniform' or 'distance', not {self.weights!r}.")
        if self.model is not None and self.training is not None:
            raise InputError("Give a model or its training settings, not both.")
        self.model_ = self.model or train_model(listed, self.training)
        self.classes_, self._classes_by_row = np.unique(labels, return_inverse=True)
        self._space = text_space(self.model_, listed, distance)
        return self

    def kneighbors(self, texts: Iterable[str]) -> tuple[Floats, Ints]:
        """Distances and training rows, shape (n, k), nearest first; infinity and -1 where there is none."""
        check_is_fitted(self)
        listed = checked_texts(texts)
        shape = len(listed), self.n_neighbors
        distances, rows = np.full(shape, np.inf), np.full(shape, -1)
        for place, text in enumerate(listed):
            found, gaps = self._space.nearest(text, self.n_neighbors)
            rows[place, : len(found)], distances[place, : len(found)] = found, gaps
        return distances, rows

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """Each text's label."""
        return self.vote(*self.kneighbors(texts))

    def vote(self, distances: Floats, rows: Ints) -> np.ndarray:
        """The labels that a result of `kneighbors` elects."""
        labels: np.ndarray = self.classes_[self._shares(distances, rows).argmax(axis=1)]
        return labels

    def predict_proba(self, texts: Iterable[str]) -> Floats:
        """Each class's share of the votes, in the order of `classes_`."""
        return self._shares(*self.kneighbors(texts))

    def _shares(self, distances: Floats, rows: Ints) -> Floats:
        votes = np.zeros((len(rows), len(self.classes_)))
        weights = 1 / np.maximum(distances, 1e-12) if self.weights == "distance" else np.ones(rows.shape)
        for own, neighbours, sizes in zip(votes, rows, weights, strict=True):
            classes = self._classes_by_row[neighbours[neighbours >= 0]]
            if len(classes):
                own += np.bincount(classes, sizes[: len(classes)], len(own))
                own[classes[own[classes].argmax()]] *= 1 + 1e-9  # breaks a tie
            else:
                own += np.bincount(self._classes_by_row)
        shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
