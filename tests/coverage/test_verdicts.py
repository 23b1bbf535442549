import random
from dataclasses import replace

import pytest

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.errors import InputError
from hotter_rerank.research.coverage import assess_coverage, shelf
from hotter_rerank.research.coverage.legibility import Legibility
from hotter_rerank.research.coverage.results import NO_BOOK, ranges_of
from hotter_rerank.sources import Unit, read_judgments, read_units
from hotter_rerank.stores.protocol import Scope
from tests.support import SAMPLE, sample_pages

UNITS = read_units(SAMPLE / "en" / "units.csv")
RELEVANT = read_judgments(SAMPLE / "en" / "qrels.tsv")
PATHS, MODERN = "Paths to the Present", "The Modern World"


@pytest.fixture(scope="module")
def coverage(reranker):
    return assess_coverage(reranker, UNITS)


def misread(text, share=0.25):
    draws = random.Random(0)
    return "".join(draws.choice("ilrnc1fj") if c.isalpha() and draws.random() < share else c for c in text)


def test_a_unit_is_covered_in_just_the_books_with_a_chapter_on_it(coverage, pages):
    taught = {(unit, page.book) for unit in RELEVANT for page in pages if page.id in RELEVANT[unit]}
    assert len(coverage.findings) == 27
    assert {(one.unit, one.book) for one in coverage.findings if one.verdict == "covered"} == taught


def test_the_best_page_is_in_that_chapter_and_holds_the_passage(coverage, pages):
    texts = {page.id: page.text for page in pages}
    for one in coverage.findings:
        assert one.passage.removesuffix(" …") in texts[one.best.ref.id]
        if one.verdict == "covered":
            assert one.best.ref.id in RELEVANT[one.unit]
            assert one.best in one.pages


def test_a_lone_absent_unit_is_not_found_and_scores_as_among_others(reranker, coverage):
    alone = assess_coverage(reranker, UNITS[-1:]).findings
    assert alone == coverage.findings[-3:]
    assert [(one.verdict, one.pages) for one in alone] == [("not found", [])] * 3


def test_one_book_calibrates_itself_and_no_other_is_read(reranker):
    coverage = assess_coverage(reranker, UNITS, Scope([MODERN]))
    assert [one.unit for one in coverage.findings if one.verdict == "covered"] == [
        "u2",
        "u3",
        "u4",
        "u5",
        "u6",
        "u8",
    ]
    assert "paths-" not in repr(coverage) and "citizens-" not in repr(coverage)


def test_it_names_the_item_that_a_book_leaves_out_and_the_pages_that_it_adds(reranker):
    unit = Unit("1", "", "the Senate and consuls of the Roman republic\nmaize farming in Tenochtitlan")
    coverage = assess_coverage(reranker, [unit, Unit("2", "", "of the")], Scope([PATHS]))
    rome, empty = coverage.findings
    assert rome.uncovered == ["maize farming in Tenochtitlan"]
    assert ranges_of(rome.pages).startswith("1")
    assert empty.verdict == "not assessable"
    unmatched = {place.position for place in coverage.books[0].unmatched}
    assert 1 not in unmatched and len(unmatched & set(range(5, 25))) >= 17


def test_the_size_of_chunks_changes_nothing(reranker, coverage, monkeypatch):
    monkeypatch.setattr(shelf, "PAGES_PER_CHUNK", 7)
    assert assess_coverage(reranker, UNITS) == coverage


def test_poor_ocr_empty_scans_and_pages_without_a_book(own_books, pages):
    own = [page for page in pages if page.book == PATHS]
    added = [replace(page, id=f"ocr-{page.id}", book="OCR", text=misread(page.text)) for page in own]
    added += [Page(f"scan-{number}", "- 1 -", "Scan", number) for number in range(3)]
    added += [Page(f"loose-{page.id}", page.text) for page in own]
    reranker = Reranker.open(own_books)
    reranker.store.add(added, "english")
    found = {(one.unit, one.book): one for one in assess_coverage(reranker, [UNITS[0], UNITS[-1]]).findings}
    verdicts = [found["u9", book].verdict for book in (PATHS, "OCR", "Scan", NO_BOOK)]
    assert verdicts == ["not found", "not assessable", "not assessable", "not found"]
    assert "poor OCR" in found["u9", "OCR"].note
    assert found["u1", NO_BOOK].verdict == "covered"
    assert found["u1", NO_BOOK].best.label.startswith("loose-paths-")


@pytest.mark.parametrize("spoil", [misread, lambda text: text.replace("e", "c").replace("n", "u")])
def test_poor_ocr_is_noticed_when_the_model_has_learned_it_too(pages, spoil):
    from hotter_rerank.model.vocabulary import build_vocabulary
    from hotter_rerank.text.analyzer import Analyzer

    clean, spoiled = [page.text for page in pages[:48]], [spoil(page.text) for page in pages[48:]]
    legibility = Legibility(build_vocabulary(Analyzer.for_language("en"), clean + spoiled))
    assert {legibility.of(text) for text in clean} == {"legible"}
    assert [legibility.of(text) for text in spoiled].count("illegible") >= 18


def test_german(tmp_path):
    pages, relevant = sample_pages("de"), read_judgments(SAMPLE / "de" / "qrels.tsv")
    Indexer.open(tmp_path).index(pages)
    findings = assess_coverage(Reranker.open(tmp_path), read_units(SAMPLE / "de" / "units.csv")).findings
    taught = {(unit, page.book) for unit in relevant for page in pages if page.id in relevant[unit]}
    covered = {(one.unit, one.book) for one in findings if one.verdict == "covered"}
    assert len(covered ^ taught) <= 2
    assert {one.verdict for one in findings if one.unit == "u9"} == {"not found"}


@pytest.mark.parametrize(
    ("units", "options", "message"),
    [
        ([], {}, "1 to 5,000 units"),
        (UNITS[:1] * 2, {}, "id of its own"),
        (UNITS, {"max_findings": 26}, "limit of 26 verdicts"),
        (UNITS, {"scope": Scope([PATHS, "Atlas"])}, "no pages of the book 'Atlas'"),
    ],
)
def test_refusals(reranker, units, options, message):
    with pytest.raises(InputError, match=message):
        assess_coverage(reranker, units, **options)
