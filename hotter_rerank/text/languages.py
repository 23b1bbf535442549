"""The languages that we know: their names, stop words and detection."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

import Stemmer
import stop_words as stop_word_lists
import tantivy

from hotter_rerank.errors import InputError
from hotter_rerank.text.words import split_words

LANGUAGES: tuple[str, ...] = tuple(name for name in Stemmer.algorithms() if not name.endswith("porter"))

# The packaged English list would drop "world", "state" and "work".
_ENGLISH = """
    a about above across after again against all also although am among an and another any are as at be
    because been before being below between both but by can cannot could d did do does doing down during each
    either else for from further had has have having he her here hers herself him himself his how however i
    if in into is it its itself just ll m may me might more most much must my myself neither no nor not now
    of off on once only onto or other others our ours ourselves out over own re s same shall she should since
    so some such t than that the their theirs them themselves then there therefore these they this those
    though through thus to too toward towards under until up upon ve very was we were what when where whether
    which while who whom whose why will with within without would yet you your yours yourself yourselves
"""
# Here the packaged lists hold content words too, so we keep only those that Snowball lists as well.
_TOO_EAGER = frozenset({"finnish", "french", "italian", "portuguese", "russian", "spanish", "swedish"})


def language_named(name: str) -> str:
    """Resolve "de", "de-AT" or "German" to "german"."""
    wanted = name.strip().lower().replace("_", "-").partition("-")[0]
    language: str = stop_word_lists.LANGUAGE_MAPPING.get(wanted, wanted)
    if language not in LANGUAGES:
        raise InputError(f"Unknown language {name!r}. Choose one of: {', '.join(LANGUAGES)}.")
    return language


@cache
def stop_words(language: str) -> frozenset[str]:
    """The function words of `language`, in lower case; empty where no list exists."""
    if language == "english":
        return frozenset(_ENGLISH.split())
    if language not in stop_word_lists.AVAILABLE_LANGUAGES:
        return frozenset()
    words = frozenset(word.lower() for word in stop_word_lists.get_stop_words(language))
    if language in _TOO_EAGER:
        builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
        snowball = builder.filter(tantivy.Filter.stopword(language)).build()
        return frozenset(word for word in words if not snowball.analyze(word))
    return words


def detect_language(texts: Iterable[str]) -> str:
    """The language whose stop words are most frequent in `texts`; English if there are none."""
    counts = Counter(word.lower() for text in texts for word in split_words(text))

    def evidence(language: str) -> tuple[int, bool]:
        return sum(counts[word] for word in stop_words(language) if len(word) > 1), language == "english"

    return max(LANGUAGES, key=evidence)
