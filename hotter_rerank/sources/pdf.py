"""The reader for PDF files with a text layer."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from threading import Lock

import pypdfium2 as pdfium
from pypdfium2 import raw

from hotter_rerank.sources.pdf_layout import page_text
from hotter_rerank.sources.protocol import Leaf, Problem, Report, UnreadableError

_PDFIUM = Lock()  # PDFium is not thread-safe, even across documents
_LONGEST_STAMP = 100  # characters that a scanner or a library may print on a picture of a page
_UNMAPPED = re.compile("[\x00-\x08\x0b-\x1f\ue000-\uf8ff\ufffd\uffff]")  # glyphs without a character
_OCR_ADVICE = "run OCR first, for example with OCRmyPDF"


def read_pdf(path: Path, report: Report) -> list[Leaf]:
    with _PDFIUM, path.open("rb") as file:
        try:
            with closing(pdfium.PdfDocument(file)) as document:
                pages = list(_pages(document, path, report))
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError(path, "is encrypted; save a copy without the password") from error
            raise UnreadableError(path, "is broken, or is not a PDF") from error
    scanned = sum(is_scan for _, is_scan in pages)
    if not any(leaf.text.strip() for leaf, is_scan in pages if not is_scan):
        raise UnreadableError(path, f"has no text layer that can be read, as in a scan; {_OCR_ADVICE}")
    if scanned > max(2, len(pages) // 10) or scanned * 2 >= len(pages):  # more than covers and a few plates
        reason = f"{scanned} of {len(pages)} pages have no text layer that can be read; {_OCR_ADVICE}"
        report(Problem(str(path), None, reason))
    return [leaf for leaf, _ in pages]


def _pages(document: pdfium.PdfDocument, path: Path, report: Report) -> Iterator[tuple[Leaf, bool]]:
    """Each page, and whether its text is out of our reach."""
    metadata = _metadata(document)
    for index in range(len(document)):
        try:
            with closing(document[index]) as page:
                text, unmapped = _UNMAPPED.subn("", page_text(page))
                garbled = unmapped > len("".join(text.split()))
                is_scan = garbled or (len(text) <= _LONGEST_STAMP and _is_picture(page))
        except pdfium.PdfiumError:
            report(Problem(str(path), None, f"page {index + 1} is broken"))
        else:
            label = _label(document, index)
            yield Leaf("" if garbled else text, label, metadata, printed=True, position=index + 1), is_scan


def _is_picture(page: pdfium.PdfPage) -> bool:
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(
        sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > width * height / 2
    )


def _label(document: pdfium.PdfDocument, index: int) -> str | None:
    try:
        return document.get_page_label(index).strip() or None
    except UnicodeDecodeError:
        return None


def _metadata(document: pdfium.PdfDocument) -> dict[str, str]:
    """Without the year: a PDF's date is that of the file, not of the book."""
    try:
        values = {key.lower(): document.get_metadata_value(key).strip() for key in ("Title", "Author")}
    except UnicodeDecodeError:
        return {}
    return {key: value for key, value in values.items() if value.lower() not in ("", "untitled", "anonymous")}
