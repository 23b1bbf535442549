"""Where an index keeps its pages' text, book and number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hotter_rerank.errors import InputError
from hotter_rerank.pages import MAX_PAGE_CHARACTERS, Page, PageRef
from hotter_rerank.stores.cluster.bulk import Hit

_TEXT_TYPES = ("text", "match_only_text", "search_as_you_type", "annotated_text")


@dataclass(frozen=True)
class Field:
    """A mapped field."""

    name: str  # as queries know it
    source: str  # its path in `_source`; for a multi-field that is its parent's
    type: str
    nested: str | None = None  # the nested object that it is in

    @property
    def is_text(self) -> bool:
        """Whether it is searched word by word."""
        return self.type in _TEXT_TYPES

    def clause(self, query: dict[str, Any]) -> dict[str, Any]:
        """`query` on this field, as a clause that matches whole pages."""
        if self.nested is None:
            return query
        return {"nested": {"path": self.nested, "query": query, "score_mode": "sum", "ignore_unmapped": True}}


@dataclass(frozen=True)
class Layout:
    """How we read an index, and where its features go."""

    text: tuple[Field, ...]
    book: Field | None = None
    page: Field | None = None
    in_place: bool = False
    ours: bool = False  # we created the index

    @property
    def sources(self) -> list[str]:
        """The parts of `_source` that make a page."""
        paths = [field.source for field in (*self.text, self.book, self.page) if field]
        return list(dict.fromkeys(paths + (["label", "metadata"] if self.ours else [])))

    def page_of(self, hit: Hit) -> Page:
        """The page in a hit that was fetched with `sources`."""
        source = hit.get("_source", {})
        paths = dict.fromkeys(field.source for field in self.text)
        text = "\n".join(str(value) for path in paths for value in values_at(source, path))
        book, number = (
            next(values_at(source, field.source), None) if field else None for field in (self.book, self.page)
        )
        own = source if self.ours else {}
        position, label = _position(number), own.get("label")
        if position is None and number is not None:
            label = str(number)
        book = None if book is None else str(book)
        text = text[:MAX_PAGE_CHARACTERS].encode(errors="replace").decode()  # JSON can hold half an emoji
        return Page(hit["_id"], text, book, position, label, own.get("metadata") or {})

    def book_filter(self, books: Sequence[str]) -> dict[str, Any]:
        """A clause that matches the pages of these books."""
        if self.book is None or self.book.is_text:
            raise InputError(
                "To filter by book, attach with --book-field and a field that has a keyword mapping."
            )
        return self.book.clause({"terms": {self.book.name: list(books)}})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Layout":
        """The reverse of `dataclasses.asdict`."""
        book, page = (stored[name] and Field(**stored[name]) for name in ("book", "page"))
        return cls(
            tuple(Field(**field) for field in stored["text"]), book, page, stored["in_place"], stored["ours"]
        )


OUR_LAYOUT = Layout(
    (Field("text", "text", "text"),),
    Field("book", "book", "keyword"),
    Field("page", "page", "long"),
    True,
    True,
)


def ref_of(hit: Hit) -> PageRef:
    """The identity of a hit: through an alias or with custom routing, its id alone is not enough."""
    return PageRef(hit["_id"], hit["_index"], hit.get("_routing"))


def address_of(ref: PageRef) -> dict[str, str]:
    """How bulk and multi-get requests name a page."""
    return {"_index": ref.index_name, "_id": ref.id} | (
        {} if ref.routing is None else {"routing": ref.routing}
    )


def values_at(source: Any, path: str) -> Iterator[Any]:
    """The plain values at a dotted path, through arrays, and whether keys hold dots or are nested."""
    if isinstance(source, list):
        for item in source:
            yield from values_at(item, path)
    elif isinstance(source, dict):
        for key, value in source.items():
            if path == key or path.startswith(key + "."):
                yield from values_at(value, path[len(key) + 1 :])
    elif not path and source is not None:
        yield source


def fields_in(mapping: dict[str, Any], prefix: str = "", nested: str | None = None) -> Iterator[Field]:
    """Every field of a mapping that holds values, multi-fields included."""
    for key, definition in mapping.get("properties", {}).items():
        name, kind = prefix + key, definition.get("type", "object")
        if kind in ("object", "nested"):
            yield from fields_in(definition, name + ".", name if kind == "nested" else nested)
        else:
            yield Field(name, name, kind, nested)
            for suffix, extra in definition.get("fields", {}).items():
                yield Field(f"{name}.{suffix}", name, extra["type"], nested)


def _position(value: Any) -> int | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**31 else None
