"""The visible text of an HTML document, and the printed pages that it marks."""

from collections.abc import Mapping

from hotter_rerank.sources.flow import Flow
from hotter_rerank.sources.markup import Element, local_name, text_of

_HIDDEN = frozenset({"annotation", "annotation-xml", "head", "rp", "rt", "script", "style", "template"})
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt"}
    | {"figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li"}
    | {"nav", "ol", "p", "pre", "section", "summary", "table", "text", "tr", "ul"}
)
_CELLS = frozenset({"td", "th"})
_LONGEST_MARKER = 20  # characters, as in "[Page 123]"


def semantics(element: Element) -> list[str]:
    """The words of `epub:type` and `role`."""
    kind = element.get("{http://www.idpf.org/2007/ops}type") or element.get("epub:type", "")
    return f"{kind} {element.get('role', '')}".replace("doc-", "").split()


def add_html(flow: Flow, element: Element, page_starts: Mapping[str, str]) -> None:
    """Add `element` to `flow`. `page_starts` has the label of each id at which a printed page starts."""
    name = local_name(element)
    if name in _HIDDEN or (element.attrib and _take_marker(flow, element, page_starts)):
        return
    if name in _BLOCKS:
        flow.end_line()
    flow.add(element.text)
    for child in element:
        add_html(flow, child, page_starts)
        flow.add(child.tail)
    if name in _BLOCKS:
        flow.end_line()
    elif name in _CELLS:
        flow.add(" ")


def _take_marker(flow: Flow, element: Element, page_starts: Mapping[str, str]) -> bool:
    """Start a page if the element says so. True if it has no text for the page."""
    kinds = semantics(element)
    listed = page_starts.get(element.get("id") or element.get("name") or "")
    if listed is None and "pagebreak" not in kinds:
        if "noteref" in kinds:
            flow.add(" " if flow.ends_in_letter() and (element.tail or "")[:1].isalpha() else None)
        return "noteref" in kinds or "page-list" in kinds or "landmarks" in kinds
    text = text_of(element)
    only_marks = len(text) <= _LONGEST_MARKER and ("pagebreak" in kinds or text.strip("[]{} ") == listed)
    if not text and flow.ends_in_letter() and (element.tail or "")[:1].islower():
        flow.continue_word()
    label = listed or element.get("title") or element.get("aria-label") or (text if only_marks else "")
    flow.start_page(label.strip() or None)
    return only_marks
