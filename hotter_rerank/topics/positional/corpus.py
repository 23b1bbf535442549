"""From pages to term ids, sentences and annotations."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hotter_rerank.arrays import Ints
from hotter_rerank.errors import InputError
from hotter_rerank.pages import Page
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import split_sentences, split_words
from hotter_rerank.topics.positional.cooccurrence import CONTEXT
from hotter_rerank.topics.positional.hierarchy import SENTENCE
from hotter_rerank.topics.positional.positions import DOCUMENT, WORD, Feature

TAG = "tag"

# From all the words of one sentence to a tag for each.
WordTagger = Callable[[list[str]], Sequence[str]]


@dataclass(frozen=True, slots=True)
class Corpus:
    """Pages as the configurations need them."""

    documents: list[Ints]  # term ids in reading order
    sentences: Ints  # the sentence of each position, counted through all pages
    annotations: tuple[Feature, ...]  # tags and modalities
    labels: Mapping[str, list[str]]  # by feature, the name of each class

    @classmethod
    def of_pages(
        cls,
        pages: Sequence[Page],
        analyzer: Analyzer,
        min_count: int = 2,
        modalities: Sequence[str] = (),
        tagger: WordTagger | None = None,
    ) -> "Corpus":
        """Keep the terms that occur `min_count` times. A modality is "book" or a key of the metadata."""
        texts = [split_sentences(normalize(page.text)) for page in pages]
        sentences = [split_words(sentence) for text in texts for sentence in text]
        terms = [analyzer.term(word) for sentence in sentences for word in sentence]
        frequent = {term for term, count in Counter(terms).items() if term and count >= min_count}
        if not frequent:
            raise InputError(f"The pages hold no word that occurs {min_count} or more times.")
        kept = np.array([term in frequent for term in terms])
        sentence_ids = np.repeat(np.arange(len(sentences)), [len(words) for words in sentences])[kept]
        page_ids = np.repeat(np.arange(len(pages)), [len(text) for text in texts])[sentence_ids]

        labels = {DOCUMENT: [page.id for page in pages]}
        labels[WORD], words = _numbered(term for term in terms if term in frequent)
        classes = {}
        for name in modalities:
            labels[name], of_page = _numbered(_modality(pages, name))
            classes[name] = of_page[page_ids]
        if tagger:
            labels[TAG], of_word = _numbered(tag for words in sentences for tag in _tags(words, tagger))
            classes[TAG] = of_word[kept]
        documents = np.split(words, np.searchsorted(page_ids, np.arange(1, len(pages))))
        annotations = tuple(Feature(name, ids, len(labels[name])) for name, ids in classes.items())
        return cls(documents, sentence_ids, annotations, labels)


def _numbered(values: Iterable[str]) -> tuple[list[str], Ints]:
    ids: dict[str, int] = {}
    numbers = np.array([ids.setdefault(value, len(ids)) for value in values], dtype=np.int32)
    return list(ids), numbers


def _modality(pages: Sequence[Page], name: str) -> list[str]:
    if name in (WORD, DOCUMENT, SENTENCE, CONTEXT, TAG):
        raise InputError(f"{name!r} names a built-in feature, so it cannot be a modality.")
    values = [(page.book if name == "book" else page.metadata.get(name)) or "" for page in pages]
    if not any(values):
        raise InputError(f"No page has a value for the modality {name!r}.")
    return values


def _tags(words: list[str], tagger: WordTagger) -> Sequence[str]:
    tags = tagger(words)
    if len(tags) != len(words):
        raise InputError(f"The tagger gave {len(tags)} tags for {len(words)} words.")
    return tags
