"""Text to terms: the stems of its content words."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

import Stemmer

from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import WORD, split_words

_LONGEST_WORD = 64  # anything longer is OCR debris or encoded data
_REMEMBERED_WORDS = 300_000


class Token(NamedTuple):
    """One content word, with its place in the normalised text."""

    term: str
    word: str
    start: int
    end: int


class _Stems(dict[str, str]):
    """Word to term, worked out once per word. Stop words map to the empty string."""

    def __init__(self, language: str, stop_words: frozenset[str]) -> None:
        self._stop_words = stop_words
        self._stemmer = Stemmer.Stemmer(language, 0)
        self._lock = threading.Lock()  # a Snowball stemmer keeps state

    def __missing__(self, word: str) -> str:
        lower = word.lower()
        is_noise = len(lower) > _LONGEST_WORD or (len(lower) == 1 and not lower.isdigit())
        with self._lock:
            term: str = "" if is_noise or lower in self._stop_words else self._stemmer.stemWord(lower)
            if len(self) >= _REMEMBERED_WORDS:
                self.clear()
            self[word] = term
        return term


class Analyzer:
    """Splits text into terms for one language. Safe to share between threads."""

    def __init__(self, language: str, stop_words: Iterable[str]) -> None:
        self.language = language
        self.stop_words = frozenset(stop_words)
        self._stems = _Stems(language, self.stop_words)

    @classmethod
    def for_language(cls, language: str) -> "Analyzer":
        """The analyzer with today's stop words. A model keeps the list that it was trained with."""
        from hotter_rerank.text.languages import language_named, stop_words

        language = language_named(language)
        return cls(language, stop_words(language))

    def term(self, word: str) -> str:
        """The term of one word, or "" for a stop word."""
        return self._stems[word]

    def terms(self, text: str) -> list[str]:
        """The terms of raw `text`, in order."""
        return list(filter(None, map(self._stems.__getitem__, split_words(normalize(text)))))

    def tokens(self, normalized: str) -> list[Token]:
        """The same terms with their words and offsets, for a text that is already normalised."""
        stems = self._stems
        return [
            Token(term, match[0], *match.span())
            for match in WORD.finditer(normalized)
            if (term := stems[match[0]])
        ]
