import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotter_rerank.errors import InputError
from hotter_rerank.sources.tables import Row, read_table
from tests.sources.files import workbook, write

COLUMNS = {"id": ["nr"], "text": ["inhalt"]}


def rows_of(path, **options):
    return list(read_table(path, COLUMNS, ["text"], **options))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_separators_encodings_and_title_rows(tmp_path, separator, encoding):
    text = 'Plan, 2024; neu\r\n\r\n Nr. ~INHALT\r\n1~"Größe, Städte;\r\n„Bürger“"\r\n~\r\n2~Adel\r\n'
    path = write(tmp_path / "t.csv", text.replace("~", separator).encode(encoding))
    assert rows_of(path) == [
        Row(4, {"id": "1", "text": "Größe, Städte;\n„Bürger“"}),
        Row(7, {"id": "2", "text": "Adel"}),
    ]


@pytest.mark.parametrize(
    ("row", "cause"), [('2,"open', "quote"), ("2,one,two", "3 cells under 2"), ("2", "only 1 of")]
)
def test_a_broken_row_costs_only_itself(tmp_path, row, cause):
    path, problems = write(tmp_path / "t.csv", f'id,text\n1,a\n{row}\n3,c\n4,"d"\n'), []
    assert [row.cells["id"] for row in rows_of(path, report=problems.append)] == ["1", "3", "4"]
    assert [(problem.line, cause in problem.reason) for problem in problems] == [(3, True)]
    with pytest.raises(InputError, match=r"t\.csv:3: "):
        rows_of(path)


def test_tab_separated_text_may_start_with_a_quote(tmp_path):
    [row] = rows_of(write(tmp_path / "t.tsv", 'id\ttext\n1\t"Never," she said\n'))
    assert row.cells["text"] == '"Never," she said'


def test_every_sheet_with_the_header_is_read(tmp_path):
    first = [["Title"], [], [None, "Nr", "Text"], [None, 1.1, "a"]]
    content = workbook([["How to fill this in"]], first, [["text", "id"], ["b", 2]])
    expected = [Row(4, {"id": "1.1", "text": "a"}), Row(2, {"id": "2", "text": "b"})]
    assert rows_of(write(tmp_path / "t.xlsx", content)) == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "id,words\n1,a", "no header row with a column named 'text'"),
        ("t.csv", b"\x81\x8d\xd8\xd8\xd8", "not text"),
        ("t.xlsx", "id,text", "broken or protected"),
    ],
)
def test_unusable_tables_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(write(tmp_path / name, content))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(texts=st.lists(st.text('ab ,;|\t"\nü'), max_size=5), separator=st.sampled_from(",;\t|"))
def test_whatever_csv_writes_is_read_back(tmp_path_factory, texts, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    path = write(tmp_path_factory.getbasetemp() / "t.csv", content.getvalue().encode("utf-8-sig"))
    assert [row.cells["text"] for row in rows_of(path)] == [text.strip() for text in texts]
