"""XML and HTML parsing that loads no DTD, no external entity and nothing from the network."""

import re
from html.entities import html5
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from hotter_rerank.sources.decoding import decode
from hotter_rerank.sources.protocol import UnreadableError, naming

Element: TypeAlias = etree._Element

_SAFE: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_NAMED_ENTITY = re.compile(rb"&(\w{2,32};)")


def read_xml(path: Path) -> Element:
    with naming(path):
        return parse_xml(path.read_bytes(), path)


def parse_xml(content: bytes, path: Path) -> Element:
    if b"<!DOCTYPE" in content[:2000] and b"<!ENTITY" not in content:
        content = _NAMED_ENTITY.sub(_numbered, content)  # the DTD that we do not load would define them
    try:
        parser: etree.XMLParser = etree.XMLParser(**_SAFE)
        return etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise _malformed(error, path) from error


def parse_html(content: bytes, path: Path) -> Element:
    """Parse XHTML as XML, since HTML has no empty `<span/>`; and anything else as browsers do."""
    try:
        return parse_xml(content, path)
    except UnreadableError:
        text = decode(content, path)
        if text.lstrip().startswith("<?xml") and "</html" not in text.lower():
            raise  # cut short
    text = re.sub(r"<(title|script|style|span|a)\b([^<>]*)/>", r"<\1\2></\1>", text)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True)
    root: Element | None = etree.fromstring(text.encode(errors="replace"), parser)
    if root is None or parser.error_log.filter_from_fatals():
        raise UnreadableError(path, "is empty, or not readable as HTML")
    return root


def root_name(path: Path) -> str:
    """The name of the root element, read from the start of the file alone."""
    parser = etree.XMLPullParser(events=["start"], recover=True, **_SAFE)
    with naming(path), path.open("rb") as file:
        chunk = file.read(1024).lstrip()
        while chunk:
            try:
                parser.feed(chunk)
            except etree.XMLSyntaxError as error:
                raise _malformed(error, path) from error
            for _, element in parser.read_events():
                return local_name(element)
            chunk = file.read(1024)
    return local_name(read_xml(path))  # names the fault


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(element: Element | None) -> str:
    """All text below `element`, on one line."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


def number_of(element: Element, attribute: str) -> int | None:
    match = re.fullmatch(r"\s*(-?\d{1,9})\s*", element.get(attribute, ""))
    return int(match[1]) if match else None


def _numbered(match: re.Match[bytes]) -> bytes:
    characters = html5.get(match[1].decode())
    return b"".join(b"&#%d;" % ord(character) for character in characters) if characters else match[0]


def _malformed(error: etree.XMLSyntaxError, path: Path) -> UnreadableError:
    cause = " ".join(re.sub(r", line \d+, column \d+$", "", error.msg).split())
    return UnreadableError(path, f"is not well-formed XML: {cause}", error.lineno or None)
