"""Create and delete the indices that are ours. Each is marked as such in its mapping."""

import re
from pathlib import Path
from typing import Any

import orjson

from hotter_rerank.errors import InputError, StoreError
from hotter_rerank.stores.cluster.calls import Call, Connection, ask, body_of, path_of

MARK = "hotter_rerank"
STATE_PREFIX = "hotter-state-"
COMPANION_PREFIX = "hotter-features-"
_NAME = re.compile(r'[^-_+\\/*?"<>|\s,#:][^\\/*?"<>|\s,#:]*')


def check_name(index: str) -> str:
    """`index`, if it can be the name of one index or alias."""
    if (
        not _NAME.fullmatch(index)
        or index in (".", "..")
        or index != index.lower()
        or len(index.encode()) > 200
    ):
        raise InputError(
            f"{index!r} cannot name an index: use up to 200 lower-case letters, digits and hyphens. "
            "For several indices, give an alias."
        )
    return index


def mapping_named(name: str) -> dict[str, Any]:
    """A file of es_mappings/, which a wheel carries inside this package."""
    here = Path(__file__).parent
    folder = here / "es_mappings" if (here / "es_mappings").is_dir() else here.parents[2] / "es_mappings"
    mapping: dict[str, Any] = orjson.loads((folder / f"{name}.json").read_bytes())
    return mapping


def mappings_of(connection: Connection, index: str) -> dict[str, dict[str, Any]]:
    """The mapping of each concrete index behind a name; empty if there is none."""
    found = ask(connection, Call("GET", path_of(index, "_mapping")), tolerate=[404]) or {}
    return {name: described.get("mappings", {}) for name, described in found.items()}


def is_marked(mapping: dict[str, Any], kind: str) -> bool:
    """Whether we created the index, as one of this kind."""
    return bool(mapping.get("_meta", {}).get(MARK) == kind)


def create(connection: Connection, index: str, definition: dict[str, Any]) -> None:
    """Create an index, unless another worker just has."""
    call = Call("PUT", path_of(index), definition)
    reply = connection(call)
    if not (reply.status == 400 and "resource_already_exists" in str(reply.body)):
        body_of(call, reply)


def create_pages(connection: Connection, index: str, language: str) -> None:
    """Create an index for pages, with the language's analyzer if the server has one."""
    definition = mapping_named("pages")
    properties = definition["mappings"]["properties"]
    properties |= mapping_named("feature-fields")["properties"]
    plain = properties["text"]
    try:
        properties["text"] = plain | {"analyzer": language}
        create(connection, index, definition)
    except StoreError as error:
        if f"analyzer [{language}]" not in str(error):
            raise
        properties["text"] = plain
        create(connection, index, definition)


def ensure_hidden(connection: Connection, alias: str, kind: str, shards: int = 1) -> None:
    """Create one of our hidden indices behind `alias`.

    Writes go to the alias and require it, so that a late worker cannot bring a deleted index back.
    """
    if not (existing := mappings_of(connection, alias)):
        definition: dict[str, Any] = mapping_named(kind) | {"aliases": {alias: {"is_hidden": True}}}
        definition["settings"]["index"]["number_of_shards"] = shards
        create(connection, alias.replace("hotter-", "hotter-data-", 1), definition)
        existing = mappings_of(connection, alias)
    if not existing or not all(is_marked(mapping, kind) for mapping in existing.values()):
        raise StoreError(f"We need the name {alias}, but an index that is not ours is in the way.")


def delete_marked(connection: Connection, alias: str, kind: str) -> None:
    """Delete the index behind `alias` if it is ours."""
    for name, mapping in mappings_of(connection, alias).items():
        if is_marked(mapping, kind):
            ask(connection, Call("DELETE", path_of(name)), tolerate=[404])


def aliases_like(connection: Connection, prefix: str) -> list[str]:
    """What follows `prefix` in each of our aliases that starts with it."""
    call = Call(
        "GET", f"/{prefix.replace('hotter-', 'hotter-data-', 1)}*/_alias", params={"expand_wildcards": "all"}
    )
    found = ask(connection, call, tolerate=[404]) or {}
    aliases = (alias for described in found.values() for alias in described.get("aliases", {}))
    return sorted(alias.removeprefix(prefix) for alias in aliases if alias.startswith(prefix))


def refresh(connection: Connection, index: str) -> None:
    """Make writes to an index of ours visible to searches."""
    ask(connection, Call("POST", path_of(index, "_refresh")), tolerate=[404])


def uuids_of(connection: Connection, index: str) -> dict[str, str]:
    """The UUID of each concrete index behind a name."""
    found = ask(connection, Call("GET", path_of(index, "_settings", "index.uuid")), tolerate=[404]) or {}
    return {name: described["settings"]["index"]["uuid"] for name, described in found.items()}
