"""A query, in the forms that signals and first-stage searches need."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.embeddings.protocol import Encoder
from hotter_rerank.errors import InputError
from hotter_rerank.model.model import Model
from hotter_rerank.pages import MAX_QUERY_CHARACTERS
from hotter_rerank.ranking.lazy import lazy
from hotter_rerank.text.curriculum import subject_of
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import split_words

# A longer query has enough terms for the estimate to be good, and would keep the encoder for seconds.
_LONGEST_ENCODED = 4000
_TOPIC_WORDS = 20


@dataclass(frozen=True, eq=False)
class Query:
    """Each form is worked out when it is first needed. Without an encoder, the embedding is estimated."""

    text: str
    model: Model
    encoder: Encoder | None = None

    def __post_init__(self) -> None:
        if len(self.text) > MAX_QUERY_CHARACTERS:
            raise InputError(
                f"The query has {len(self.text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}."
            )

    @lazy
    def subject(self) -> str:
        """The text without a curriculum's wording, unless nothing else is there."""
        text = normalize(self.text)
        subject = subject_of(text, self.model.vocabulary.analyzer.language)
        return subject if len(self.model.vocabulary.ids(subject)) else text

    @lazy
    def is_objective(self) -> bool:
        """Whether it is worded as a learning objective, which asks for a subject and not for one page."""
        return self.subject.split() != normalize(self.text).split()

    @lazy
    def terms(self) -> Ints:
        """The subject's term ids, in order."""
        return self.model.vocabulary.ids(self.subject)

    @lazy
    def is_known(self) -> bool:
        """Whether the model knows any of its words."""
        return bool((self.terms < len(self.model.vocabulary)).any())

    @lazy
    def mix(self) -> Floats:
        """Its own truncated topic mix; all zero if no word is topical."""
        return self.model.topics.mix(self.terms).astype(np.float64)

    @lazy
    def embedding(self) -> Floats:
        """Comparable with the pages' embeddings."""
        if self.encoder is None or len(self.subject) > _LONGEST_ENCODED:
            return self.model.estimated_embedding(self.terms)
        (subwords,) = self.encoder.encode([self.subject])
        return self.model.centred(subwords.vectors.sum(axis=0))

    def search_words(self, *, whole: bool = False) -> dict[str, float]:
        """The content words of the subject, or of the `whole` text, with counts; the most telling first."""
        vocabulary = self.model.vocabulary
        words = split_words(normalize(self.text) if whole else self.subject)
        counts = Counter(word.lower() for word in words if vocabulary.analyzer.term(word))
        worth = vocabulary.idf[vocabulary.ids_of_words(list(counts))] * list(counts.values())
        ranked = sorted(zip(worth.tolist(), counts, strict=True), reverse=True)
        return {word: float(counts[word]) for _, word in ranked}

    def topic_words(self) -> dict[str, float]:
        """The likeliest words of its topics, with weights. They find pages that use other words."""
        topics, present = self.model.topics, np.flatnonzero(self.mix)
        if not len(present):
            return {}
        terms = np.unique(topics.keywords[present])
        likelihoods = (topics.term_topics[np.ix_(terms, present)] * self.mix[present]).sum(axis=1)
        best = np.argsort(-likelihoods, kind="stable")[:_TOPIC_WORDS]
        weights = np.sqrt(likelihoods[best] / likelihoods.max()).round(1).clip(0.1)
        words = [topics.vocabulary.words[term].lower() for term in terms[best]]
        return dict(zip(words, weights.tolist(), strict=True))
