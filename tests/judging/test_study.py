import json

import pytest
from openpyxl import load_workbook

from hotter_rerank.errors import InputError
from hotter_rerank.research.judging import pool, read_key, read_sheets, results_of, write_qrels, write_sheets
from hotter_rerank.research.judging.key import Key
from hotter_rerank.sources import Unit, read_judgments, read_units
from hotter_rerank.stores.protocol import Scope
from tests.support import SAMPLE, hotter

KEY = Key(
    model="0",
    top=2,
    units=["u", "v"],
    hits={"p1": ("u", "a"), "p2": ("u", "b c"), "p3": ("v", "a")},
    rankers={"bm25": {"u": ["p1", "p2"], "v": ["p3"]}},
    explainers={"keywords": {"u": ["x1"], "v": []}},
)


def test_a_study_from_sheets_to_figures(books, reranker, tmp_path):
    units, relevant = SAMPLE / "en" / "units.csv", read_judgments(SAMPLE / "en" / "qrels.tsv")
    sheets = hotter("judging", "sheets", units, "--index", books, "--out", tmp_path, "--judges", 2).stdout
    key, orders = read_key(tmp_path / "key.json"), []
    for path in sheets.splitlines():
        workbook = load_workbook(path)
        rows = list(workbook.active.iter_rows(min_row=2))
        orders.append([row[0].value for row in rows])
        assert not any(name in str(list(workbook.active.values)) for name in ("bm25", "contextual", "paths-"))
        for item, judgment, *_ in rows:
            unit, page = key.hits.get(item.value, (None, None))
            judgment.value = int(page in relevant.get(unit, ()))
        workbook.save(path)
    assert orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1]) == sorted(key.all_items())

    qrels = tmp_path / "qrels.tsv"
    scored = hotter(
        "judging", "score", tmp_path / "key.json", *sheets.splitlines(), "--qrels", qrels, "--json"
    )
    results = {one["name"]: one for one in json.loads(scored.stdout)}
    assert list(results) == ["default", "hotter", "bm25", "contextual", "keywords"]
    for ranker in ("default", "hotter", "bm25"):
        hits = [
            (u.id, hit.id) for u in read_units(units) for hit in reranker.search(u.query, 20, ranker=ranker)
        ]
        precision = sum(page in relevant.get(unit, ()) for unit, page in hits) / (9 * 20)
        assert results[ranker]["mean"] == pytest.approx(precision)
        assert results[ranker]["fleiss_kappa"] == results[ranker]["krippendorff_alpha"] == 1
    assert read_judgments(qrels)["u1"]["paths-1"] == 1


def test_sheets_keep_to_the_scope_hold_no_formula_and_are_never_overwritten(reranker, tmp_path):
    study = pool(reranker, [Unit("1", "", "=Cold War\x07")], top=3, scope=Scope(["The Modern World"]))
    assert {page.partition("-")[0] for _, page in study.key.hits.values()} == {"modern"}
    (workbook,) = write_sheets(study, tmp_path / "a", 1)
    (table,) = write_sheets(study, tmp_path / "b", 1, as_csv=True)
    cell = load_workbook(workbook).active["D2"]
    assert (cell.value, cell.data_type) == ("=Cold War ", "s")
    assert "\"'=Cold War" in table.read_text("utf-8")
    with pytest.raises(InputError, match="already holds a study"):
        write_sheets(study, tmp_path / "a")


def test_figures_worked_by_hand(tmp_path):
    answers = [{"p1": True, "p2": True, "p3": True, "x1": True}, {"p1": True, "p2": False, "x1": False}]
    ranker, explainer = results_of(KEY, answers)
    assert (ranker.by_unit, ranker.mean) == ({"u": 0.75, "v": 0.5}, 0.625)
    assert ranker.fleiss_kappa == pytest.approx((1 / 2 - 5 / 8) / (3 / 8))
    assert (explainer.mean, explainer.items) == (0.5, 1)
    write_qrels(KEY, answers, tmp_path / "qrels.tsv")
    assert read_judgments(tmp_path / "qrels.tsv") == {"u": {"a": 1, "b c": 0}, "v": {"a": 1}}


@pytest.mark.parametrize(
    "content",
    [
        b"item,judgment\np1,1\np2,0\np3,\n",
        "Bewertet am Montag\r\n\r\nUrteil;Item;Notiz\r\nnein;p2;zu spät\r\nJa;P1;\r\n?;p3;\r\n".encode(
            "cp1252"
        ),
        "item\tjudgement\np1\tWAHR\np2\t0,0\nTotal\t1\n".encode("utf-16"),
    ],
)
def test_sheets_as_people_save_them(tmp_path, content):
    (tmp_path / "sheet.csv").write_bytes(content)
    assert read_sheets([tmp_path / "sheet.csv"], KEY) == [{"p1": True, "p2": False}]


@pytest.mark.parametrize(
    ("rows", "copies", "message"),
    [
        ("p1,2", 1, r"sheet.csv:2: write 1, 0 or nothing"),
        ("p9,1", 1, "not in this study's key"),
        ("p1,1\np1,0", 1, "again, differently"),
        ("p1,", 1, "has no judgments"),
        ("p1,1", 2, "named twice"),
    ],
)
def test_what_cannot_be_counted_is_named(tmp_path, rows, copies, message):
    (tmp_path / "sheet.csv").write_text(f"item,judgment\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_sheets([tmp_path / "sheet.csv"] * copies, KEY)
