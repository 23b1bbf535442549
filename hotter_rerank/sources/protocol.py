"""What a reader is given and what it hands back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, Protocol

from hotter_rerank.errors import InputError
from hotter_rerank.pages import Page


@dataclass(frozen=True, slots=True)
class Problem:
    """A file, or a part of one, that was left out."""

    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.reason}"


Report = Callable[[Problem], None]


@dataclass(frozen=True, slots=True)
class Leaf:
    """The next page of the book that a file holds. Its id, book and position follow from the file."""

    text: str
    label: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    printed: bool = False  # the lines are as typeset, with running headers and split words
    loose: bool = False  # where a file holds just this page, its folder is the book
    position: int | None = None  # counted from 1; needed only after pages that are left out


@dataclass(frozen=True, slots=True)
class Record:
    """A row that describes a page by itself. An empty id is replaced by one made from the file."""

    line: int
    page: Page


class Reader(Protocol):
    """Reads one format. Its entry point is named after the suffix (`pdf`) or XML root (`xml.alto`)."""

    def __call__(self, path: Path, report: Report) -> Iterable[Leaf | Record]:
        """Yield pages in order. Report a part that is skipped; raise InputError to give up on the file."""


class UnreadableError(InputError):
    """An InputError that knows its file and line."""

    def __init__(self, path: str | Path, reason: str, line: int | None = None) -> None:
        super().__init__(path, reason, line)
        self.problem = Problem(str(path), line, reason)

    def __str__(self) -> str:
        return str(self.problem)


def refuse(problem: Problem) -> NoReturn:
    """The `Report` for files that must be right as a whole."""
    raise UnreadableError(problem.file, problem.reason, problem.line)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn the operating system's complaints about `path` into errors for users."""
    try:
        yield
    except OSError as error:
        raise UnreadableError(path, f"cannot be read: {error.strerror or error}") from error
