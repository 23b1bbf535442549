"""Write the sheets. They name no ranker, rank, score or book."""

import random
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from hotter_rerank.errors import InputError
from hotter_rerank.research.judging.pooling import Study
from hotter_rerank.research.spreadsheets import cell_text, csv_bytes

MAX_JUDGES = 50
_WIDTHS = {"item": 13, "judgment": 11, "question": 24, "unit": 40, "page": 100, "explanation": 50}
_ABOUT_PAGE = "Does the page contribute to the learning unit? 1 = yes, 0 = no"
_ABOUT_EXPLANATION = "Is the explanation understandably related to the page? 1 = yes, 0 = no"


def check_folder(folder: Path, judges: int) -> None:
    """Sheets may have been filled in where they lie, so nothing is overwritten."""
    if not 1 <= judges <= MAX_JUDGES:
        raise InputError(f"A study has 1 to {MAX_JUDGES} judges, not {judges}.")
    if (folder / "key.json").exists() or any(folder.glob("judge-*")):
        raise InputError(f"{folder} already holds a study. Choose another folder.")


def write_sheets(
    study: Study, folder: str | Path, judges: int = 3, *, as_csv: bool = False, seed: int = 0
) -> list[Path]:
    """Write key.json and a sheet for each judge. Returns the sheets' paths."""
    folder = Path(folder)
    check_folder(folder, judges)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"judge-{number}.{'csv' if as_csv else 'xlsx'}" for number in range(1, judges + 1)]
    for path in paths:
        rows = _rows(study, random.Random(f"{seed} {path.stem}"))
        if as_csv:  # Excel takes UTF-8 for what it is only after a byte-order mark
            path.write_bytes("\ufeff".encode() + csv_bytes(list(_WIDTHS), rows))
        else:
            _workbook(rows).save(path)
    (folder / "key.json").write_text(study.key.model_dump_json(indent=1), encoding="utf-8")
    return paths


def _rows(study: Study, draws: random.Random) -> list[list[str]]:
    """Pages come before explanations, which would give away what one ranker found; then by unit."""
    places = {unit: place for place, unit in enumerate(study.key.units)}
    items = draws.sample(sorted(study.items.items(), key=lambda entry: entry[0]), len(study.items))
    items.sort(key=lambda entry: (bool(entry[1].explanation), places[entry[1].unit.id]))
    return [
        [name, "", _ABOUT_EXPLANATION if explanation else _ABOUT_PAGE, unit.query, page, explanation]
        for name, (unit, page, explanation) in items
    ]


def _workbook(rows: list[list[str]]) -> Workbook:
    workbook, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    sheet = workbook.worksheets[0]
    for column, (heading, width) in enumerate(_WIDTHS.items(), 1):
        cell = sheet.cell(1, column, heading)
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = width
    for line, row in enumerate(rows, 2):
        for column, text in enumerate(row, 1):
            if text:
                cell = sheet.cell(line, column, cell_text(text))
                cell.data_type, cell.alignment = "s", wrapped  # never a formula
    sheet.freeze_panes = "C2"
    sheet.add_data_validation(DataValidation("list", '"1,0"', allow_blank=True, sqref=f"B2:B{len(rows) + 1}"))
    return workbook
