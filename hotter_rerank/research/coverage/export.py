"""The files that a researcher takes away: two tables and a report."""

from collections import Counter
from importlib.resources import files
from pathlib import Path

import jinja2

from hotter_rerank.research.coverage.results import VERDICTS, Coverage, range_of, ranges_of, runs_of
from hotter_rerank.research.spreadsheets import csv_bytes

_FINDINGS = "unit book verdict score title pages best_page best_page_id passage uncovered note"


def report_files(coverage: Coverage) -> dict[str, bytes]:
    """The content of each file, by name."""
    return {
        "coverage.csv": _findings_table(coverage),
        "unmatched.csv": _unmatched_table(coverage),
        "report.html": _report(coverage),
    }


def write_report(coverage: Coverage, folder: str | Path) -> None:
    """Write `report_files` into `folder`, replacing those of an earlier run."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in report_files(coverage).items():
        Path(folder, name).write_bytes(content)


def heat_map_style() -> str:
    """The colours and the heat map, which the report and the web page share."""
    return files(__package__).joinpath("heat_map.css").read_text(encoding="utf-8")


def _findings_table(coverage: Coverage) -> bytes:
    titles = {unit.id: unit.title for unit in coverage.units}
    rows = (
        (
            one.unit, one.book, one.verdict, one.score, titles[one.unit], ranges_of(one.pages),
            one.best.label if one.best else "", one.best.ref.id if one.best else "",
            one.passage, " | ".join(one.uncovered), one.note,
        )
        for one in coverage.findings
    )  # fmt: skip
    return csv_bytes(_FINDINGS.split(), rows)


def _unmatched_table(coverage: Coverage) -> bytes:
    rows = (
        (book.name, range_of(run), len(run), run[0].ref.id, run[-1].ref.id)
        for book in coverage.books
        for run in runs_of(book.unmatched)
    )
    return csv_bytes(["book", "pages", "count", "first_page_id", "last_page_id"], rows)


def _report(coverage: Coverage) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(ranges=ranges_of, runs=runs_of, range=range_of)
    width = len(coverage.books)
    page = environment.get_template("report.html").render(
        coverage=coverage,
        rows=[
            (unit, coverage.findings[n * width : (n + 1) * width]) for n, unit in enumerate(coverage.units)
        ],
        verdicts=VERDICTS,
        counts=Counter((finding.book, finding.verdict) for finding in coverage.findings),
        style=heat_map_style(),
    )
    return page.encode(errors="replace")
