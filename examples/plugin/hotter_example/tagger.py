"""A tagger that knows one rule: a capital letter inside a sentence marks a German noun, or else a name."""

from hotter_rerank.text.tagging import Tagger


def open_capitals(language: str) -> Tagger:
    """Every other word gets the tag X."""
    capitalised = "NOUN" if language == "german" else "PROPN"
    return lambda words: [
        capitalised if place and word.istitle() else "X" for place, word in enumerate(words)
    ]
