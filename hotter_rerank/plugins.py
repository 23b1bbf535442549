"""Find exchangeable parts through entry points. The built-in parts register the same way."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal, get_args

from hotter_rerank.errors import PluginError

Kind = Literal["topic_models", "encoders", "signals", "explainers", "readers", "taggers"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_OUR_PACKAGE = "hotter-rerank"


class MissingExtraError(PluginError):
    """A plugin is in order, but what it needs is optional and not installed."""


@cache
def _installed() -> list[EntryPoint]:
    found = entry_points()
    groups = [group for group in found.groups if group.startswith("hotter_rerank.")]
    points = [point for group in groups for point in found.select(group=group)]
    return sorted(points, key=lambda point: not point.value.startswith("hotter_rerank."))


def available(kind: Kind) -> dict[str, EntryPoint]:
    """The installed plugins of one kind, by name. None is imported. Others' replace ours of the same name."""
    return {point.name: point for point in _installed() if point.group == f"hotter_rerank.{kind}"}


def package_of(point: EntryPoint) -> str:
    """The name under which a plugin's package is installed."""
    return point.dist.name if point.dist else _OUR_PACKAGE


@cache
def load(kind: Kind, name: str) -> Any:
    """Import one plugin, so that a broken one troubles only those who use it."""
    points = available(kind)
    label = kind.removesuffix("s").replace("_", " ")
    if name not in points:
        raise PluginError(f"There is no {label} named {name!r}. Installed: {', '.join(sorted(points))}.")
    point = points[name]
    try:
        plugin = point.load()
    except (Exception, SystemExit) as error:  # importing runs someone else's code
        if isinstance(error, ModuleNotFoundError) and point.value.endswith("]"):
            command = f"pip install '{package_of(point)}[{','.join(point.extras)}]'"
            raise MissingExtraError(f"The {label} {name!r} needs {error.name}: run {command}.") from error
        raise PluginError(f"The {label} {name!r} ({point.value}) failed to load: {error!r}") from error
    if not callable(plugin):
        raise PluginError(f"The {label} {name!r} ({point.value}) is not a function or class.")
    return plugin
