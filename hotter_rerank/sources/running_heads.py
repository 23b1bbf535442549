"""Find running headers, footers and page numbers by how they recur on nearby pages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hotter_rerank.sources.protocol import Leaf

_EDGE_LINES = 3  # how many lines at the top and at the bottom may be running
_LONGEST = 160  # characters
_NEARBY = 6  # pages on either side

_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_NUMBER = re.compile(rf"(?<![\w§])(?<!\d[.,])(?:\d{{1,4}}|{_ROMAN})(?!\w|[.,]\d)(?<=\w)", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ORNAMENT = r"[-–—.·•*|~()\[\] ]*"
_BARE_NUMBER = re.compile(
    rf"{_ORNAMENT}(?:(?:page|seite|[ps]\.) ?)?(\d{{1,4}})(?: ?(?:/|of|von) ?\d+)?{_ORNAMENT}", re.I
)
# These count something else, though they too may go up by one from page to page.
_OTHER_COUNTER = re.compile(
    r"(?:chapter|kapitel|lesson|lektion|unit|section|part|teil|exercise|aufgabe|übung|figure|fig\.|"
    r"abbildung|abb\.|table|tabelle|§) ?\Z",
    re.IGNORECASE,
)


class _Sign(NamedTuple):
    """What a line would share with its like on other pages."""

    at_top: bool
    words: str | None  # None where the words may change, as section titles beside a page number do
    offset: int | None  # the number in the line less the page's position


_Line = dict[_Sign, str | None]  # with the page number that each sign implies


def bare_page_number(line: str) -> str | None:
    """The number in a line such as "— 15 —" or "Page 3 of 20"."""
    match = _BARE_NUMBER.fullmatch(line) if len(line) < 30 else None
    return match[1] if match else None


def drop_running_heads(leaves: list[Leaf]) -> list[Leaf]:
    """Remove them from the pages of one book. A page number becomes the label of a page without one."""
    pages = [[line for line in map(str.strip, leaf.text.split("\n")) if line] for leaf in leaves]
    edges = [
        _edges(lines, leaf.position or place + 1)
        for place, (leaf, lines) in enumerate(zip(leaves, pages, strict=True))
    ]
    # A page with a single line is no witness: that line may be all its text.
    signs = [
        {sign for edge in both for line in edge for sign in line} if len(lines) > 1 else set()
        for lines, both in zip(pages, edges, strict=True)
    ]
    cleaned = []
    for place, leaf in enumerate(leaves):
        others = range(max(0, place - _NEARBY), min(len(pages), place + 1 + _NEARBY))
        own = set(pages[place])
        nearby = [_evidence(signs[other], pages[other], own) for other in others if other != place]
        lines, number = _trim(pages[place], edges[place], nearby, leaf.label)
        cleaned.append(replace(leaf, text="\n".join(lines), label=leaf.label or number))
    return cleaned


def _evidence(signs: set[_Sign], lines: list[str], own: set[str]) -> set[_Sign]:
    """A second copy of a page repeats its first lines too, so only its page number counts."""
    is_copy = len(own.intersection(lines)) > 0.8 * len(own)
    return {sign for sign in signs if sign.offset is not None} if is_copy else signs


def _edges(lines: list[str], position: int) -> tuple[list[_Line], list[_Line]]:
    """The top and bottom lines, outermost first. Unless the page is nearly empty, they leave a middle."""
    depth = min(_EDGE_LINES, max(1, (len(lines) - 1) // 2))
    top = [dict(_signs(line, True, position)) for line in lines[:depth]]
    return top, [dict(_signs(line, False, position)) for line in lines[::-1][:depth]]


def _signs(line: str, at_top: bool, position: int) -> Iterator[tuple[_Sign, str | None]]:
    if len(line) > _LONGEST:
        return
    for match in _NUMBER.finditer(line):
        before, after = line[: match.start()], line[match.end() :]
        if _OTHER_COUNTER.search(before[-12:]):
            continue
        offset, left, right = _value(match[0]) - position, _letters(before), _letters(after)
        if not (left and right and line.endswith(".")):  # that would be a sentence
            yield _Sign(at_top, left + right, offset), match[0]
        if not (left and right) and (at_top or not line.endswith(".")):  # that would be a footnote
            yield _Sign(at_top, None, offset), match[0]
    yield _Sign(at_top, "".join(line.casefold().split()), None), None


def _trim(
    lines: list[str], edges: tuple[list[_Line], list[_Line]], nearby: list[set[_Sign]], label: str | None
) -> tuple[list[str], str | None]:
    """The lines between the running ones, and the page number among those."""
    top, bottom = (list(_running_lines(edge, nearby)) for edge in edges)
    for running, place in ((top, 0), (bottom, -1)):
        unnumbered = len(lines) > 1 and not running and not any(top + bottom)
        if unnumbered and (number := _lone_number(lines[place], label, len(nearby))):
            running.append(number)
    return lines[len(top) : len(lines) - len(bottom)], next(filter(None, top + bottom), None)


def _running_lines(edge: list[_Line], nearby: list[set[_Sign]]) -> Iterator[str | None]:
    """The page number, if any, of each running line from the edge inwards."""
    numbered = False  # a second rising number belongs to a heading
    for line in edge:
        found = [
            number for sign, number in line.items() if not (numbered and number) and _recurs(sign, nearby)
        ]
        if not found:
            return
        numbered = numbered or found[0] is not None
        yield found[0]


def _lone_number(line: str, label: str | None, neighbours: int) -> str | None:
    """Plain digits may number a chapter, so they count only where pages are too few to compare."""
    if line == label:
        return label
    return bare_page_number(line) if neighbours < 2 or not line[0].isdigit() else None


def _recurs(sign: _Sign, nearby: list[set[_Sign]]) -> bool:
    """The less a sign says, the more pages must agree with it."""
    if sign.words is None:
        needed = 4
    elif sign.offset is None:
        needed = 1 if len(nearby) == 1 else 2
    else:
        needed = 1 if len(nearby) < 5 else 2
    return sum(sign in signs for signs in nearby) >= needed


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    digits = [{"x": 10, "v": 5, "l": 50}.get(letter, 1) for letter in number.lower()]
    pairs = zip(digits, [*digits[1:], 0], strict=True)
    return sum(-digit if digit < following else digit for digit, following in pairs)
