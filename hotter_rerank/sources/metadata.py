"""The description of a book, under the same keys for every format."""

import re
from collections.abc import Iterable, Mapping

from hotter_rerank.sources.markup import Element, text_of

DUBLIN_CORE = {
    "title": "title",
    "author": "creator",
    "year": "date",
    "publisher": "publisher",
    "language": "language",
    "identifier": "identifier",
}


def book_metadata(values: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """All authors, the first of everything else, and the year out of a date."""
    found = {name: list(dict.fromkeys(filter(None, texts))) for name, texts in values.items()}
    found["year"] = re.findall(r"(?<!\d)\d{4}", " ".join(found.get("year", [])))
    return {
        name: "; ".join(texts if name == "author" else texts[:1]) for name, texts in found.items() if texts
    }


def dublin_core(record: Element) -> dict[str, str]:
    return book_metadata(
        {ours: map(text_of, record.iter(f"{{*}}{name}")) for ours, name in DUBLIN_CORE.items()}
    )
