"""Assess an uploaded file of units."""

import re
import threading
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Query

from hotter_rerank.errors import InputError
from hotter_rerank.service.dependencies import CallerScope, CurrentReranker
from hotter_rerank.sources import Unit, read_units
from hotter_rerank.sources.protocol import UnreadableError

router = APIRouter()

MAX_FILE_BYTES = 2 * 2**20
MAX_UNITS = 500
MAX_FINDINGS = 20_000
_running = threading.BoundedSemaphore(2)  # each keeps a core busy for seconds


@router.post("/coverage")
def coverage(
    content: Annotated[bytes, Body(media_type="application/octet-stream")],
    reranker: CurrentReranker,
    scope: CallerScope,
    name: Annotated[str, Query(max_length=255, description="Its suffix tells the format.")] = "units.txt",
    books: Annotated[list[str] | None, Query(max_length=1000)] = None,
) -> dict[str, Any]:
    """The body is a file of units. `files` holds what `hotter coverage` would write."""
    from hotter_rerank.research.coverage import assess_coverage, report_files

    if not _running.acquire(blocking=False):
        raise HTTPException(429, "Other assessments are running. Try again shortly.")
    try:
        units = _units(content, name)
        result = assess_coverage(reranker, units, replace(scope, books=books), max_findings=MAX_FINDINGS)
    finally:
        _running.release()
    return asdict(result) | {"files": {name: file.decode() for name, file in report_files(result).items()}}


def _units(content: bytes, name: str) -> list[Unit]:
    if len(content) > MAX_FILE_BYTES:
        raise HTTPException(413, f"The limit for a file of units is {MAX_FILE_BYTES:,} bytes.")
    suffix = re.search(r"\.[A-Za-z]{1,8}\Z", name)
    with TemporaryDirectory() as folder:
        path = Path(folder, "units" + (suffix[0] if suffix else ""))
        path.write_bytes(content)
        try:
            units = read_units(path)
        except UnreadableError as error:
            raise InputError(str(replace(error.problem, file=name))) from None
    if len(units) > MAX_UNITS:
        raise InputError(f"The limit here is {MAX_UNITS} units. `hotter coverage` takes more.")
    return units
