"""Which reader takes which file, and which files only repeat another one."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hotter_rerank import plugins
from hotter_rerank.sources.discovery import SourceFile, find_files
from hotter_rerank.sources.protocol import Problem, Report, UnreadableError

# In a folder, scans and style sheets are passed over in silence, but these may be someone's book.
_OTHER_BOOKS = frozenset({"azw3", "djvu", "doc", "docx", "gz", "mobi", "odt", "rtf", "xls", "zip"})
_OCR_OUTPUTS = ("xml.alto", "xml.pcgts", "hocr", "txt")  # of one page; the best first
_METS_FORMATS = ("mets", "xml.mets", "xml.oai-pmh")

Selection = dict[SourceFile, str]  # the name of each file's reader


def select_files(sources: list[Path], report: Report) -> Selection:
    selection: Selection = {}
    answered, seen = set[Path](), set[Path]()
    for file in find_files(sources, report):
        try:
            if not (reader := _choose_reader(file)):
                continue
            if (place := file.path.resolve()) in seen:
                raise UnreadableError(file.path, "is given twice and would repeat its ids")
            seen.add(place)
            selection[file] = reader
        except UnreadableError as error:
            report(error.problem)
        answered.add(file.source)
    for source in sources:
        if source not in answered:
            report(Problem(str(source), None, f"holds no file in a format that we read ({_formats()})"))
    repeats = {*_linked_by_mets(selection), *_lesser_outputs(selection)}
    return {file: reader for file, reader in selection.items() if file not in repeats}


def _choose_reader(file: SourceFile) -> str | None:
    readers = plugins.available("readers")
    name = file.path.suffix.lower()[1:]
    if name in readers or name == "xml":
        if not file.path.is_file():
            raise UnreadableError(file.path, "is not a regular file")
        if name == "xml":
            from hotter_rerank.sources.markup import root_name

            name = f"xml.{root_name(file.path).lower()}"
    if name in readers:
        return name
    if file.explicit or name in _OTHER_BOOKS:
        raise UnreadableError(file.path, f"no reader takes the format {name!r}; we read {_formats()}")
    return None


def _formats() -> str:
    return ", ".join(sorted(plugins.available("readers")))


def _linked_by_mets(selection: Selection) -> Iterator[SourceFile]:
    linked: set[Path] = set()
    for file, reader in selection.items():
        if reader in _METS_FORMATS:
            from hotter_rerank.sources.mets import linked_files

            with suppress(UnreadableError):  # reported when the file is read
                linked |= linked_files(file.path)
    if linked:
        others = (file for file, reader in selection.items() if reader not in _METS_FORMATS)
        yield from (file for file in others if file.path.resolve() in linked)


def _lesser_outputs(selection: Selection) -> Iterator[SourceFile]:
    """OCR programs write 0001.xml, 0001.hocr and 0001.txt side by side."""
    best: dict[Path, str] = {}
    outputs = [file for file, reader in selection.items() if reader in _OCR_OUTPUTS and not file.explicit]
    for file in sorted(outputs, key=lambda file: _OCR_OUTPUTS.index(selection[file])):
        if best.setdefault(file.path.with_suffix(""), selection[file]) != selection[file]:
            yield file
