"""The description of a book in a METS record: MODS, or else Dublin Core."""

from hotter_rerank.sources.markup import Element, text_of
from hotter_rerank.sources.metadata import book_metadata, dublin_core

_AUTHOR_ROLES = frozenset({"aut", "author", "cre", "creator", "verfasser", "verfasserin"})


def mets_metadata(root: Element) -> dict[str, str]:
    section = _main_section(root)
    metadata = {}
    if section is not None:
        mods = section.find(".//{*}mods")
        metadata = dublin_core(section) if mods is None else _mods_metadata(mods)
    return book_metadata({"title": [root.get("LABEL", "")]}) | metadata


def _main_section(root: Element) -> Element | None:
    """Chapters have descriptions too; the book's is that of the outermost logical division."""
    sections = {one.get("ID"): one for one in root.iter("{*}dmdSec", "{*}md")}
    maps = sorted(root.iter("{*}structMap"), key=lambda one: one.get("TYPE", "").lower() != "logical")
    divisions = (division for first in maps[:1] for division in first.iter("{*}div"))
    names = (name for one in divisions for name in (one.get("DMDID") or one.get("MDID", "")).split())
    return next((sections[name] for name in names if name in sections), next(iter(sections.values()), None))


def _mods_metadata(mods: Element) -> dict[str, str]:
    origins = [one for one in mods.iterchildren("{*}originInfo") if not _is_digitisation(one)]
    titles = sorted(mods.iterchildren("{*}titleInfo"), key=lambda one: one.get("type") is not None)
    return book_metadata(
        {
            "title": (
                f"{text_of(one.find('{*}nonSort'))} {text_of(one.find('{*}title'))}".strip() for one in titles
            ),
            "author": map(_person, filter(_is_author, mods.iterchildren("{*}name"))),
            "year": (
                text_of(date) for one in origins for date in one.iter("{*}dateIssued", "{*}dateCreated")
            ),
            "publisher": (text_of(one.find("{*}publisher")) for one in origins),
            "language": map(text_of, mods.iterfind("{*}language/{*}languageTerm")),
            "identifier": map(text_of, mods.iterchildren("{*}identifier")),
        }
    )


def _is_digitisation(origin: Element) -> bool:
    return origin.get("eventType") == "digitization" or "Electronic" in text_of(origin.find("{*}edition"))


def _is_author(name: Element) -> bool:
    roles = {text_of(role).lower() for role in name.iter("{*}roleTerm")}
    return not roles or not roles.isdisjoint(_AUTHOR_ROLES)


def _person(name: Element) -> str:
    parts = [part for part in name.iterchildren("{*}namePart") if part.get("type") != "date"]
    parts.sort(key=lambda part: part.get("type") != "given")
    return text_of(name.find("{*}displayForm")) or " ".join(map(text_of, parts))
