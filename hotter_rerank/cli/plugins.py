"""The command that lists plugins."""

from itertools import groupby
from operator import itemgetter
from typing import Annotated

from typer import Exit, Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import show, show_json
from hotter_rerank.errors import PluginError
from hotter_rerank.plugins import KINDS, Kind, MissingExtraError, available, load, package_of


def plugins(
    check: Annotated[bool, Option("--check", help="Import each one, and fail if one is broken.")] = False,
    as_json: options.Json = False,
) -> None:
    """List the installed topic models, encoders, signals, explainers, readers and taggers."""
    rows = [
        {"kind": kind, "name": name, "package": package_of(point), "target": point.value}
        | (_checked(kind, name) if check else {})
        for kind in KINDS
        for name, point in sorted(available(kind).items())
    ]
    if as_json:
        show_json(rows)
    else:
        for kind, own in groupby(rows, itemgetter("kind")):
            show(kind.replace("_", " "))
            for row in own:
                state = row.get("error") or row.get("status", "")
                show(f"  {row['name']:<15} {row['package']:<16} {state}".rstrip())
    if any(row.get("status") == "broken" for row in rows):
        raise Exit(1)


def _checked(kind: Kind, name: str) -> dict[str, str]:
    try:
        load(kind, name)
    except PluginError as error:
        return {
            "status": "optional" if isinstance(error, MissingExtraError) else "broken",
            "error": str(error),
        }
    return {"status": "ok"}
