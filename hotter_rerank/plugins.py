"""Find exchangeable parts through entry points. The built-in parts register the same way."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from hotter_rerank.errors import PluginError

Kind = Literal["topic_models", "encoders", "signals", "explainers", "readers", "taggers"]


@cache
def _installed() -> list[EntryPoint]:
    found = entry_points()
    groups = [group for group in found.groups if group.startswith("hotter_rerank.")]
    return [point for group in groups for point in found.select(group=group)]


def available(kind: Kind) -> dict[str, EntryPoint]:
    """The installed plugins of one kind, by name. None of them is imported."""
    return {point.name: point for point in _installed() if point.group == f"hotter_rerank.{kind}"}


@cache
def load(kind: Kind, name: str) -> Any:
    """Import one plugin, so that a broken one troubles only those who use it."""
    points = available(kind)
    label = kind.removesuffix("s").replace("_", " ")
    if name not in points:
        raise PluginError(f"There is no {label} named {name!r}. Installed: {', '.join(sorted(points))}.")
    try:
        return points[name].load()
    except Exception as error:  # importing runs someone else's code
        raise PluginError(f"The {label} {name!r} ({points[name].value}) failed to load: {error!r}") from error
