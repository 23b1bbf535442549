"""Which files the sources hold, and their names."""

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
    source: Path  # what the user named: this file, or a folder above it

    @property
    def explicit(self) -> bool:
        return self.path == self.source


def find_files(sources: list[Path], report: Report) -> list[SourceFile]:
    """The named files, and those below the named folders in natural order, without hidden ones."""
    homes = [(source if source.is_dir() else source.parent).resolve() for source in sources]
    distinct = set(homes)
    prefixes = {home: _shortest_name(home, distinct) for home in distinct}
    files = []
    for source, home in zip(sources, homes, strict=True):
        if source.is_dir():
            for path in sorted(_walk(source, report), key=natural_order):
                name = _name(*prefixes[home], *path.relative_to(source).parts)
                files.append(SourceFile(path, name, source))
        else:
            files.append(SourceFile(source, _name(*prefixes[home], source.name), source))
    return files


def natural_order(path: Path) -> list[tuple[list[str | int], str]]:
    """A sort key that puts page 2 before page 10."""
    return [(_numbers_apart(name), name) for name in path.parts]


def _numbers_apart(name: str) -> list[str | int]:
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _shortest_name(folder: Path, folders: set[Path]) -> tuple[str, ...]:
    """The folder's name, after as many parents as tell it from the other sources."""
    rivals, depth = folders - {folder}, 1
    while rivals := {rival for rival in rivals if rival.parts[-depth:] == folder.parts[-depth:]}:
        depth += 1
    return folder.parts[1:][-depth:]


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


def _name(*parts: str) -> str:
    name = os.fsencode("/".join(parts)).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name)  # macOS spells umlauts in two code points
