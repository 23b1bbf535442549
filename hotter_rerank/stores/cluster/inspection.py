"""Look at someone else's index before we attach to it. Nothing here writes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hotter_rerank.errors import InputError, NotReadyError
from hotter_rerank.stores.cluster import indices
from hotter_rerank.stores.cluster.bulk import Hit
from hotter_rerank.stores.cluster.calls import Call, Connection, ask, path_of
from hotter_rerank.stores.cluster.layout import Field, Layout, fields_in, values_at

MAX_TEXT_FIELDS = 16
_SAMPLE = 200
_LIKELY_FIELDS = 6
_BLOCKS = ("index.blocks.write", "index.blocks.read_only")


def layout_for(
    connection: Connection,
    index: str,
    text: Sequence[str],
    book: str | None,
    page: str | None,
    in_place: bool,
) -> Layout:
    """Check the named fields against the mappings and some real documents."""
    mappings = indices.mappings_of(connection, index)
    if not mappings:
        raise NotReadyError(f"The cluster has no index or alias named {index}.")
    if not 0 < len(text) <= MAX_TEXT_FIELDS:
        raise InputError(f"Name from 1 to {MAX_TEXT_FIELDS} text fields, not {len(text)}.")
    for name, mapping in mappings.items():
        if mapping.get("_source", {}).get("enabled") is False:
            raise InputError(f"{name} keeps no _source, so the text of its pages cannot be read.")
    mapped = {field.name: field for mapping in mappings.values() for field in fields_in(mapping)}
    sample = _sample(connection, index, {"match_all": {}})
    if not sample:
        raise InputError(f"{index} holds no documents to learn from.")

    def usable(name: str, must_be_text: bool) -> Field:
        field = mapped.get(name)
        if field and (field.is_text or not must_be_text):
            holders = _sample(connection, index, field.clause({"exists": {"field": field.name}}))
            if any(
                str(value).strip() for hit in holders for value in values_at(hit["_source"], field.source)
            ):
                return field
        why = "is not mapped" if not field else f"is mapped as {field.type}"
        if field and (field.is_text or not must_be_text):
            why = "is in no document's _source"
        likely = _likely([one for one in mapped.values() if one.is_text == must_be_text], sample)
        what = "text" if must_be_text else "values"
        raise InputError(f"The field {name!r} of {index} holds no {what}: it {why}. Likely fields: {likely}.")

    book_field = usable(book, False) if book else None
    if book_field and book_field.is_text:  # filtering needs the whole name
        whole = (
            field
            for field in mapped.values()
            if field.source == book_field.source and field.type == "keyword"
        )
        book_field = next(whole, book_field)
    text_fields = tuple(usable(name, True) for name in dict.fromkeys(text))
    layout = Layout(text_fields, book_field, usable(page, False) if page else None, in_place)
    if in_place:
        hazards = index_hazards(connection, index) + [
            f"{hit['_index']}: {why}"
            for hit in sample
            if (why := document_hazard(hit, mappings[hit["_index"]]))
        ]
        refuse_hazards(hazards)
    return layout


def _sample(connection: Connection, index: str, query: dict[str, Any]) -> list[Hit]:
    shuffled = {"function_score": {"query": query, "random_score": {"seed": 0, "field": "_seq_no"}}}
    body = {"query": shuffled, "size": _SAMPLE, "version": True, "seq_no_primary_term": True}
    hits = ask(connection, Call("POST", path_of(index, "_search"), body))["hits"]["hits"]
    return [{"_source": {}} | hit for hit in hits]


def _likely(fields: list[Field], sample: list[Hit]) -> str:
    sizes = Counter(
        {
            field.name: sum(
                len(str(value)) for hit in sample for value in values_at(hit["_source"], field.source)
            )
            for field in fields
            if field.type != "binary"
        }
    )
    return ", ".join(name for name, size in sizes.most_common(_LIKELY_FIELDS) if size) or "none"


def refuse_hazards(hazards: Sequence[str]) -> None:
    """Raise if there is any reason not to write on the owner's documents."""
    if hazards:
        listed = "".join(f"\n  {hazard}" for hazard in list(dict.fromkeys(hazards))[:10])
        raise InputError(
            f"Storing features in place could harm this index:{listed}\nAttach without --in-place."
        )


def index_hazards(connection: Connection, index: str) -> list[str]:
    """Why updating the documents of any index behind the name could lose data, or would fail."""
    described = (
        ask(connection, Call("GET", path_of(index), params={"flat_settings": "true"}), tolerate=[404]) or {}
    )
    return [
        f"{name}: {why}"
        for name, one in described.items()
        for why in _hazards(one["mappings"], one["settings"])
    ]


def _hazards(mapping: dict[str, Any], settings: Mapping[str, Any]) -> Iterator[str]:
    source = mapping.get("_source", {})
    if source.get("enabled") is False or source.get("includes") or source.get("excludes"):
        yield "its _source leaves fields out, and an update would erase them"
    modes = str(source.get("mode", "")).lower(), str(settings.get("index.mapping.source.mode", "")).lower()
    if (
        {"synthetic", "disabled"} & set(modes)
        or settings.get("index.derived_source.enabled") == "true"
        or settings.get("index.mode") in ("logsdb", "time_series")
    ):
        yield "its _source is rebuilt from fields, and an update would reshape documents"
    if any(settings.get(block) == "true" for block in _BLOCKS):
        yield "it is blocked for writing"
    for name, wanted in indices.mapping_named("feature-fields")["properties"].items():
        present = mapping.get("properties", {}).get(name, wanted)
        if (present.get("type"), present.get("doc_values")) != (wanted["type"], True):
            yield f"it already has a field {name} of another kind"


def document_hazard(hit: Hit, mapping: dict[str, Any]) -> str | None:
    """Why updating this document, fetched whole and with its versions, could do harm."""
    # Each ordinary write takes a sequence number, so only a version from outside can be ahead of them.
    if hit["_version"] > hit["_seq_no"] + 1:
        return "its documents have external versions, and an update would block their owner's next write"
    for field in fields_in(mapping):
        is_string = field.is_text or field.type in ("keyword", "wildcard")
        if is_string and any(isinstance(value, float) for value in values_at(hit["_source"], field.source)):
            return (
                f"the string field {field.name} is sent as a number, and an update would turn 1.10 into 1.1"
            )
    return None
