"""Run the readers, and give what they yield its id, book and position."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from hotter_rerank import plugins
from hotter_rerank.errors import HotterError
from hotter_rerank.pages import MAX_ID_BYTES, Page
from hotter_rerank.sources.discovery import SourceFile, natural_order
from hotter_rerank.sources.protocol import Leaf, Problem, Record, Report, UnreadableError, naming
from hotter_rerank.sources.running_heads import drop_running_heads
from hotter_rerank.sources.selection import Selection
from hotter_rerank.sources.split_words import rejoin_words

_PAGE_FILE_READERS = ("alto", "hocr", "xml.alto", "xml.pcgts")


class Placed(NamedTuple):
    """A page and where it came from."""

    path: Path
    line: int | None
    page: Page


def bind_pages(selection: Selection, report: Report) -> Iterator[Placed]:
    """Go folder by folder, since the single-page files of a folder make one book."""
    books = _book_names(selection)
    folders = defaultdict(list)
    for file in selection:
        folders[PurePosixPath(file.name).parent].append(file)
    for folder, files in folders.items():
        loose: dict[SourceFile, Leaf | None] = {}
        for file in files:
            items = _run_reader(selection[file], file.path, report)
            match first := list(islice(items, 2)):
                case [Leaf(loose=True) as leaf]:
                    loose[file] = leaf
                case [] if selection[file] in _PAGE_FILE_READERS:
                    loose[file] = None  # a broken page keeps its position
                case _:
                    yield from _bind_file(file, books[file], chain(first, items))
        if loose:
            yield from _bind_loose(loose, str(folder) if len(loose) > 1 else books[next(iter(loose))])


def _book_names(files: Iterable[SourceFile]) -> dict[SourceFile, str]:
    """Names without the suffix, unless that makes two the same."""
    stems = {file: str(PurePosixPath(file.name).with_suffix("")) for file in files}
    folders = {str(PurePosixPath(file.name).parent) for file in stems}
    uses = Counter(chain(stems.values(), folders))
    return {file: stem if uses[stem] == 1 else file.name for file, stem in stems.items()}


def _run_reader(name: str, path: Path, report: Report) -> Iterator[Leaf | Record]:
    """Whatever goes wrong with one file, the others are still read."""
    problems = deque[Problem]()  # `report` may raise, and is no part of the reader
    for item in _guarded(name, path, problems):
        while problems:
            report(problems.popleft())
        yield item
    for problem in problems:
        report(problem)


def _guarded(name: str, path: Path, problems: deque[Problem]) -> Iterator[Leaf | Record]:
    try:
        item = None
        with naming(path):
            for item in plugins.load("readers", name)(path, problems.append):
                yield item
        if item is None and not problems:
            raise UnreadableError(path, "holds no pages")
    except UnreadableError as error:
        problems.append(error.problem)
    except HotterError as error:
        problems.append(Problem(str(path), None, str(error)))
    except Exception as error:  # a plugin is someone else's code
        problems.append(Problem(str(path), None, f"the reader {name!r} failed: {error!r}"))


def _bind_file(file: SourceFile, book: str, items: Iterable[Leaf | Record]) -> Iterator[Placed]:
    position = 0
    for item in _finished(items):
        if isinstance(item, Record):
            page = item.page if item.page.id else replace(item.page, id=_make_id(file, item.line))
            yield Placed(file.path, item.line, page)
        else:
            position = item.position or position + 1
            yield _place(item, file, _make_id(file, position), book, position)


def _bind_loose(loose: dict[SourceFile, Leaf | None], book: str) -> Iterator[Placed]:
    files = sorted(loose, key=lambda file: natural_order(file.path))
    leaves = [replace(leaf, position=at) for at, file in enumerate(files, 1) if (leaf := loose[file])]
    for leaf in rejoin_words(drop_running_heads(leaves)):
        position = leaf.position or 1
        file = files[position - 1]
        yield _place(leaf, file, _make_id(file, 1), book, position)


def _finished(items: Iterable[Leaf | Record]) -> Iterator[Leaf | Record]:
    """Printed pages are cleaned together; everything else streams."""
    for printed, run in groupby(items, lambda item: isinstance(item, Leaf) and item.printed):
        if printed:
            yield from rejoin_words(drop_running_heads([item for item in run if isinstance(item, Leaf)]))
        else:
            yield from run


def _place(leaf: Leaf, file: SourceFile, page_id: str, book: str, position: int) -> Placed:
    return Placed(file.path, None, Page(page_id, leaf.text, book, position, leaf.label, leaf.metadata))


def _make_id(file: SourceFile, number: int) -> str:
    name = re.sub(r"[\s%]", lambda match: quote(match[0]), file.name)  # TREC files split at spaces
    if len(name.encode()) > MAX_ID_BYTES - 20:
        name = f"{hashlib.sha256(name.encode()).hexdigest()[:16]}/{name[-100:]}"
    return f"{name}:{number}"
