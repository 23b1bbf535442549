"""Keep topics to some parts of speech (HOTTER, section 4.1)."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from hotter_rerank import plugins
from hotter_rerank.errors import InputError, PluginError
from hotter_rerank.progress import Progress, silent
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import WORD, split_sentences

NO_TAGGER = "none"  # takes back the tagger of an earlier model
UNIVERSAL_TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
_DEFAULT_TAGS = "NOUN,PROPN"
_ENOUGH_VOTES = 5  # tagging is slow, so sentences of well-known terms are skipped
_LONGEST_SENTENCE = 100  # in words; tables and OCR make endless ones
_WORD_OR_MARK = re.compile(rf"{WORD.pattern}|\S")

Tagger = Callable[[list[str]], Sequence[str]]  # a sentence's words and marks -> a universal tag for each


class TaggerOpener(Protocol):
    """A plugin of the group `hotter_rerank.taggers`."""

    def __call__(self, language: str) -> Tagger:
        """The tagger for a language such as "german". Raises InputError if there is none."""
        ...


def parse_tagger(setting: str) -> tuple[TaggerOpener, frozenset[str]]:
    """The plugin and the tags to keep, from "hanta" or "hanta:NOUN,PROPN,ADJ"."""
    name, _, listed = setting.partition(":")
    tags = frozenset(tag.strip().upper() for tag in (listed or _DEFAULT_TAGS).split(","))
    if unknown := sorted(tags.difference(UNIVERSAL_TAGS)):
        raise InputError(f"{unknown[0]!r} is no part of speech. Choose from {', '.join(UNIVERSAL_TAGS)}.")
    return plugins.load("taggers", name), tags


def terms_tagged(
    setting: str,
    analyzer: Analyzer,
    texts: Sequence[str],
    terms: Collection[str],
    progress: Progress = silent,
) -> set[str]:
    """Those of `terms` that have one of the setting's tags in at least half of their tagged occurrences.

    Deciding once per term means that neither queries nor later pages need the tagger.
    """
    opener, wanted = parse_tagger(setting)
    tagger = opener(analyzer.language)
    seen = dict.fromkeys(terms, 0)
    votes: Counter[str] = Counter()
    for done, text in enumerate(sorted(texts)):  # sorted, so that the pages' order does not matter
        progress("Tagging words", done, len(texts))
        for words in _sentences(text):
            found = {place: term for place, word in enumerate(words) if (term := analyzer.term(word)) in seen}
            if any(seen[term] < _ENOUGH_VOTES for term in found.values()):
                tags = tagger(words)
                if len(tags) != len(words) or not set(tags).issubset(UNIVERSAL_TAGS):
                    raise PluginError(f"The tagger {setting!r} did not give one universal tag per word.")
                for place, term in found.items():
                    seen[term] += 1
                    votes[term] += tags[place] in wanted
    kept = {term for term, count in votes.items() if 2 * count >= seen[term]}
    if terms and not kept:
        raise InputError(f"The tagger {setting!r} found no word that is {' or '.join(sorted(wanted))}.")
    return kept


def _sentences(text: str) -> list[list[str]]:
    return [
        words[start : start + _LONGEST_SENTENCE]
        for words in map(_WORD_OR_MARK.findall, split_sentences(normalize(text)))
        for start in range(0, len(words), _LONGEST_SENTENCE)
    ]
