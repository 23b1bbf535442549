"""The reader for EPUB 2 and 3."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from hotter_rerank.sources.archives import check_markup_size, open_archive
from hotter_rerank.sources.flow import Flow
from hotter_rerank.sources.html_text import add_html, semantics
from hotter_rerank.sources.markup import Element, parse_html, parse_xml, text_of
from hotter_rerank.sources.metadata import dublin_core
from hotter_rerank.sources.protocol import Leaf, Report, UnreadableError

_NCX = "application/x-dtbncx+xml"


def read_epub(path: Path, report: Report) -> list[Leaf]:
    with open_archive(path) as archive:
        book = _Book(archive, path)
        chapters = book.chapters()
        if book.encrypted() & set(chapters):
            raise UnreadableError(path, "is encrypted (DRM); ask the publisher for a copy without it")
        book.check_size(chapters)
        page_starts, flow = book.page_starts(report), Flow()
        for name in chapters:
            try:
                root = book.parse(name, html=True)
            except UnreadableError as error:
                report(error.problem)
                continue
            if "" in page_starts[name]:
                flow.start_page(page_starts[name].pop(""))
            flow.start_chapter()
            add_html(flow, root, page_starts[name])
    leaves = flow.leaves(book.metadata())
    if not any(leaf.text for leaf in leaves):
        raise UnreadableError(path, "holds no text; if its pages are pictures, run OCR on them first")
    return leaves


class _Book:
    """The package document of an EPUB, and the files that it names."""

    def __init__(self, archive: ZipFile, path: Path) -> None:
        self._archive, self._path = archive, path
        self._members = {unicodedata.normalize("NFC", name): name for name in archive.namelist()}
        rootfile = self.parse("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
        if rootfile is None:
            raise UnreadableError(path, "is no EPUB: its container names no package")
        self._package_name = _resolve("", rootfile.get("full-path", ""))
        self._package = self.parse(self._package_name)
        self._items = {item.get("id"): item for item in self._package.iterfind("{*}manifest/{*}item")}

    def check_size(self, names: list[str]) -> None:
        members = [self._members[name] for name in names if name in self._members]
        check_markup_size(self._archive, members, self._path)

    def parse(self, name: str, html: bool = False) -> Element:
        if name not in self._members:
            raise UnreadableError(self._path, f"lacks its part {name}")
        self.check_size([name])
        content = self._archive.read(self._members[name])
        return (parse_html if html else parse_xml)(content, Path(f"{self._path}/{name}"))

    def chapters(self) -> list[str]:
        """The text documents of the spine, without the table of contents."""
        names = []
        for reference in self._package.iterfind("{*}spine/{*}itemref"):
            item = self._items.get(reference.get("idref"))
            if item is None:
                names.append(reference.get("idref", ""))  # reported as lacking
                continue
            if not _is_markup(item):
                item = self._items.get(item.get("fallback", ""), item)
            if _is_markup(item) and not _is_navigation(item):
                names.append(self._name(item))
        return list(dict.fromkeys(names))

    def encrypted(self) -> set[str]:
        if "META-INF/encryption.xml" not in self._members:
            return set()
        references = self.parse("META-INF/encryption.xml").iter("{*}CipherReference")
        return {_resolve("", reference.get("URI", "")) for reference in references}

    def page_starts(self, report: Report) -> defaultdict[str, dict[str, str]]:
        """Document -> id -> printed label, from the page list of EPUB 3 or else of EPUB 2."""
        starts: defaultdict[str, dict[str, str]] = defaultdict(dict)
        items = self._items.values()
        for item in [
            *filter(_is_navigation, items),
            *(one for one in items if one.get("media-type") == _NCX),
        ]:
            name = self._name(item)
            try:
                for link, label in _page_links(self.parse(name, html=_is_navigation(item))):
                    starts[_resolve(name, link)][unquote(link.partition("#")[2])] = label
            except UnreadableError as error:
                report(error.problem)
            if starts:
                break
        return starts

    def metadata(self) -> dict[str, str]:
        return dublin_core(self._package)

    def _name(self, item: Element) -> str:
        return _resolve(self._package_name, item.get("href", ""))


def _page_links(root: Element) -> Iterator[tuple[str, str]]:
    for navigation in root.iter("{*}nav"):
        if "page-list" in semantics(navigation):
            yield from ((link.get("href", ""), text_of(link)) for link in navigation.iter("{*}a"))
    for target in root.iter("{*}pageTarget"):
        for content in target.iterchildren("{*}content"):
            yield content.get("src", ""), text_of(target.find("{*}navLabel")) or target.get("value", "")


def _is_markup(item: Element) -> bool:
    return item.get("media-type", "xml").endswith(("xml", "html"))


def _is_navigation(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _resolve(document: str, link: str) -> str:
    """The member of the archive that a link in `document` leads to."""
    target = posixpath.join(posixpath.dirname(document), unquote(link.partition("#")[0]))
    return unicodedata.normalize("NFC", posixpath.normpath(target).lstrip("/"))
