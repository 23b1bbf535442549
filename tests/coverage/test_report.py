import csv
import io

import pytest
from lxml import html

from hotter_rerank.pages import PageRef
from hotter_rerank.research.coverage.results import Place, ranges_of
from hotter_rerank.research.spreadsheets import csv_bytes
from tests.support import hotter


def test_the_command_writes_inert_tables_and_a_self_contained_report(books, tmp_path):
    units, title = tmp_path / "units.csv", "<script>alert(1)</script> Cold War"
    units.write_text(f"id;title;text\n=1+1;{title};The Soviet Union and the United States became rivals.\n")
    result = hotter("coverage", units, "--index", books, "--out", tmp_path / "new" / "out")
    assert "The Modern World: 1 covered" in result.stdout
    header, *rows = csv.reader(io.StringIO((tmp_path / "new/out/coverage.csv").read_text("utf-8")))
    assert header[:4] == ["unit", "book", "verdict", "score"]
    assert [(row[0], row[2]) for row in rows] == [("'=1+1", "covered")] * 3
    assert "paths-1" in (tmp_path / "new/out/unmatched.csv").read_text("utf-8")

    report = html.parse(tmp_path / "new/out/report.html").getroot()
    assert not report.xpath("//script | //link | //*[@src]")
    assert title in report.text_content() and "hotter coverage" in report.text_content()
    assert len(report.xpath("//table[@class='heat-map']//a")) == 3
    assert {link[1:] for link in report.xpath("//@href")} <= set(report.xpath("//@id"))


@pytest.mark.parametrize("text", ["=A1", "+1", "-x", "@SUM(1)", "\t=1", "\r=1", " =1", "＝1"])
def test_no_text_becomes_a_formula(text):
    _, row = csv.reader(io.StringIO(csv_bytes(["a", "b", "c"], [[text, "a-b", -1.5]]).decode()))
    assert row == ["'" + text.replace("\r", " "), "a-b", "-1.5"]


def test_ranges_follow_positions_and_show_printed_labels():
    pages = [(3, "iii"), (8, "1"), (9, "2"), (10, "3"), (None, "a"), (None, "b")]
    assert ranges_of(Place(PageRef(label), at, label) for at, label in pages) == "iii, 1–3, a, b"
