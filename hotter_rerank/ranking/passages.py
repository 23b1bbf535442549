"""The few sentences of a page that show a keyword best."""

from collections.abc import Sequence

from hotter_rerank.model.topics import Topics
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import WORD, sentence_spans
from hotter_rerank.topics.segmentation import best_passage

_LONGEST_PASSAGE = 480  # characters; tables and OCR make endless sentences


def passage_spans(topics: Topics, text: str, topic: int, keywords: Sequence[int]) -> list[tuple[int, int]]:
    """For each keyword's term id, where its passage starts and ends in the normalised `text`."""
    text = normalize(text)
    spans = sentence_spans(text)
    sentences = [topics.vocabulary.ids(text[start:end]) for start, end in spans]
    found = []
    for keyword in keywords:
        run = spans[best_passage(sentences, topics.term_topics, topic, keyword)] or [(0, 0)]
        found.append(_shortened(topics, text, run[0][0], run[-1][1], keyword))
    return found


def _shortened(topics: Topics, text: str, start: int, end: int, keyword: int) -> tuple[int, int]:
    if end - start <= _LONGEST_PASSAGE:
        return start, end
    words = list(WORD.finditer(text, start, end))
    centre = next(
        (word for word in words if topics.vocabulary.known_id(word[0]) == keyword), words[0]
    ).start()
    first = max(start, min(centre - _LONGEST_PASSAGE // 2, end - _LONGEST_PASSAGE))
    inside = [word for word in words if first <= word.start() and word.end() <= first + _LONGEST_PASSAGE]
    return (inside[0].start(), inside[-1].end()) if inside else (first, first + _LONGEST_PASSAGE)


def passage_at(text: str, start: int, end: int) -> str:
    """A passage as it is shown: on one line."""
    return " ".join(normalize(text)[start:end].split())
