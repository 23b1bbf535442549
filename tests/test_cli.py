import json
import subprocess
import sys

import ir_measures
import pytest

from tests.support import COLD_WAR, COLD_WAR_PAGES, SAMPLE, hotter, new_name

UNITS, QRELS = SAMPLE / "en" / "units.csv", SAMPLE / "en" / "qrels.tsv"


def test_the_main_job_in_german(tmp_path):
    indexed = hotter("index", SAMPLE / "de" / "pages.jsonl", "--index", tmp_path / "de")
    assert "72 pages" in indexed.stdout
    assert "german" in indexed.stdout
    hits = json.loads(
        hotter(
            "search", "Erkläre die Ursachen des Kalten Krieges", "--index", tmp_path / "de", "--json"
        ).stdout
    )
    assert all("Sowjet" in hit["text"] or "Kalte" in hit["text"] for hit in hits[:3])
    assert {"id", "keyword", "passage"} <= next(
        hit["explanation"] for hit in hits if hit["explanation"]
    ).keys()


def test_the_main_job_on_a_cluster(any_server):
    where = "--index", new_name(), "--url", any_server.url
    hotter("index", SAMPLE / "en" / "pages.jsonl", *where)
    hits = json.loads(hotter("search", COLD_WAR, "--top", 3, "--json", *where).stdout)
    assert len({hit["id"] for hit in hits} & COLD_WAR_PAGES) == 3
    assert {"id", "score", "book", "page", "explanation"} <= hits[0].keys()


def test_a_run_scores_as_evaluate_says(books, tmp_path):
    hotter("search", "--queries", UNITS, "--run", tmp_path / "run", "--index", books)
    rows = [line.split("\t") for line in QRELS.read_text().splitlines()[1:]]
    qrels = [ir_measures.Qrel(query, page, int(grade)) for query, page, grade in rows]
    (score,) = ir_measures.calc_aggregate(
        [ir_measures.nDCG @ 10], qrels, ir_measures.read_trec_run(str(tmp_path / "run"))
    ).values()
    table = hotter("evaluate", "--queries", UNITS, "--qrels", QRELS, "--index", books).stdout
    assert f"default  nDCG@10  {score:.3f}" in table


def test_tuning_says_what_it_did(own_books):
    assert "held out" in hotter("tune", "--queries", UNITS, "--qrels", QRELS, "--index", own_books).stdout


def test_broken_rows_are_named_and_the_rest_goes_in_as_plain_text(own_books, tmp_path):
    good = json.dumps({"id": "new", "text": "Quagga \x1b[2J[bold]herds[/nope]"})
    (tmp_path / "more.jsonl").write_text(f"{good}\nnot json\n{good}\n")
    result = hotter("index", tmp_path / "more.jsonl", "--index", own_books, check=False)
    assert result.returncode == 1
    assert "more.jsonl:2" in result.stderr
    assert "more.jsonl:3" in result.stderr
    shown = hotter("search", "quagga", "--index", own_books, "--details").stdout
    assert "[bold]herds[/nope]" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "war", "--index", "{tmp}/none"], "no index in"),
        (["search", "--index", "{tmp}"], "either a query"),
        (["index", "{tmp}/none.jsonl", "--index", "{tmp}/new"], "none.jsonl"),
        (["index", SAMPLE / "en" / "pages.jsonl", "--index", "{tmp}"], "not an index of ours"),
        (["search", "war", "--index", "pages", "--url", "user:secret@nowhere"], "must look like"),
    ],
)
def test_failures_are_one_line_on_stderr_and_leave_nothing_behind(tmp_path, arguments, cause):
    (tmp_path / "thesis.txt").write_text("mine")
    result = hotter(*(str(one).format(tmp=tmp_path) for one in arguments), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr.splitlines()[-1]
    assert "secret" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_help_imports_nothing_heavy():
    script = "import sys, hotter_rerank.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "numba", "fastapi", "celery"} & set(loaded)
