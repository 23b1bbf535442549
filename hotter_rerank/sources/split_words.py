"""Rejoin the words that the end of a line or a page cut in two."""

import re
from dataclasses import replace

from hotter_rerank.sources.protocol import Leaf
from hotter_rerank.text.normalize import normalize

SOFT_HYPHEN = "\u00ad"
_FRAKTUR_HYPHEN = re.compile(r"=(?<=[a-zäöüßſ]{2}=)(?=\n[a-zäöüſ])")  # how OCR reads the double hyphen
_CUT_END = re.compile(rf"(?:[^\W\d_]|\u0364)[-\u2010¬⸗{SOFT_HYPHEN}]\Z")
_FIRST_WORD = re.compile(r"(\S+)\s*")


def rejoin_words(leaves: list[Leaf]) -> list[Leaf]:
    """Normalise each page. A word that runs over to the next page goes to the page where it starts."""
    texts = [leaf.text for leaf in leaves]
    for place in range(len(texts) - 1):
        if _CUT_END.search(texts[place][-2:]) and _adjacent(leaves[place], leaves[place + 1]):
            rest = _FIRST_WORD.match(texts[place + 1])
            body, _, last_line = texts[place].rpartition("\n")
            if rest and body and len(last_line) > 2 and rest[1].startswith(last_line[:-1]):
                texts[place] = body  # a catchword, by which old prints announce the next page
            elif rest and (rest[1][0].islower() or texts[place].endswith(SOFT_HYPHEN)):
                texts[place] += "\n" + rest[1]
                texts[place + 1] = texts[place + 1][rest.end() :]
    texts = [normalize(_FRAKTUR_HYPHEN.sub("-", text)) for text in texts]
    return [replace(leaf, text=text) for leaf, text in zip(leaves, texts, strict=True)]


def _adjacent(first: Leaf, second: Leaf) -> bool:
    return first.position is None or second.position in (None, first.position + 1)
