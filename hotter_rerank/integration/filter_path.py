"""Apply `filter_path` as a cluster does, to a response that we had to fetch whole."""

import re
from fnmatch import fnmatchcase
from typing import Any

_Paths = set[tuple[str, ...]]
_GONE = object()


def filtered(body: dict[str, Any], filter_path: str) -> Any:
    """Exclusions apply first."""
    patterns = [pattern.strip() for pattern in filter_path.split(",") if pattern.strip()]
    result: Any = body
    for is_wanted in (False, True):
        chosen = [one.removeprefix("-") for one in patterns if one.startswith("-") != is_wanted]
        if paths := {tuple(key.replace("\\.", ".") for key in re.split(r"(?<!\\)\.", one)) for one in chosen}:
            result = _kept(result, paths, is_wanted)
    return {} if result is _GONE else result


def _kept(value: Any, paths: _Paths, is_wanted: bool) -> Any:
    if () in paths:
        return value if is_wanted else _GONE
    if not paths or not value or not isinstance(value, dict | list):
        return _GONE if is_wanted else value
    if isinstance(value, list):
        return [kept for one in value if (kept := _kept(one, paths, is_wanted)) is not _GONE] or _GONE
    members = ((key, _kept(inner, _below(paths, key), is_wanted)) for key, inner in value.items())
    return {key: inner for key, inner in members if inner is not _GONE} or _GONE


def _below(paths: _Paths, key: str) -> _Paths:
    """What is left of the paths that lead through `key`."""
    left = set()
    for path in paths:
        while path[0] == "**" and len(path) > 1:
            left.add(path)
            path = path[1:]
        if fnmatchcase(key, path[0]):
            left.add(path[1:])
    return left
