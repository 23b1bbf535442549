"""A trained positional model that takes text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.pages import Page
from hotter_rerank.progress import Progress, silent
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import split_sentences
from hotter_rerank.topics.inference import infer_mix
from hotter_rerank.topics.positional.configurations import Configuration
from hotter_rerank.topics.positional.corpus import Corpus, WordTagger
from hotter_rerank.topics.positional.engine import Embeddings, topic_terms
from hotter_rerank.topics.positional.positions import WORD
from hotter_rerank.topics.positional.senses import word_senses
from hotter_rerank.topics.segmentation import topic_segments


class TextSegment(NamedTuple):
    """Consecutive sentences on one topic."""

    topic: int
    sentences: list[str]


class Sense(NamedTuple):
    """One sense of a word."""

    vector: Floats
    share: float  # of the word's occurrences
    pages: list[str]  # ids, those that use this sense most often first


@dataclass(frozen=True, eq=False)
class PositionalModel:
    """Probabilistic embeddings of words, and of whatever else the configuration embeds."""

    configuration: Configuration
    analyzer: Analyzer
    embeddings: Embeddings
    labels: Mapping[str, list[str]]  # by feature, the name of each row of its vectors
    counts: Ints  # of each term in training

    @classmethod
    def train(
        cls,
        pages: Iterable[Page],
        configuration: Configuration | None = None,
        *,
        language: str | None = None,
        min_count: int = 2,
        modalities: Sequence[str] = (),
        tagger: WordTagger | None = None,
        progress: Progress = silent,
    ) -> "PositionalModel":
        """Learn from `pages`, whose language is detected unless given; see `Corpus.of_pages`."""
        from hotter_rerank.text.languages import detect_language

        pages = list(pages)
        analyzer = Analyzer.for_language(language or detect_language(page.text for page in pages))
        corpus = Corpus.of_pages(pages, analyzer, min_count, modalities, tagger)
        configuration = configuration or Configuration()
        embeddings = configuration.fit(corpus, progress)
        labels = {name: names for name, names in corpus.labels.items() if name in embeddings.vectors}
        return cls(configuration, analyzer, embeddings, labels, np.bincount(np.concatenate(corpus.documents)))

    @cached_property
    def term_topics(self) -> Floats:
        """p(term | topic), of shape (terms, k)."""
        return np.ascontiguousarray(topic_terms(self.embeddings.words, self.counts).T)

    @cached_property
    def _term_ids(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.labels[WORD])}

    def term_ids(self, text: str) -> Ints:
        """The known terms of `text`, in order."""
        ids = self._term_ids
        return np.array([ids[term] for term in self.analyzer.terms(text) if term in ids], dtype=np.int32)

    def embed(self, text: str) -> Floats:
        """The mean of the text's position vectors, fitted to it by EM; zero if no word is known."""
        return infer_mix(self.term_ids(text), self.term_topics)

    def bag_of_words(self, text: str) -> Floats:
        """The mean of the text's word vectors, with all their senses; zero if no word is known."""
        vectors = self.embeddings.words[self.term_ids(text)]
        return np.asarray(vectors.sum(axis=0) / max(len(vectors), 1))

    def vector(self, feature: str, label: str) -> Floats:
        """The learned vector of one class, such as `("book", "Biology")` or `("document", page.id)`."""
        if label not in self.labels.get(feature, ()):
            raise InputError(f"The model has no {feature} {label!r}. Its features: {', '.join(self.labels)}.")
        return np.asarray(self.embeddings.vectors[feature][self.labels[feature].index(label)])

    def keywords(self, mix: Floats | int, count: int = 8) -> list[str]:
        """The likeliest terms of one topic, or of any embedding."""
        weights = self.term_topics @ mix if isinstance(mix, np.ndarray) else self.term_topics[:, mix]
        return [self.labels[WORD][term] for term in np.argsort(-weights, kind="stable")[:count]]

    def segments(self, text: str) -> list[TextSegment]:
        """Divide `text` where its topic changes; nothing if no word is known."""
        sentences = split_sentences(normalize(text))
        found = topic_segments([self.term_ids(sentence) for sentence in sentences], self.term_topics)
        return [TextSegment(topic, sentences[start:stop]) for start, stop, topic in found]

    def senses(self, word: str, pages: Iterable[Page], most: int = 5) -> list[Sense]:
        """The senses in which `pages` use `word`, the most frequent first."""
        terms = self.analyzer.terms(word)
        if len(terms) != 1 or terms[0] not in self._term_ids:
            raise InputError(f"{word!r} is not a single word that the model knows.")
        term = self._term_ids[terms[0]]
        holding = [(page.id, ids) for page in pages if term in (ids := self.term_ids(page.text))]
        found = word_senses([ids for _, ids in holding], term, self.embeddings, most)
        uses: list[Counter[str]] = [Counter() for _ in found.vectors]
        owners = (page for page, ids in holding for _ in range(np.count_nonzero(ids == term)))
        for page, sense in zip(owners, found.labels, strict=True):
            uses[sense][page] += 1
        return [
            Sense(vector, float(share), [page for page, _ in used.most_common()])
            for vector, share, used in zip(found.vectors, found.shares, uses, strict=True)
        ]
