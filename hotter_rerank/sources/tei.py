"""The reader for TEI P5 and P4."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from hotter_rerank.sources.flow import Flow
from hotter_rerank.sources.markup import Element, local_name, read_xml, text_of
from hotter_rerank.sources.metadata import book_metadata
from hotter_rerank.sources.protocol import Leaf, Report, UnreadableError
from hotter_rerank.sources.running_heads import bare_page_number

_BLOCKS = frozenset(
    {"ab", "argument", "byline", "castItem", "closer", "dateline", "div", "docAuthor", "docImprint", "entry"}
    | {"epigraph", "figure", "head", "item", "l", "lg", "line", "list", "opener", "p", "row", "salute"}
    | {"signed", "sp", "speaker", "table", "text", "titlePart", "trailer", "u", "zone"}
)
_SPACED = frozenset({"cell", "gap", "label", "s", "space", "stage", "w"})
_SKIPPED = frozenset({"del", "desc", "figDesc", "index", "metamark", "teiHeader"})
_ALTERNATIVES = frozenset({"app", "choice"})
_PREFERRED = frozenset({"corr", "expan", "lem", "reg"})


def read_tei(path: Path, report: Report) -> list[Leaf]:
    root = read_xml(path)
    leaves = [leaf for document in root.iter("{*}TEI", "{*}TEI.2") for leaf in _leaves(document)]
    if not any(leaf.text for leaf in leaves):
        raise UnreadableError(path, "has no text in a TEI text element")
    return leaves


def _leaves(document: Element) -> list[Leaf]:
    flow = Flow()
    for text in document.findall("{*}text") or document.findall("{*}sourceDoc"):
        _recall_endnotes(text)
        # Where the breaks of several editions are marked, follow the one with the most.
        editions = Counter(map(_edition, text.iter("{*}pb")))
        _add(flow, text, max(editions, key=editions.__getitem__, default=None))
    return flow.leaves(_metadata(document))


def _recall_endnotes(text: Element) -> None:
    """Some conversions gather the footnotes at the end and leave addresses behind. Put them back."""
    stubs: defaultdict[str | None, list[Element]] = defaultdict(list)
    notes: defaultdict[str | None, list[Element]] = defaultdict(list)
    for note in text.iterfind(".//{*}note[@place='end'][@n]"):
        link = note.find(".//{*}ref")
        is_stub = link is not None and _is_address(link) and text_of(link) == text_of(note)
        if is_stub or note.find(".//{*}pb") is None:
            (stubs if is_stub else notes)[note.get("n")].append(note)
    for number, places in stubs.items():
        for stub, note in zip(places, notes[number], strict=False):
            stub.text, stub[:] = note.text, list(note)
            note.text = None


def _is_address(reference: Element) -> bool:
    return (reference.text or "").startswith("/") and "#" in (reference.text or "")


def _edition(page_break: Element) -> str | None:
    return page_break.get("ed") or page_break.get("edRef")


def _add(flow: Flow, element: Element, edition: str | None) -> None:
    name = local_name(element)
    if name in ("lb", "cb", "pb"):
        _add_break(flow, element, starts_page=name == "pb" and _edition(element) == edition)
    elif name == "fw":
        text = text_of(element)
        number = bare_page_number(text)
        if element.get("type", "").lower() in ("pagenum", "pageno") or (number and not element.get("type")):
            flow.label_page(number or text)
    elif name == "note":
        _add_note(flow, element, edition)
    elif name in _ALTERNATIVES and len(element):
        _add(flow, next((one for one in element if local_name(one) in _PREFERRED), element[0]), edition)
    elif name not in _SKIPPED and not (name == "ref" and _is_address(element)):
        if name == "surface":
            flow.start_page(element.get("n"))
        _separate(flow, name)
        _add_content(flow, element, edition)
        _separate(flow, name)


def _add_content(flow: Flow, element: Element, edition: str | None) -> None:
    flow.add(element.text)
    for child in element:
        _add(flow, child, edition)
        flow.add(child.tail)


def _separate(flow: Flow, name: str) -> None:
    if name in _BLOCKS or name.rstrip("01234567") == "div":
        flow.end_line()
    elif name in _SPACED:
        flow.add(" ")


def _add_break(flow: Flow, element: Element, starts_page: bool) -> None:
    if element.get("break") == "no":
        flow.continue_word()
    if starts_page:
        flow.start_page(element.get("n", "").strip() or None)
    else:
        flow.end_line()


def _add_note(flow: Flow, element: Element, edition: str | None) -> None:
    if element.find(".//{*}pb") is not None and element.get("place") not in ("foot", "bottom"):
        flow.end_line()  # an endnote that runs over pages is their text
        _add_content(flow, element, edition)
        flow.end_line()
    else:
        note = Flow()
        _add_content(note, element, edition)
        flow.add_note(note)


def _metadata(document: Element) -> dict[str, str]:
    """The imprint is that of the printed source; the file's own date is that of digitisation."""

    def find(path: str) -> Iterator[Element]:
        return document.iterfind(re.sub(r"/(?=\w)", "/{*}", f"./teiHeader/{path}"))

    dates = [*find("/sourceDesc//date"), *find("/creation//date")] or find("/publicationStmt/date")
    authors = [*find("/fileDesc/titleStmt/author")] or find("/sourceDesc//author")
    return book_metadata(
        {
            "title": map(text_of, find("/titleStmt/title")),
            "author": (" ".join(" ".join(author.itertext()).split()) for author in authors),
            "year": (date.get("when") or text_of(date) for date in dates),
            "publisher": map(text_of, find("/sourceDesc//publisher")),
            "language": (language.get("ident", "") for language in find("/langUsage/language")),
            "identifier": map(text_of, find("/publicationStmt//idno[@type]")),
        }
    )
