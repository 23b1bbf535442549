"""Undo what typesetting and OCR did to words."""

import re
import unicodedata

_INVISIBLE = re.compile("\u00ad[ \t]*\r?\n[ \t]*|[\u00ad\u200b\u2060\ufeff\x00\ud800-\udfff]")
_SUPERSCRIPT_E = re.compile("([aouAOU])\u0364")  # the umlaut of old German print
_LINE_END_HYPHEN = re.compile(r"[-\u2010¬⸗](?<=[^\W\d_].)[ \t]*\r?\n[ \t]*([^\W\d_]+)")
# "Ein-\nund Ausfuhr" holds two words, not one.
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "sowie"})


def normalize(text: str) -> str:
    """Return `text` in NFKC (which maps the long s and ligatures), with split words rejoined."""
    if not text.isascii() or "\x00" in text:
        text = _SUPERSCRIPT_E.sub("\\1\u0308", _INVISIBLE.sub("", text))
        text = unicodedata.normalize("NFKC", text).replace("\ua75b", "r")  # round r
    return _LINE_END_HYPHEN.sub(_rejoin, text)


def _rejoin(match: re.Match[str]) -> str:
    rest = match[1]
    if rest in _CONJUNCTIONS:
        return f"- {rest}"
    return rest if rest[0].islower() else f"-{rest}"
