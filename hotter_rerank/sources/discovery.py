"""Which files the sources hold, and what their books are called."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hotter_rerank.sources.protocol import Problem, Report


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: Path
    name: str  # its path from the source's folder on, which no working directory changes
    explicit: bool  # named by the user, not found in a folder


def find_files(source: Path, report: Report) -> list[SourceFile]:
    """The file itself, or the files below a folder in natural order, without hidden ones."""
    if not source.is_dir():
        return [SourceFile(source, _name(source.parent.resolve().name, source.name), explicit=True)]
    folder = source.resolve().name
    paths = sorted(_walk(source, report), key=lambda path: [_natural(part) for part in path.parts])
    return [SourceFile(path, _name(folder, *path.relative_to(source).parts), False) for path in paths]


def _walk(source: Path, report: Report) -> Iterator[Path]:
    def report_folder(error: OSError) -> None:
        report(Problem(str(error.filename), None, f"cannot be read: {error.strerror}"))

    visited = {source.resolve()}
    for parent, folders, files in os.walk(source, onerror=report_folder, followlinks=True):
        for name in sorted(folders):
            target = Path(parent, name).resolve()
            if _is_hidden(name) or target in visited:
                folders.remove(name)
            else:
                visited.add(target)
        yield from (Path(parent, name) for name in files if not _is_hidden(name))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"  # "~$" marks Office's lock files


def _natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts page 2 before page 10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _name(*parts: str) -> str:
    name = os.fsencode("/".join(filter(None, parts))).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name)  # macOS spells umlauts in two code points
