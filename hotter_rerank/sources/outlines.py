"""Units in running text: TREC topics, Markdown sections, lists, paragraphs or lines."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

_TOPIC = re.compile(r"<(top|topic)(\s[^<>]*)?>(.*?)(?=</\1>|<\1[\s>]|\Z)", re.DOTALL | re.IGNORECASE)
_TOPIC_FIELD = re.compile(r"<(?:\w\w-)?(\w+)[^<>]*>\s*(?:(?:Number|Topic|Description):)?([^<]*)")
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n|<!--.*?-->", re.DOTALL)
_UNDERLINED = re.compile(r"^(?![-*+] )(\S.*)\n(?:(=){3,}|-{3,})[ \t]*$", re.MULTILINE)
_RULE = re.compile(r"^[ \t]*[-*_]{3,}[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|(?=[^\W\d]))(.+)")
_ITEM = re.compile(r"\s*(?:[-*+•–]|(\d+[.)]))\s+")

Lines = list[tuple[int, str]]


class Entry(NamedTuple):
    """A unit before it is checked."""

    line: int
    id: str
    title: str
    text: str


def read_outline(text: str) -> list[Entry]:
    if re.search(r"^\s*<top(ic)?[\s>]", text, re.IGNORECASE | re.MULTILINE):
        return list(_topics(text))
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
    text = _UNDERLINED.sub(lambda match: f"{'#' if match[2] else '##'} {match[1]}\n", text)
    lines = list(enumerate(_RULE.sub("", text).split("\n"), 1))
    headings = [place for place, (_, line) in enumerate(lines) if _HEADING.match(line)]
    if len(headings) > 1:
        return list(_sections(lines, headings))
    if headings:  # the title of a list, or of the only unit
        body = [(number, line) for number, line in lines[headings[0] + 1 :] if line.strip()]
        if not (body and all(_ITEM.match(line) for _, line in body)):
            return list(_sections(lines, headings))
        lines = body
    return [_entry(block) for block in _blocks(lines)]


def _topics(text: str) -> Iterator[Entry]:
    """The title is the query, as in most TREC runs."""
    line, counted = 1, 0
    for topic in _TOPIC.finditer(text):
        line, counted = line + text.count("\n", counted, topic.start()), topic.start()
        found = _TOPIC_FIELD.findall(topic[3])
        fields = {name.lower(): " ".join(html.unescape(value).split()) for name, value in found}
        number = re.search(r"""(?:number|id)=["']([^"']*)""", topic[2] or "")
        query = next(filter(None, map(fields.get, ("title", "query", "desc", "description"))), "")
        yield Entry(line, number[1] if number else fields.get("num", ""), "", query)


def _sections(lines: Lines, headings: list[int]) -> Iterator[Entry]:
    """A unit for each heading, except those that only group deeper ones."""
    matches = [match for place in headings if (match := _HEADING.match(lines[place][1]))]
    depths = [len(match[1]) for match in matches] + [0]
    for order, (start, end) in enumerate(zip(headings, [*headings[1:], len(lines)], strict=True)):
        text = _join(lines[start + 1 : end])
        is_document_title = order == 0 and len(headings) > 1 and depths[0] < min(depths[1:-1])
        if not is_document_title and (text or depths[order + 1] <= depths[order]):
            yield Entry(lines[start][0], "", matches[order][2].strip("#* \t"), text)


def _blocks(lines: Lines) -> list[Lines]:
    """Outermost list items if the text is a list; else paragraphs if there are several; else lines."""
    filled = [(number, line) for number, line in lines if line.strip()]
    if filled and (first := _ITEM.match(filled[0][1])):
        blocks: list[Lines] = []
        for number, line in filled:
            item = _ITEM.match(line)
            if item and _indent(line) <= _indent(filled[0][1]) and bool(item[1]) == bool(first[1]):
                blocks.append([])
            blocks[-1].append((number, line))
        return blocks
    paragraphs = [list(run) for has_text, run in groupby(lines, lambda x: bool(x[1].strip())) if has_text]
    return paragraphs if len(paragraphs) > 1 else [[line] for line in filled]


def _entry(block: Lines) -> Entry:
    """A first line above a list is the unit's title."""
    if len(block) > 1 and _ITEM.match(block[1][1]):
        return Entry(block[0][0], "", _join(block[:1]).removesuffix(":"), _join(block[1:]))
    return Entry(block[0][0], "", "", _join(block))


def _join(lines: Lines) -> str:
    bare = (line[item.end() :] if (item := _ITEM.match(line)) else line for _, line in lines)
    return "\n".join(filter(None, map(str.strip, bare)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
