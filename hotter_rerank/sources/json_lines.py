"""JSON objects from a file, with their line numbers."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from hotter_rerank.sources.protocol import Problem, Report, UnreadableError, naming

_GAP = re.compile(r"[\s,]*")


def read_objects(path: Path, report: Report) -> Iterator[tuple[int, dict[str, Any]]]:
    """Stream JSON Lines. A file that is one JSON array, or indented objects, is read whole."""
    for line, value in _values(path, report):
        if isinstance(value, dict):
            yield line, value
        else:
            report(Problem(str(path), line, "is not a JSON object"))


def _values(path: Path, report: Report) -> Iterator[tuple[int, Any]]:
    with naming(path):
        with path.open("rb") as raw:
            encoding = json.detect_encoding(raw.read(4))
        # Bad bytes become surrogates, so that orjson refuses their line and no other.
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        with path.open(encoding=encoding, errors=errors) as file:
            whole = re.match(r"\s*(\[\s*\{|\{[ \t]*\n)", file.read(1000))
            file.seek(0)
            if whole:
                yield from _document_values(file.read(), path)
                return
            for line, text in enumerate(file, 1):
                if text := text.lstrip("\ufeff").strip():
                    try:
                        yield line, orjson.loads(text)
                    except orjson.JSONDecodeError as error:
                        report(Problem(str(path), line, _describe(error)))


def _document_values(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    text = text.rstrip()
    if text.lstrip().startswith("["):
        text = text.replace("[", " ", 1).removesuffix("]")
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            end = decoder.raw_decode(text, start)[1]
            yield line, orjson.loads(text[start:end])
        except (ValueError, RecursionError) as error:
            raise UnreadableError(path, _describe(error), line) from error


def _describe(error: Exception) -> str:
    if "UTF-8" in str(error):
        return "is not UTF-8, which JSON requires; save the file as UTF-8"
    return f"is not valid JSON: {getattr(error, 'msg', error)}"


def field_text(fields: dict[str, Any], *names: str) -> str | None:
    """The first of the named fields that is set, as text. Raises ValueError where it holds no text."""
    for name in names:
        if (value := fields.get(name)) is None:
            continue
        if isinstance(value, str):
            return value
        if isinstance(value, int | float) and not isinstance(value, bool):
            return str(value).removesuffix(".0")
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return "\n".join(value)
        raise ValueError(f"{name!r} must be text, not {orjson.dumps(value).decode()[:40]}")
    return None
