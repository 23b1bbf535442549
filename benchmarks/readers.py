"""Time each reader beside a peer: python -m benchmarks.readers DATA_FOLDER

The peers only extract text. They make no pages or ids, and leave running heads and split words in.
"""

import argparse
import csv
import json
import re
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import openpyxl
import pypdf
import pypdfium2
from bs4 import BeautifulSoup
from ebooklib import ITEM_DOCUMENT, epub

from hotter_rerank.sources import read_pages
from hotter_rerank.sources.protocol import refuse

REPEATS = 3


class Timing(NamedTuple):
    format: str
    pages: int
    peer: str
    seconds: float
    peer_seconds: float


class Case(NamedTuple):
    format: str
    small: Path
    large: Path
    peer: str
    run_peer: Callable[[Path], object]


def measure(data: Path) -> list[Timing]:
    """A row for the small and the large input of each format, in CPU seconds, the best of a few runs."""
    rows = []
    with TemporaryDirectory() as scratch:
        for case in _cases(data, Path(scratch)):
            for path in (case.small, case.large):
                ours, peer = _best(_count_pages, path), _best(case.run_peer, path)
                rows.append(Timing(case.format, _count_pages(path), case.peer, ours, peer))
    return rows


def _count_pages(path: Path) -> int:
    return sum(1 for _ in read_pages([path], refuse))


def _best(read: Callable[[Path], object], path: Path) -> float:
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        read(path)
        seconds.append(time.process_time() - start)
    return min(seconds)


def _cases(data: Path, scratch: Path) -> Iterator[Case]:
    formats, corpus = data / "formats", data / "history/corpus.jsonl"
    rows = [[row["_id"], row["text"]] for row in _with_json(corpus)]
    yield Case("JSON Lines", data / "cisi/corpus.jsonl", corpus, "json", _with_json)
    for name, write, peer, run in (
        ("CSV", _csv, "csv", _with_csv),
        ("XLSX", _xlsx, "openpyxl", _with_openpyxl),
    ):
        yield Case(name, write(rows[:100], scratch / "small"), write(rows, scratch / "large"), peer, run)
    pdf, book = formats / "debian-history-de.pdf", formats / "epub3-childrens-literature.epub"
    yield Case("PDF", pdf, _repeat_pdf(pdf, scratch), "pypdf", _with_pypdf)
    yield Case("EPUB", book, _repeat_epub(book, scratch), "EbookLib + Beautiful Soup", _with_ebooklib)
    for name, file, run in (
        ("ALTO", "alto2-kant1784-fraktur.xml", _alto_with_soup),
        ("PAGE", "page-kant1784.xml", _text_with_soup),
        ("hOCR", "hocr-tesseract-wetzel1901.hocr", _text_with_soup),
    ):
        yield Case(name, formats / file, _repeat_file(formats / file, scratch / name), "Beautiful Soup", run)
    yield Case(
        "METS", formats / "mets-alto-1712", _with_mets(scratch / "ALTO"), "Beautiful Soup", _alto_with_soup
    )
    tei = data / "windelband-lehrbuch/source.tei.xml"
    yield Case("TEI", _tei(rows[:20], scratch), tei, "Beautiful Soup", _text_with_soup)


def _csv(rows: list[list[str]], stem: Path) -> Path:
    with (path := stem.with_suffix(".csv")).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *rows])
    return path


def _xlsx(rows: list[list[str]], stem: Path) -> Path:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in [["id", "text"], *rows]:
        sheet.append(row)
    workbook.save(path := stem.with_suffix(".xlsx"))
    return path


def _tei(rows: list[list[str]], scratch: Path) -> Path:
    body = "".join(f"<pb/><p>{re.sub('[<&]', ' ', text)}</p>" for _, text in rows)
    (path := scratch / "tei.xml").write_text(f"<TEI><text>{body}</text></TEI>", encoding="utf-8")
    return path


def _repeat_pdf(path: Path, scratch: Path) -> Path:
    with pypdfium2.PdfDocument(path) as source, pypdfium2.PdfDocument.new() as large:
        for _ in range(10):
            large.import_pages(source)
        large.save(scratch / path.name)
    return scratch / path.name


def _repeat_epub(path: Path, scratch: Path) -> Path:
    with (
        zipfile.ZipFile(path) as source,
        zipfile.ZipFile(scratch / path.name, "w", zipfile.ZIP_DEFLATED) as large,
    ):
        for name in source.namelist():
            content = source.read(name)
            if name.endswith("s04.xhtml"):
                content = re.sub(rb"(?s)(?<=<body>).*(?=</body>)", lambda body: body[0] * 10, content)
            large.writestr(name, content)
    return scratch / path.name


def _repeat_file(path: Path, folder: Path) -> Path:
    folder.mkdir()
    for number in range(100):
        (folder / f"{number}{path.suffix}").write_bytes(path.read_bytes())
    return folder


def _with_mets(folder: Path) -> Path:
    names = [path.name for path in folder.iterdir()]
    files = "".join(f'<file ID="f{name}"><FLocat href="{name}"/></file>' for name in names)
    pages = "".join(f'<div TYPE="page"><fptr FILEID="f{name}"/></div>' for name in names)
    (folder / "mets.xml").write_text(f"<mets><fileGrp>{files}</fileGrp><structMap>{pages}</structMap></mets>")
    return folder


def _with_json(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _with_csv(path: Path) -> object:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _with_openpyxl(path: Path) -> object:
    return list(openpyxl.load_workbook(path, read_only=True).worksheets[0].values)


def _with_pypdf(path: Path) -> object:
    return [page.extract_text() for page in pypdf.PdfReader(path).pages]


def _with_ebooklib(path: Path) -> object:
    documents = epub.read_epub(path).get_items_of_type(ITEM_DOCUMENT)
    return [BeautifulSoup(document.content, "xml").get_text() for document in documents]


def _soups(path: Path) -> Iterator[BeautifulSoup]:
    return (BeautifulSoup(file.read_bytes(), "xml") for file in (path.iterdir() if path.is_dir() else [path]))


def _text_with_soup(path: Path) -> object:
    return [soup.get_text() for soup in _soups(path)]


def _alto_with_soup(path: Path) -> object:
    return [[word["CONTENT"] for word in soup.find_all("String")] for soup in _soups(path)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds cisi, formats, history and windelband-lehrbuch")
    rows = measure(parser.parse_args().data)
    print("| Format | Pages | Ours (ms) | Peer (ms) | Peer |\n|---|--:|--:|--:|---|")
    for row in rows:
        times = f"{row.seconds * 1000:,.1f} | {row.peer_seconds * 1000:,.1f}"
        print(f"| {row.format} | {row.pages:,} | {times} | {row.peer} |")


if __name__ == "__main__":
    main()
