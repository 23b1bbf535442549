"""Tell running text from OCR debris, in which a unit could hide."""

from typing import Literal

import numpy as np

from hotter_rerank.model.vocabulary import TERM_IDS, Vocabulary
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import split_words

Condition = Literal["legible", "blank", "illegible"]

_FEWEST_WORDS = 3
_FEWEST_TO_JUDGE = 20
_LEAST_KNOWN = 0.55
# OCR that always misreads a letter makes its errors known words, but it spoils the function words too.
# Running text has about twice these shares of them.
_LEAST_FUNCTION_WORDS = {"english": 0.2, "german": 0.27}


class Legibility:
    """A word is known if it is a function word, or if the model has seen it on two pages."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._recurs = np.zeros(TERM_IDS, dtype=bool)
        self._recurs[: len(vocabulary)] = np.array(vocabulary.page_counts) > 1
        self._least_function_words = _LEAST_FUNCTION_WORDS.get(vocabulary.analyzer.language)

    def of(self, text: str) -> Condition:
        """The condition of one page. Text in another language than the model's is illegible too."""
        words = [word for word in split_words(normalize(text)) if not word.isdigit()]
        if len(words) < _FEWEST_TO_JUDGE:
            return "blank" if len(words) < _FEWEST_WORDS else "legible"
        stop_words = self._vocabulary.analyzer.stop_words
        function_words = sum(len(word) > 1 and word.lower() in stop_words for word in words) / len(words)
        known = function_words + self._recurs[self._vocabulary.ids_of_words(words)].mean()
        if self._least_function_words is None:  # inflecting languages repeat far fewer of their words
            return "illegible" if known < _LEAST_KNOWN / 2 else "legible"
        return (
            "illegible" if known < _LEAST_KNOWN or function_words < self._least_function_words else "legible"
        )
