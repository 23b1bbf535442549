"""Collect the flowing text of TEI and HTML, and cut it into pages."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from hotter_rerank.sources.protocol import Leaf
from hotter_rerank.sources.split_words import SOFT_HYPHEN, rejoin_words
from hotter_rerank.text.words import split_sentences

PAGE_CHARACTERS = 2500  # of the pages that we cut where the source marks none
_LONGEST_MARKED_PAGE = 20_000  # characters; beyond it the marks have evidently stopped
_LONGEST_HEADING = 200  # characters
_LINE_END = "\0"  # line breaks in the source are only white space, and markup cannot hold NUL


@dataclass(slots=True)
class _Stretch:
    """The text from one page break to the next."""

    marked: bool  # it starts at a page break of the printed book
    label: str | None = None
    parts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Flow:
    def __init__(self) -> None:
        self._stretches = [_Stretch(marked=False)]

    def add(self, text: str | None) -> None:
        if text:
            self._stretches[-1].parts.append(text)

    def end_line(self) -> None:
        self.add(_LINE_END)

    def continue_word(self) -> None:
        """Say that the break which follows lies inside a word."""
        parts = self._stretches[-1].parts
        while parts and not parts[-1].strip(f" \t\n{_LINE_END}"):
            parts.pop()
        if parts:
            parts[-1] = parts[-1].rstrip().rstrip(f"-¬⸗{SOFT_HYPHEN}") + SOFT_HYPHEN

    def ends_in_letter(self) -> bool:
        parts = self._stretches[-1].parts
        return bool(parts) and parts[-1][-1].isalpha()

    def add_note(self, note: "Flow") -> None:
        """Put a note at the foot of the page, where it interrupts no sentence."""
        for stretch in note._stretches:
            self._stretches[-1].notes += [_LINE_END, *stretch.parts, *stretch.notes]

    def start_page(self, label: str | None) -> None:
        page, last = _Stretch(marked=True, label=label), self._stretches[-1]
        if not last.marked and len(_text(last.parts + last.notes)) <= _LONGEST_HEADING:
            self._stretches.pop()  # a heading before the first mark is no page of its own
            page.parts, page.notes = [*last.parts, _LINE_END], last.notes
        self._stretches.append(page)

    def label_page(self, label: str) -> None:
        self._stretches[-1].label = self._stretches[-1].label or label

    def start_chapter(self) -> None:
        """A chapter starts a page, unless the book marks its own."""
        if self._stretches[-1].marked:
            self.end_line()
        else:
            self._stretches.append(_Stretch(marked=False))

    def leaves(self, metadata: dict[str, str]) -> list[Leaf]:
        bodies = rejoin_words([Leaf(_text(stretch.parts)) for stretch in self._stretches])
        leaves = []
        for stretch, body in zip(self._stretches, bodies, strict=True):
            notes = rejoin_words([Leaf(_text(stretch.notes))])[0].text if stretch.notes else ""
            text = f"{body.text}\n{notes}".strip()
            pages = [text] if stretch.marked and len(text) <= _LONGEST_MARKED_PAGE else _cut(text)
            leaves += [Leaf(page, None if at else stretch.label, metadata) for at, page in enumerate(pages)]
        return leaves


def _text(parts: list[str]) -> str:
    lines = (" ".join(line.split()) for line in "".join(parts).split(_LINE_END))
    return "\n".join(filter(None, lines))


def _cut(text: str) -> Iterator[str]:
    page = ""
    for piece in _pieces(text):
        # A heading or a short paragraph stays with what follows.
        if len(page) + len(piece) > PAGE_CHARACTERS and len(page) > PAGE_CHARACTERS // 5:
            yield page.strip()
            page = ""
        page += piece
    if page.strip():
        yield page.strip()


def _pieces(text: str) -> Iterator[str]:
    """Paragraphs; sentences where a paragraph exceeds a page; runs of words where a sentence does."""
    for paragraph in text.split("\n"):
        if len(paragraph) <= PAGE_CHARACTERS:
            yield f"\n{paragraph}"
            continue
        gap = "\n"
        for sentence in split_sentences(paragraph):
            fits = len(sentence) <= PAGE_CHARACTERS
            for piece in [sentence] if fits else textwrap.wrap(sentence, PAGE_CHARACTERS):
                yield gap + piece
                gap = " "
