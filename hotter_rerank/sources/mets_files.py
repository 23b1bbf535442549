"""Where the files that a METS record lists lie on disk. No link leads out of the record's folder."""

import os
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from hotter_rerank.sources.markup import Element

_LINK_ATTRIBUTES = (
    "{http://www.w3.org/1999/xlink}href",
    "{http://www.w3.org/TR/xlink}href",
    "LOCREF",
    "href",
)
_ABSOLUTE = re.compile(r"[a-zA-Z][\w+.-]*:|/")
_OCR_SUFFIXES = (".alto", ".hocr", ".htm", ".html", ".xhtml", ".xml")


@dataclass(frozen=True, slots=True)
class ListedFile:
    link: str
    line: int | None
    path: Path | None  # None where the folder does not have it
    is_full_text: bool
    preference: tuple[bool, int]  # lower is better


def listed_files(root: Element, folder: Path) -> dict[str, ListedFile]:
    """The record's files by id, without pictures."""
    local, files = _Folder(folder), {}
    for order, group in enumerate(root.iter("{*}fileGrp")):
        use = group.get("USE", "")
        for file in group.iterchildren("{*}file"):
            media_type = file.get("MIMETYPE", "").lower()
            places = file.iterchildren("{*}FLocat")
            links = [link for place in places for name in _LINK_ATTRIBUTES if (link := place.get(name))]
            if links and not media_type.startswith("image/"):
                is_markup = "xml" in media_type or "html" in media_type or links[0].endswith(_OCR_SUFFIXES)
                files[file.get("ID", "")] = ListedFile(
                    link=links[0],
                    line=file.sourceline,
                    path=next(filter(None, (local.find(link, use) for link in links)), None),
                    is_full_text=is_markup and not re.search("tei|abbyy", f"{media_type} {use}".lower()),
                    preference=(use.upper() != "FULLTEXT", -order),  # later groups are later steps of OCR
                )
    return files


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()

    def find(self, link: str, group: str) -> Path | None:
        """A relative link is followed. For a URL or an absolute path we look for a downloaded copy."""
        link = link.strip().replace("\\", "/")
        if not _ABSOLUTE.match(link):
            return self._inside(link) or self._inside(unquote(link))
        parts = unquote(link.partition("?")[0]).split("/")
        copies = self._by_name.get(parts[-1], [])
        endings = ["/".join(parts[start:]) for start in range(len(parts) - 1)]
        for guess in (*endings, posixpath.join(group, parts[-1]), parts[-1]):
            if guess in copies:
                return self._inside(guess)
        return self._inside(copies[0]) if len(copies) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for parent, _, names in os.walk(self._path):
            for name in names:
                found[name].append(Path(parent, name).relative_to(self._path).as_posix())
        return found

    def _inside(self, relative: str) -> Path | None:
        try:
            path = (self._path / relative).resolve()
            return path if path.is_relative_to(self._path) and path.is_file() else None
        except (OSError, RuntimeError, ValueError):  # too long, a loop of links, or a NUL
            return None
