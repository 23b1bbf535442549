"""From sources to checked pages with ids."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from hotter_rerank import plugins
from hotter_rerank.errors import InputError, PluginError
from hotter_rerank.pages import Page
from hotter_rerank.sources.discovery import SourceFile, find_files
from hotter_rerank.sources.protocol import Problem, Record, Report, UnreadableError


def read_pages(sources: Iterable[str | Path], report: Report) -> Iterator[Page]:
    """Stream the pages of files and folders. Whatever is left out goes to `report`.

    Raises InputError at once if a source does not exist.
    """
    paths = [Path(source) for source in sources]
    if missing := [str(path) for path in paths if not path.exists()]:
        raise InputError(f"There is no file or folder named {', '.join(missing)}.")
    return _read([file for path in paths for file in find_files(path, report)], report)


def _read(files: list[SourceFile], report: Report) -> Iterator[Page]:
    seen: set[str] = set()
    for file in files:
        suffix = file.path.suffix.lower()[1:]
        if not file.explicit and suffix not in plugins.available("readers"):
            continue
        try:
            for position, item in enumerate(plugins.load("readers", suffix)(file.path, report), 1):
                made = f"{file.name}:{position}"
                if isinstance(item, Record):
                    line, page = item.line, replace(item.page, id=item.page.id or made)
                else:
                    book = str(PurePosixPath(file.name).with_suffix(""))
                    line, page = None, Page(made, item.text, book, position, item.label, item.metadata)
                if page.id in seen:
                    report(Problem(str(file.path), line, f"repeats the id {page.id!r}"))
                else:
                    seen.add(page.id)
                    yield page
        except UnreadableError as error:
            report(error.problem)
        except PluginError as error:
            report(Problem(str(file.path), None, str(error)))
