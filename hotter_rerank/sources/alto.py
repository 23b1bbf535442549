"""The reader for ALTO, of any version."""

import re
from collections.abc import Iterator
from pathlib import Path

from hotter_rerank.sources.markup import Element, local_name, read_xml
from hotter_rerank.sources.protocol import Leaf, Report, UnreadableError
from hotter_rerank.sources.regions import Region, assemble
from hotter_rerank.sources.split_words import SOFT_HYPHEN

_HYPHENS = f"-\u2010¬⸗{SOFT_HYPHEN}"
_CLOSING = ".,;:!?)]" + _HYPHENS
_MARGIN_ROLES = {"TopMargin": "header", "BottomMargin": "footer"}
_LONGEST_RUNNING_HEAD = 100  # characters; more in a margin is a footnote, or badly measured text


def read_alto(path: Path, report: Report) -> list[Leaf]:
    leaves = alto_leaves(read_xml(path))
    if not leaves:
        raise UnreadableError(path, "has no ALTO Page element")
    return leaves


def alto_leaves(root: Element) -> list[Leaf]:
    roles = {tag.get("ID", ""): tag.get("LABEL", "") for tag in root.iterfind("{*}Tags/*")}
    references = root.iterfind("{*}ReadingOrder//{*}ElementRef")
    order = [name for reference in references for name in reference.get("REF", "").split()]
    ranks = {name: rank for rank, name in enumerate(order)}
    return [
        assemble(_regions(page, roles, ranks), page.get("PRINTED_IMG_NR", "").strip() or None)
        for page in root.iterfind("{*}Layout/{*}Page")
    ]


def _regions(page: Element, roles: dict[str, str], ranks: dict[str, int]) -> Iterator[Region]:
    # The schema lists the margins first, but notes in them are read after the text.
    spaces = sorted(page, key=lambda space: local_name(space).endswith("Margin"))
    blocks = {block: space for space in spaces for block in space.iter("{*}TextBlock")}
    for block in _in_reading_order(list(blocks), ranks):
        lines = _lines(block)
        role = next(filter(None, map(roles.get, block.get("TAGREFS", "").split())), "")
        if not role and sum(map(len, lines)) <= _LONGEST_RUNNING_HEAD:
            role = _MARGIN_ROLES.get(local_name(blocks[block]), "")
        yield Region(role, lines)


def _in_reading_order(blocks: list[Element], ranks: dict[str, int]) -> list[Element]:
    """By ReadingOrder (ALTO 4.3), else along IDNEXT links, else as written."""
    if ranks:
        return sorted(blocks, key=lambda block: _rank(block, ranks))
    by_id = {block.get("ID", ""): block for block in blocks if block.get("ID")}
    followers = {block.get("IDNEXT") for block in blocks} - {None}
    ordered: dict[Element, None] = {}
    for start in sorted(blocks, key=lambda block: block.get("ID") in followers):
        block: Element | None = start
        while block is not None and block not in ordered:
            ordered[block] = None
            block = by_id.get(block.get("IDNEXT", ""))
    return list(ordered)


def _rank(block: Element, ranks: dict[str, int]) -> int:
    """A reference may name the block, a block around it, or its lines."""
    relatives = (block, *block.iterancestors(), *block)
    return next((ranks[name] for one in relatives if (name := one.get("ID", "")) in ranks), len(ranks))


def _lines(block: Element) -> list[str]:
    lines: list[str] = []
    written = None  # the whole word that stands for the last first half: "" if none was given
    for line in block.iterchildren("{*}TextLine"):
        text, spaced = "", False
        for part in line.iterchildren("{*}String", "{*}SP", "{*}HYP"):
            content, kind = part.get("CONTENT"), part.get("SUBS_TYPE")
            if kind == "HypPart1":
                written = part.get("SUBS_CONTENT", "")
                text += " " + (written or _hyphenated(content or ""))
            elif kind == "HypPart2" and (word := part.get("SUBS_CONTENT") if written is None else written):
                if lines and not text:
                    lines[-1] += _lost_punctuation(content or "", word)
                written = ""
            elif content is None:
                spaced = True
            elif local_name(part) == "HYP":
                text = text if written else _hyphenated(text)
            else:
                # Without an SP before it, punctuation belongs to the last word.
                text += " " + content if spaced or content.strip(_CLOSING) else content
                spaced, written = False, ""
        lines.append(text)
    return lines


def _hyphenated(text: str) -> str:
    return text.rstrip(_HYPHENS) + "-"


def _lost_punctuation(second_half: str, whole_word: str) -> str:
    """Some producers leave it out of SUBS_CONTENT."""
    return re.split(r"\w", second_half)[-1] if whole_word[-1].isalnum() else ""
