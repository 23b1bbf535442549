"""What signals read: a query, its candidates, and the intermediate results that they share."""

from dataclasses import dataclass

import numpy as np

from hotter_rerank.arrays import Floats, compiled
from hotter_rerank.model.features import NO_PAGE, PageFeatures
from hotter_rerank.model.model import Model
from hotter_rerank.ranking.lazy import lazy
from hotter_rerank.ranking.matching import match_terms
from hotter_rerank.ranking.query import Query
from hotter_rerank.ranking.similarity import Transport, leading_topics, peer_weights
from hotter_rerank.transport import Mixes

_KINDS = ("length", "quotation", "lookup")
TRAITS = ("always", *_KINDS, "ordered", *(f"ordered_{kind}" for kind in _KINDS), "unordered_objective")
_FEW_PAGES = 15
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

    @lazy
    def matches(self) -> tuple[Floats, Floats, Floats]:
        """Each page's term score, phrase score and share of the terms; see `match_terms`."""
        lengths = self.pages.headers["length"] / self.model.vocabulary.mean_length
        weights = self.model.term_weights
        return match_terms(self.query.terms, weights, self.pages.term_offsets, self.pages.terms, lengths)

    @lazy
    def cosines(self) -> Floats:
        """Between the query's embedding and each page's."""
        cosines: Floats = np.einsum("ij,j->i", self.pages.embeddings, self.query.embedding)
        return cosines.astype(np.float64)

    @lazy
    def first_impression(self) -> Floats:
        """A standardised score from terms and embedding. It says which candidates to learn from."""
        return standardized(standardized(self.matches[0]) + standardized(self.cosines))

    @lazy
    def plain_transport(self) -> Transport:
        """From the query's own topic mix to each page's, as in the paper."""
        return Transport(self.query.mix, self.pages.mixes, self.model)

    @lazy
    def feedback_transport(self) -> Transport:
        """From a mix that the best candidates have a say in, since a few words alone give a poor one."""
        mixes = leading_topics(self.pages.mixes, _PAGE_TOPICS)
        trust = np.exp(_FEEDBACK_FOCUS * (self.first_impression - self.first_impression.max()))
        return Transport(_feedback_mix(self.query.mix, self.pages.mixes, trust), mixes, self.model)

    @lazy
    def peers(self) -> Floats:
        """Row i spreads a weight of one over the candidates that resemble candidate i."""
        return peer_weights(self.pages.embeddings, self.pages.mixes, len(self.model.topics))

    def traits(self) -> Floats:
        """What kind of search this is, in the order of `TRAITS`. The blend's weights depend on it."""
        terms = len(self.query.terms)
        length = np.log(min(max(terms, _SHORTEST), _LONGEST) / _TYPICAL)
        quotation = self.matches[1].max() ** 2 * _ramp(terms, 1, 5)
        ordered = np.count_nonzero(self.pages.headers["page"] != NO_PAGE) / len(self)
        kinds = np.outer([1, ordered], [1, length, quotation, self._lookup()])
        return np.append(kinds, self.query.is_objective * (1 - ordered))

    def _lookup(self) -> float:
        """Near one for a few words, one of them rare, that only a few pages have all of: a name."""
        query, vocabulary = self.query, self.model.vocabulary
        if query.is_objective or not (short := _ramp(len(query.terms), 6, 3)):
            return 0.0
        rarest = min(
            vocabulary.page_counts[term] if term < len(vocabulary) else 1 for term in query.terms.tolist()
        )
        shares = np.sort(self.matches[2]) ** 4
        lead = shares[-1] - (shares[-_FEW_PAGES] if len(self) >= _FEW_PAGES else 0)
        return float(lead * short * _ramp(rarest, 60, 20))


def _ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(max((value - zero_at) / (one_at - zero_at), 0), 1)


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
