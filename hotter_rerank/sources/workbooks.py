"""The cells of an XLSX file, as text."""

import warnings
from pathlib import Path

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from hotter_rerank.sources.archives import check_markup_size, open_archive
from hotter_rerank.sources.protocol import UnreadableError

_MAX_COLUMNS = 256  # a stray cell far to the right would blow up every row

Sheet = list[list[str]]


def read_sheets(path: Path) -> list[Sheet]:
    """The visible sheets, with the stored results of formulas."""
    with open_archive(path) as archive:
        check_markup_size(archive, (name for name in archive.namelist() if "/media/" not in name), path)
    try:
        return _load(path)
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UnreadableError(path, f"is not a readable XLSX workbook ({error})") from error


def _load(path: Path) -> list[Sheet]:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # they concern styles
        workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs store wrong ones
        return [[list(map(_text, row[:_MAX_COLUMNS])) for row in sheet.values] for sheet in sheets]


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet shows
    return unescape(str(value)).replace("\r\n", "\n").strip()
