"""Transport between topic mixes (HOTTER, equation 2)."""

from collections.abc import Iterable

import numpy as np

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.model.model import Model
from hotter_rerank.research.distances.space import TextSpace, as_mixes
from hotter_rerank.topics.inference import infer_mix
from hotter_rerank.transport import batches


class Hotter(TextSpace):
    """Between truncated mixes, under the topic costs of the model's variant."""

    def __init__(self, model: Model, texts: Iterable[str]) -> None:
        self._costs = self._costs_in(model)
        super().__init__(model, texts, len(model.topics))
        self._mixes = as_mixes(self._rows)

    def _costs_in(self, model: Model) -> Floats:
        return model.costs

    def _mix(self, terms: Ints) -> Floats:
        return self.model.topics.mix(terms)

    def _weigh(self, terms: Ints) -> tuple[Ints, Floats]:
        mix = self._mix(terms).astype(np.float64)
        return np.flatnonzero(mix), mix[mix > 0]

    def _dense(self, ids: Ints, weights: Floats) -> Floats:
        mix = np.zeros(len(self._costs))
        mix[ids] = weights
        return mix

    def _distances(self, ids: Ints, weights: Floats, start: int) -> Floats:
        later = self._mixes._replace(offsets=self._mixes.offsets[start:])
        return batches.all_distances(self._dense(ids, weights), later, self._costs, True)

    def _nearest(self, ids: Ints, weights: Floats, count: int) -> tuple[Ints, Floats]:
        mix = self._dense(ids, weights)
        return batches.nearest(mix, self._mixes, np.arange(len(self)), self._costs, True, count)


class Hott(Hotter):
    """The same under static word vectors (Yurochkin et al., 2019)."""

    def _costs_in(self, model: Model) -> Floats:
        if not model.static_costs.size:
            raise InputError("The distance hott needs a model that was trained with --vectors.")
        return model.static_costs


class Hoftt(Hotter):
    """Between full mixes: no light topic is dropped."""

    def _mix(self, terms: Ints) -> Floats:
        return infer_mix(terms, self.model.topics.term_topics)
