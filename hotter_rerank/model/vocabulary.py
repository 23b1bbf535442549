"""The terms of a corpus, numbered, with their statistics."""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import split_words

TERM_IDS = 1 << 16
MAX_TERMS = 48_000  # the ids from here on are hashes of unknown terms, so that those still match
_REMEMBERED_WORDS = 300_000
_STOP_WORD = TERM_IDS - 1


class _WordIds(dict[str, int]):
    """Word to term id, worked out once per word."""

    def __init__(self, analyzer: Analyzer, terms: Sequence[str]) -> None:
        self._analyzer = analyzer
        self._known = {term: number for number, term in enumerate(terms)} | {"": _STOP_WORD}

    def __missing__(self, word: str) -> int:
        term = self._analyzer.term(word)
        number = self._known.get(term)
        if number is None:
            number = MAX_TERMS + zlib.crc32(term.encode()) % (_STOP_WORD - MAX_TERMS)
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        self[word] = number
        return number


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Terms in order of id. The first `topical` of them are the ones that topics are made of."""

    analyzer: Analyzer
    terms: list[str] = field(repr=False)
    words: list[str] = field(repr=False)  # the most common written form of each term
    page_counts: list[int] = field(repr=False)
    topical: int
    pages: int
    mean_length: float

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def _word_ids(self) -> _WordIds:
        return _WordIds(self.analyzer, self.terms)

    def ids(self, text: str) -> Ints:
        """The term ids of raw `text`, in order, as uint16."""
        ids = self.ids_of_words(split_words(normalize(text)))
        terms: Ints = ids[ids != _STOP_WORD]
        return terms

    def ids_of_words(self, words: Sequence[str]) -> Ints:
        """One id per word; stop words and unknown words get ids past the vocabulary's end."""
        return np.fromiter(map(self._word_ids.__getitem__, words), dtype=np.uint16, count=len(words))

    def known_id(self, word: str) -> int | None:
        """The id of a word's term, if that is in the vocabulary."""
        number = self._word_ids[word]
        return number if number < len(self) else None

    @cached_property
    def idf(self) -> Floats:
        """BM25's inverse document frequency for every possible id; unknown terms count as seen once."""
        counts = np.ones(TERM_IDS)
        counts[: len(self)] = self.page_counts
        return np.log1p((self.pages - counts + 0.5) / (counts + 0.5)).astype(np.float32)

    def to_json(self) -> dict[str, Any]:
        """The stop words are included, so that a later list cannot change a stored model."""
        stored = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return stored | {"analyzer": [self.analyzer.language, sorted(self.analyzer.stop_words)]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Vocabulary":
        """The reverse of `to_json`."""
        fields: dict[str, Any] = stored | {"analyzer": Analyzer(*stored["analyzer"])}
        return cls(**fields)


_MAX_TOPICAL = 30_000
_COMMONEST_TOPICAL = 0.3  # a term on a larger share of the pages says nothing about their topic
_FEW_PAGES = 300  # below this, a term on a single page is worth a place in the topics


def build_vocabulary(
    analyzer: Analyzer, texts: Sequence[str], suitable: Callable[[list[str]], Collection[str]] = set
) -> Vocabulary:
    """The vocabulary of `texts`, whatever their order. `suitable` narrows down the terms for topics."""
    word_counts: Counter[str] = Counter()
    page_counts: Counter[str] = Counter()
    for text in texts:
        words = split_words(normalize(text))
        word_counts.update(words)
        page_counts.update(set(map(analyzer.term, words)))
    del page_counts[""]
    forms: dict[str, str] = {}
    for word in sorted(word_counts, key=lambda word: (-word_counts[word], not word.islower(), word)):
        forms.setdefault(analyzer.term(word), word)

    kept = sorted(page_counts, key=lambda term: (-page_counts[term], term))[:MAX_TERMS]
    fewest, most = 1 if len(texts) < _FEW_PAGES else 2, max(_COMMONEST_TOPICAL * len(texts), 10)
    fitting = [term for term in kept if fewest <= page_counts[term] <= most and not _is_numbering(term)]
    allowed = suitable(fitting or kept)
    topical = [term for term in kept if term in allowed][:_MAX_TOPICAL]
    terms = list(dict.fromkeys(topical + kept))
    occurrences = sum(count for word, count in word_counts.items() if analyzer.term(word))
    return Vocabulary(
        analyzer,
        terms,
        words=[forms[term] for term in terms],
        page_counts=[page_counts[term] for term in terms],
        topical=len(topical),
        pages=len(texts),
        mean_length=occurrences / max(len(texts), 1),
    )


def _is_numbering(term: str) -> bool:
    return term.isdigit() and len(term) != 4  # years do say something
