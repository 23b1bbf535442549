"""TREC run files."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from hotter_rerank.progress import Progress
from hotter_rerank.ranking.results import Hit
from hotter_rerank.sources import Unit


def trec_id(name: str) -> str:
    """White space separates a run's columns, so in an id it is percent-encoded."""
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def write_run(
    path: Path, queries: Sequence[Unit], search: Callable[[str], Sequence[Hit]], tag: str, progress: Progress
) -> None:
    """Search for each query. An existing file is replaced only when all of them have succeeded."""
    path.open("a").close()  # a path that cannot be written fails before the work
    lines = []
    for done, query in enumerate(queries):
        progress("Searching", done, len(queries))
        for rank, hit in enumerate(search(query.query), 1):
            lines.append(f"{trec_id(query.id)} Q0 {trec_id(hit.id)} {rank} {hit.score!r} hotter-{tag}\n")
    path.write_text("".join(lines), encoding="utf-8")
