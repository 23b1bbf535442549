import os
import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

from hotter_rerank import plugins
from hotter_rerank.errors import InputError
from hotter_rerank.pages import MAX_ID_BYTES, MAX_PAGE_CHARACTERS, Page
from hotter_rerank.sources import Leaf, Problem, read_pages
from tests.sources.files import only_problem, pages_of, read, texts_of, workbook, write


def test_a_problem_names_file_and_line():
    assert str(Problem("a.csv", 3, "is odd")) == "a.csv:3: is odd"
    assert str(Problem("a.pdf", None, "is odd")) == "a.pdf: is odd"


def test_json_lines_give_every_field(tmp_path):
    rows = '{"_id": "a", "title": "T", "text": "x", "book": "B", "page": 4, "label": "iv"}'
    rows += '\n\n{"id": 0, "text": ""}'
    assert pages_of(write(tmp_path / "c.jsonl", rows)) == [Page("a", "T\nx", "B", 4, "iv"), Page("0", "")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'{"id": "b", "text": ', "not valid JSON"),
        (b'{"id": "b", "text": "Gr\xf6\xdfe"}', "not UTF-8"),
        (b"[1]", "not a JSON object"),
        (b'{"id": "b"}', "has no 'text'"),
        (b'{"text": "x"}', "has no id"),
        (b'{"id": "b", "text": {"de": "x"}}', "'text' must be text"),
        (b'{"id": "b", "text": "x", "page": 1.5}', "whole number"),
        (b'{"id": "b", "text": "x", "page": 9999999999}', "whole number"),
        (b'{"id": "a", "text": "again"}', "repeats the id 'a'"),
        (b'{"id": "%s", "text": ""}' % (b"b" * (MAX_ID_BYTES + 1)), "longer than 512 bytes"),
        (b'{"id": "b", "text": "%s"}' % (b"x" * (MAX_PAGE_CHARACTERS + 1)), "longer than 1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_row_is_named_and_the_rest_goes_in(tmp_path, row, cause):
    path = write(tmp_path / "c.jsonl", b'{"id": "a", "text": "x"}\n%s\n{"id": "c", "text": "y"}' % row)
    pages, [problem] = read(path)
    assert [(page.id, page.text) for page in pages] == [("a", "x"), ("c", "y")]
    assert problem.startswith(f"{path}:2: ")
    assert cause in problem


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("layout", ["%s\r\n%s\r\n", "[\n%s,\n%s\n]\n", "[%s, %s]"])
def test_json_as_other_programs_save_it(tmp_path, layout, encoding):
    text = layout % ('{"id": "a", "text": "Größe"}', '{"id": "b", "text": "x\u2028y"}')
    assert texts_of(write(tmp_path / "c.json", text.encode(encoding))) == ["Größe", "x\u2028y"]


def test_table_rows_become_pages(tmp_path):
    rows = [["ID", "Book", "Page", "Text"], [7, "B", 12.0, "x"], ["b", "B", "xii", None]]
    expected = [Page("7", "x", "B", 12), Page("b", "", "B", None, "xii")]
    assert pages_of(write(tmp_path / "c.xlsx", workbook(rows))) == expected
    assert pages_of(write(tmp_path / "c.csv", "ID;Book;Page;Text\n7;B;12,0;x\nb;B;xii;\n")) == expected


def test_rows_without_an_id_column_are_named_after_their_line(tmp_path):
    path = write(tmp_path / "data/c.csv", "text\nx, y\nz\n")
    assert pages_of(path) == [Page("data/c.csv:2", "x, y"), Page("data/c.csv:3", "z")]


def test_form_feeds_break_pages_and_a_blank_page_keeps_its_place(tmp_path):
    pages = pages_of(write(tmp_path / "shelf/a.md", "one\r\n\f\fthree\f\n"))
    assert [(page.book, page.page, page.text) for page in pages] == [
        ("shelf/a", 1, "one"),
        ("shelf/a", 2, ""),
        ("shelf/a", 3, "three"),
    ]


def test_ids_do_not_depend_on_the_working_directory(tmp_path, monkeypatch):
    for name in ("7/a.txt", "8/a.txt", "my book.txt"):
        write(tmp_path / "shelf" / name, "x")
    pages = pages_of(tmp_path / "shelf")
    assert {page.id for page in pages} == {"shelf/7/a.txt:1", "shelf/8/a.txt:1", "shelf/my%20book.txt:1"}
    monkeypatch.chdir(tmp_path / "shelf/7")
    assert pages_of("..") == pages
    assert pages_of("../my book.txt") == pages[-1:]


def test_same_names_make_distinct_books(tmp_path):
    for name in ("old/shelf/a.txt", "new/shelf/a.txt", "new/shelf/a.md"):
        write(tmp_path / name, "x")
    pages = pages_of(tmp_path / "old/shelf", tmp_path / "new/shelf")
    assert [page.book for page in pages] == ["old/shelf/a", "new/shelf/a.md", "new/shelf/a.txt"]


def test_long_paths_give_short_distinct_ids(tmp_path):
    for first in "ab":
        write(tmp_path.joinpath(first, *["d" * 200] * 3, "a.txt"), "x")
    assert len({page.id for page in pages_of(tmp_path)}) == 2


def test_a_missing_source_fails_before_anything_is_read(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        read_pages([write(tmp_path / "a.txt", "x"), tmp_path / "nowhere"], print)


def test_folders_skip_clutter_but_name_what_may_be_a_book(tmp_path):
    for name in ("a.TXT", ".b.txt", ".git/c.txt", "~$d.xlsx", "scan.jpg", "thesis.docx"):
        write(tmp_path / name, name)
    write(tmp_path / "catalogue.xml", "<record/>")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.txt")
    pages, [pipe, thesis] = read(tmp_path)
    assert [page.text for page in pages] == ["a.TXT"]
    assert "pipe.txt: is not a regular file" in pipe
    assert "thesis.docx: no reader takes the format 'docx'" in thesis


def test_sources_without_pages_are_reported(tmp_path):
    assert "holds no file in a format that we read" in only_problem(tmp_path)
    assert "holds no pages" in only_problem(write(tmp_path / "a.jsonl", ""))
    assert "'xml.record'" in only_problem(write(tmp_path / "a.xml", "<record/>"))


def test_a_file_given_twice_is_read_once(tmp_path):
    pages, [problem] = read(tmp_path, write(tmp_path / "a.txt", "x\fy"))
    assert len(pages) == 2
    assert "given twice" in problem


def test_an_error_raised_by_report_reaches_the_caller(tmp_path):
    def stop(problem):
        raise KeyError(problem.line)

    with pytest.raises(KeyError, match="1"):
        list(read_pages([write(tmp_path / "a.jsonl", "oops")], stop))


def shout(path, report):
    yield Leaf(path.read_text().upper())
    raise RuntimeError("hoarse")


def test_a_plugin_troubles_only_its_own_files(tmp_path, monkeypatch):
    added = {"loud": f"{__name__}:shout", "gone": "no_such_module:read"}
    points = [EntryPoint(name, value, "hotter_rerank.readers") for name, value in added.items()]
    installed = plugins._installed() + points
    monkeypatch.setattr(plugins, "_installed", lambda: installed)
    assert texts_of(write(tmp_path / "c.txt", "calm")) == ["calm"]
    write(tmp_path / "a.gone", "")
    write(tmp_path / "b.loud", "hey")
    pages, [gone, loud] = read(tmp_path)
    assert [page.text for page in pages] == ["HEY", "calm"]
    assert "failed to load" in gone
    assert "hoarse" in loud


def test_importing_loads_no_parser():
    code = "import sys, hotter_rerank.sources; print({'lxml', 'openpyxl', 'pypdfium2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
