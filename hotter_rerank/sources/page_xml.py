"""The reader for PAGE XML, as written by OCR-D, Transkribus and eScriptorium."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hotter_rerank.sources.markup import Element, local_name, number_of, read_xml
from hotter_rerank.sources.protocol import Leaf, Report, UnreadableError
from hotter_rerank.sources.regions import Region, assemble

_TEXT_REGIONS = ("{*}TextRegion", "{*}TableCell")  # the second is Transkribus's own
_CUSTOM_INDEX = re.compile(r"readingOrder\s*\{\s*index:\s*(\d{1,9})")
_CUSTOM_TYPE = re.compile(r"structure\s*\{[^}]*?type:\s*([^;}]+)")


def read_page_xml(path: Path, report: Report) -> list[Leaf]:
    leaves = page_xml_leaves(read_xml(path))
    if not leaves:
        raise UnreadableError(path, "has no PAGE Page element")
    return leaves


def page_xml_leaves(root: Element) -> list[Leaf]:
    return [assemble(map(_region, _in_reading_order(page))) for page in root.iterchildren("{*}Page")]


def _in_reading_order(page: Element) -> list[Element]:
    """Regions that the reading order leaves out come last."""
    names = [name for order in page.iterchildren("{*}ReadingOrder") for name in _references(order)]
    ranks = {name: rank for rank, name in enumerate(names)}

    def rank(region: Element) -> int:
        around = (one.get("id", "") for one in (region, *region.iterancestors()))
        return next((ranks[name] for name in around if name in ranks), len(ranks))

    return sorted(page.iter(*_TEXT_REGIONS), key=rank) if ranks else _by_index(page.iter(*_TEXT_REGIONS))


def _references(group: Element) -> Iterator[str]:
    if name := group.get("regionRef"):
        yield name
    for member in _by_index(group):
        yield from _references(member)


def _by_index(elements: Iterable[Element]) -> list[Element]:
    """Sorted where each has an index and all are siblings; else as written."""
    listed = [one for one in elements if local_name(one) not in ("UserDefined", "Labels")]
    if len(listed) < 2 or listed[0].getparent() is not listed[-1].getparent():
        return listed
    indexes = {one: index for one in listed if (index := _index(one)) is not None}
    return sorted(listed, key=indexes.__getitem__) if len(indexes) == len(listed) else listed


def _index(element: Element) -> int | None:
    custom = _CUSTOM_INDEX.search(element.get("custom", ""))
    return int(custom[1]) if custom and element.get("index") is None else number_of(element, "index")


def _region(region: Element) -> Region:
    custom = _CUSTOM_TYPE.search(region.get("custom", ""))
    lines = [_line(line) for line in _by_index(region.iterchildren("{*}TextLine"))]
    if not any(lines) and region.find("{*}TextRegion") is None:  # else its text repeats that of its parts
        lines = _transcription(region).split("\n")
    return Region(region.get("type") or (custom[1] if custom else ""), lines)


def _line(line: Element) -> str:
    return _transcription(line) or " ".join(map(_word, line.iterchildren("{*}Word"))).strip()


def _word(word: Element) -> str:
    return _transcription(word) or "".join(map(_transcription, word.iterchildren("{*}Glyph")))


def _transcription(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    for reading in _by_index(element.iterchildren("{*}TextEquiv")):
        for form in ("{*}Unicode", "{*}PlainText"):
            for text in reading.iterchildren(form):
                if text.text and text.text.strip():
                    return text.text.strip()
    return ""
