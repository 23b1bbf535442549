"""From sources to checked pages."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hotter_rerank.errors import InputError
from hotter_rerank.pages import MAX_ID_BYTES, MAX_PAGE_CHARACTERS, Page
from hotter_rerank.sources.binding import bind_pages
from hotter_rerank.sources.protocol import Problem, Report
from hotter_rerank.sources.selection import select_files


def read_pages(sources: Iterable[str | Path], report: Report) -> Iterator[Page]:
    """Stream the pages of files and folders. Whatever is left out goes to `report`.

    Raises InputError at once if a source does not exist.
    """
    paths = [Path(source) for source in sources]
    if missing := [str(path) for path in paths if not path.exists()]:
        raise InputError(f"There is no file or folder named {', '.join(missing)}.")
    return _checked_pages(paths, report)


def _checked_pages(sources: list[Path], report: Report) -> Iterator[Page]:
    first_files: dict[str, Path] = {}
    for path, line, page in bind_pages(select_files(sources, report), report):
        if fault := _fault(page, first_files):
            report(Problem(str(path), line, fault))
        else:
            first_files[page.id] = path
            yield page


def _fault(page: Page, first_files: dict[str, Path]) -> str | None:
    if len(page.id.encode()) > MAX_ID_BYTES:
        return f"the id {page.id[:40]!r}... is longer than {MAX_ID_BYTES} bytes"
    if page.id in first_files:
        return f"repeats the id {page.id!r}; the first page with it, in {first_files[page.id]}, is kept"
    if len(page.text) > MAX_PAGE_CHARACTERS:
        return f"the page {page.id!r} is longer than {MAX_PAGE_CHARACTERS:,} characters; split it into pages"
    return None
