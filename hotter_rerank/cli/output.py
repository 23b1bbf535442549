"""Write to the terminal. Text from pages is never taken for markup or control codes."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hotter_rerank.progress import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def show(text: str = "") -> None:
    """Print a result."""
    print(_printable(text, sys.stdout.encoding))


def note(text: str) -> None:
    """Print what is not a result."""
    print(_printable(text, sys.stderr.encoding), file=sys.stderr)


def show_json(value: Any, *, indent: bool = True) -> None:
    """Print a result as UTF-8 JSON, whatever the locale; dataclasses become objects."""
    import orjson

    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY | (orjson.OPT_INDENT_2 if indent else 0)
    sys.stdout.buffer.write(orjson.dumps(value, option=options))


def _printable(text: str, encoding: str) -> str:
    return _CONTROL.sub(" ", text).encode(encoding, "replace").decode(encoding)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each task and each tenth of a long one."""
    if not sys.stderr.isatty():
        yield _ProgressLines()
        return
    from rich import progress
    from rich.console import Console

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:

        def report(task: str, done: int, total: int | None) -> None:
            if [shown.description for shown in bar.tasks] != [task]:
                for shown in bar.task_ids:
                    bar.remove_task(shown)
                bar.add_task(task, total=total)
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield report


class _ProgressLines:
    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()

    def __call__(self, task: str, done: int, total: int | None) -> None:
        tenth = 10 * done // total if total and total >= 1000 else 0
        if (task, tenth) not in self._shown:
            self._shown.add((task, tenth))
            note(f"{task}: {done:,} of {total:,}" if tenth else task)
