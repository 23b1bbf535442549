"""What signals read: a query, its candidates, and the intermediate results that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hotter_rerank.arrays import Floats, compiled
from hotter_rerank.model.features import NO_PAGE, PageFeatures
from hotter_rerank.model.model import Model
from hotter_rerank.ranking.matching import match_terms
from hotter_rerank.ranking.query import Query
from hotter_rerank.topics.inference import truncate_mix
from hotter_rerank.transport import batches

TRAITS = ("always", "length", "quotation", "ordered", "ordered_length", "ordered_quotation")
_OWN_SHARE = 0.3  # of the query's topic mix; its best candidates give the rest
_FEEDBACK_FOCUS = 1.5
_SHORTEST, _TYPICAL, _LONGEST = 3, 12, 150  # terms in a query; we do not extrapolate past the ends


@dataclass(frozen=True, eq=False)
class Evidence:
    """One query against n pages. `engine_scores` are the first stage's, on any scale."""

    query: Query
    pages: PageFeatures
    engine_scores: Floats

    def __len__(self) -> int:
        return len(self.engine_scores)

    @property
    def model(self) -> Model:
        """The model of the query and of the pages' features."""
        return self.query.model

    @cached_property
    def matches(self) -> tuple[Floats, Floats]:
        """Each page's term score and phrase score; see `match_terms`."""
        lengths = self.pages.headers["length"] / self.model.vocabulary.mean_length
        weights = self.model.term_weights
        return match_terms(self.query.terms, weights, self.pages.term_offsets, self.pages.terms, lengths)

    @cached_property
    def cosines(self) -> Floats:
        """Between the query's embedding and each page's."""
        cosines: Floats = np.einsum("ij,j->i", self.pages.embeddings, self.query.embedding)
        return cosines.astype(np.float64)

    @cached_property
    def first_impression(self) -> Floats:
        """A standardised score from terms and embedding. It says which candidates to learn from."""
        return standardized(standardized(self.matches[0]) + standardized(self.cosines))

    @cached_property
    def feedback_mix(self) -> Floats:
        """The query's topic mix, drawn towards its best candidates'. A few words alone give a poor one."""
        mixes = self.pages.mixes
        trust = np.exp(_FEEDBACK_FOCUS * (self.first_impression - self.first_impression.max()))
        shares = np.repeat(trust / trust.sum(), np.diff(mixes.offsets)) * mixes.weights
        learned = np.bincount(mixes.topics, shares, len(self.query.mix))
        mix = _OWN_SHARE * self.query.mix + (1 - _OWN_SHARE) * learned
        return truncate_mix(mix / mix.sum()) if mix.any() else mix

    def closeness(self, mix: Floats) -> Floats:
        """One less the HOTTER distance from `mix` to each page, as a share of the largest topic cost."""
        if not mix.any():
            return np.zeros(len(self))
        distances = batches.all_distances(mix / mix.sum(), self.pages.mixes, self.model.costs, True)
        return np.maximum(1 - distances / self.model.largest_cost, 0)

    def traits(self) -> Floats:
        """What kind of search this is, in the order of `TRAITS`. The blend's weights depend on it."""
        terms = len(self.query.terms)
        length = np.log(min(max(terms, _SHORTEST), _LONGEST) / _TYPICAL)
        quotation = self.matches[1].max() ** 2 * min(1, (terms - 1) / 4)
        ordered = np.count_nonzero(self.pages.headers["page"] != NO_PAGE) / len(self)
        return np.array([1, length, quotation, ordered, ordered * length, ordered * quotation])


@compiled
def standardized(values: Floats) -> Floats:
    """With mean zero and standard deviation one; all zero if they do not differ."""
    spread = values.std()
    if spread <= 1e-9 * np.abs(values).max():
        return np.zeros(len(values))
    standard: Floats = (values - values.mean()) / spread
    return standard
