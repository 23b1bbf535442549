"""The reader for a METS file and the ALTO, PAGE or hOCR files that it lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hotter_rerank.sources.alto import alto_leaves
from hotter_rerank.sources.hocr import hocr_leaves
from hotter_rerank.sources.markup import Element, local_name, number_of, parse_html, read_xml
from hotter_rerank.sources.mets_files import ListedFile, listed_files
from hotter_rerank.sources.mods import mets_metadata
from hotter_rerank.sources.page_xml import page_xml_leaves
from hotter_rerank.sources.protocol import Leaf, Problem, Report, UnreadableError, naming

_READERS = {"alto": alto_leaves, "PcGts": page_xml_leaves, "html": hocr_leaves}

_Page = tuple[str | None, list[ListedFile]]  # its printed label and its full texts, the best first


def read_mets(path: Path, report: Report) -> Iterator[Leaf]:
    """Pages without a full text are left out, and keep their position."""
    root = _read_root(path)
    files = listed_files(root, path.parent)
    _check_full_text(files, path)
    metadata, pages = mets_metadata(root), _pages(root, files)
    texts = _FullTexts(Counter(file for _, choices in pages for file in choices))
    found = False
    for position, (label, choices) in enumerate(pages, 1):
        present = [file for file in choices if file.path]
        if choices and not present:
            report(Problem(str(path), choices[0].line, _absence(choices[0])))
        if leaf := texts.best(present, report):
            found = True
            yield replace(leaf, label=label or leaf.label, metadata=metadata, loose=False, position=position)
    if not found:
        raise UnreadableError(path, "links no page to a readable ALTO, PAGE or hOCR file")


def linked_files(path: Path) -> set[Path]:
    """The files that would repeat this book: its full texts, and other renditions such as a PDF."""
    root = _read_root(path)
    files = listed_files(root, path.parent)
    readable = any(file.path for _, choices in _pages(root, files) for file in choices)
    return {file.path for file in files.values() if file.path} if readable else set()


def _read_root(path: Path) -> Element:
    root = next(read_xml(path).iter("{*}mets"), None)  # a harvested record has an OAI-PMH envelope
    if root is None:
        raise UnreadableError(path, "holds no METS record")
    return root


def _check_full_text(files: dict[str, ListedFile], path: Path) -> None:
    full_texts = [file for file in files.values() if file.is_full_text]
    if not full_texts:
        raise UnreadableError(path, "lists no ALTO, PAGE or hOCR files; run OCR on the scans first")
    if not any(file.path for file in full_texts):
        reason = f"has none of its {len(full_texts)} full texts: {_absence(full_texts[0])}"
        raise UnreadableError(path, reason, full_texts[0].line)


def _absence(file: ListedFile) -> str:
    return f"{file.link} is not in or below the METS file's folder, and nothing else is opened or fetched"


def _pages(root: Element, files: dict[str, ListedFile]) -> list[_Page]:
    pages = []
    for division in _page_divisions(root):
        pointers = (one for pointer in division.iterchildren("{*}fptr") for one in pointer.iter())
        linked = {files[name] for one in pointers if (name := one.get("FILEID", "")) in files}
        choices = sorted((file for file in linked if file.is_full_text), key=lambda file: file.preference)
        label = division.get("ORDERLABEL", "").strip("- ")
        pages.append((label if label and label != "uncounted" else None, choices))
    return _with_unlinked(pages, [file for file in files.values() if file.is_full_text and file.path])


def _with_unlinked(pages: list[_Page], full_texts: list[ListedFile]) -> list[_Page]:
    """A full text that no page points to follows the one that is listed before it."""
    places = {file: place for place, (_, choices) in enumerate(pages) for file in choices}
    linked = [file for file in full_texts if file in places]
    best = min((file.preference for file in linked or full_texts), default=None)
    unlinked: defaultdict[int, list[_Page]] = defaultdict(list)
    place = -1
    for file in full_texts:
        if file.preference == best:
            place = places.get(file, place)
            if file not in places:
                unlinked[place].append((None, [file]))
    return unlinked[-1] + [one for place, page in enumerate(pages) for one in (page, *unlinked[place])]


def _page_divisions(root: Element) -> list[Element]:
    maps = sorted(root.iter("{*}structMap"), key=lambda one: one.get("TYPE", "").lower() != "physical")
    divisions = [one for first in maps[:1] for one in first.iter("{*}div")]
    typed = {one for one in divisions if one.get("TYPE", "").lower() == "page"}
    # Other innermost divisions are pages too (a cover, a title page), unless they are parts of one.
    pages = [
        one
        for one in divisions
        if one in typed or (one.find("{*}div") is None and typed.isdisjoint(one.iterancestors()))
    ]
    orders = {page: order for page in pages if (order := number_of(page, "ORDER")) is not None}
    restarts = len(set(orders.values())) < len(pages)  # as when each section counts from one
    return pages if restarts else sorted(pages, key=orders.__getitem__)


class _FullTexts:
    """Reads each file once, though several pages may share it."""

    def __init__(self, uses: Counter[ListedFile]) -> None:
        self._uses = uses
        self._unread: dict[ListedFile, Iterator[Leaf]] = {}

    def best(self, choices: list[ListedFile], report: Report) -> Leaf | None:
        """The first with text: an OCR-D workspace also lists steps that hold only the layout."""
        blank = None
        for file in choices:
            try:
                leaf = self._next(file)
            except UnreadableError as error:
                report(error.problem)
                continue
            if leaf and leaf.text:
                return leaf
            blank = blank or leaf
        return blank

    def _next(self, file: ListedFile) -> Leaf | None:
        if file not in self._unread:
            self._unread[file] = iter(())  # so that a broken file is reported once
            leaves = _read_leaves(file.path) if file.path else []
            if self._uses[file] == 1 and len(leaves) > 1:
                leaves = [replace(leaves[0], text="\n".join(leaf.text for leaf in leaves))]
            self._unread[file] = iter(leaves)
        return next(self._unread[file], None)


def _read_leaves(path: Path) -> list[Leaf]:
    with naming(path):
        is_html = path.suffix.lower() in (".hocr", ".htm", ".html")
        root = parse_html(path.read_bytes(), path) if is_html else read_xml(path)
    reader = _READERS.get(local_name(root))
    return reader(root) if reader else []
