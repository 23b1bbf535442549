"""Where words and sentences begin and end."""

import re

# `\w` leaves out combining marks, without which Arabic, Hebrew and Indic words fall apart.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0b82-\u0bd7"
WORD = re.compile(rf"[^\W_][\w{_MARKS}]*")

# A full stop after an initial or a short number ("19. Jahrhundert") ends no sentence; nor does a line
# break before a lower-case letter, which is only wrapping.
_SENTENCE_END = re.compile(
    r"""(?<!\b\w)(?<!\b\d\d)(?<!\b(?:St|Dr|Mr|ca|Nr|vs))[.!?…]+["'”“’»«)\]]*(?=\s+[^\sa-zß-ÿ])"""
    r"""|\n(?=\s*[^\sa-zß-ÿ])(?<![a-zß-ÿ,]\n)|\n\s*\n|\n(?=\s*[-–•*])"""
)


def split_words(text: str) -> list[str]:
    """The words of `text` as written."""
    return WORD.findall(text)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence or list item of `text` starts and ends."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [span for span in zip([0, *ends], [*ends, len(text)], strict=True) if WORD.search(text, *span)]


def split_sentences(text: str) -> list[str]:
    """The sentences and list items of `text`, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]
