"""What signals read: a query, its candidates, and the intermediate results that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hotter_rerank.arrays import Floats, compiled
from hotter_rerank.model.features import NO_PAGE, PageFeatures
from hotter_rerank.model.model import Model
from hotter_rerank.ranking.matching import match_terms
from hotter_rerank.ranking.query import Query
from hotter_rerank.ranking.similarity import Transport, leading_topics, peer_weights
from hotter_rerank.transport import Mixes

TRAITS = ("always", "length", "quotation", "ordered", "ordered_length", "ordered_quotation")
_OWN_SHARE = 0.3  # of the query's topic mix; its best candidates give the rest
_FEEDBACK_FOCUS = 1.5
_QUERY_TOPICS, _PAGE_TOPICS = 10, 8  # lighter ones would take most of the time, and do not rank better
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
    def plain_transport(self) -> Transport:
        """From the query's own topic mix to each page's, as in the paper."""
        return Transport(self.query.mix, self.pages.mixes, self.model)

    @cached_property
    def feedback_transport(self) -> Transport:
        """From a mix that the best candidates have a say in, since a few words alone give a poor one."""
        mixes = leading_topics(self.pages.mixes, _PAGE_TOPICS)
        trust = np.exp(_FEEDBACK_FOCUS * (self.first_impression - self.first_impression.max()))
        return Transport(_feedback_mix(self.query.mix, self.pages.mixes, trust), mixes, self.model)

    @cached_property
    def peers(self) -> Floats:
        """Row i spreads a weight of one over the candidates that resemble candidate i."""
        return peer_weights(self.pages.embeddings, self.pages.mixes, len(self.model.topics))

    def traits(self) -> Floats:
        """What kind of search this is, in the order of `TRAITS`. The blend's weights depend on it."""
        terms = len(self.query.terms)
        length = np.log(min(max(terms, _SHORTEST), _LONGEST) / _TYPICAL)
        quotation = self.matches[1].max() ** 2 * min(1, (terms - 1) / 4)
        ordered = np.count_nonzero(self.pages.headers["page"] != NO_PAGE) / len(self)
        return np.array([1, length, quotation, ordered, ordered * length, ordered * quotation])


@compiled
def _feedback_mix(own: Floats, mixes: Mixes, trust: Floats) -> Floats:
    mix, total = _OWN_SHARE * own, trust.sum()
    for page in range(len(trust)):
        for entry in range(mixes.offsets[page], mixes.offsets[page + 1]):
            mix[mixes.topics[entry]] += (1 - _OWN_SHARE) * trust[page] / total * mixes.weights[entry]
    kept = np.zeros(len(mix))
    for _ in range(min(_QUERY_TOPICS, len(mix))):
        topic = mix.argmax()
        kept[topic], mix[topic] = mix[topic], -1
    return kept


@compiled
def standardized(values: Floats) -> Floats:
    """With mean zero and standard deviation one; all zero if they do not differ."""
    spread = values.std()
    if spread <= 1e-9 * np.abs(values).max():
        return np.zeros(len(values))
    standard: Floats = (values - values.mean()) / spread
    return standard
