import pytest

from hotter_rerank.errors import InputError
from hotter_rerank.sources import Unit, read_judgments, read_units
from tests.sources.files import workbook, write

TITLED = [Unit("1", "Rome", "Republic\nEmpire"), Unit("2", "Greece", "Polis")]
UNTITLED = [Unit("1", "", "Rome, then and now"), Unit("2", "", "Greece")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "u.csv",
            "Inhalte 7\nNr.;Thema;Fachinhalte;Kompetenzen;Std\n1;Rome;Republic;Empire;8\n2;Greece;Polis;;6",
        ),
        ("u.xlsx", workbook([["Unit", "Description"], ["Rome", "Republic\nEmpire"], ["Greece", "Polis"]])),
        ("u.txt", 'title\ttext\nRome\t"Republic\nEmpire"\nGreece\tPolis'),
        (
            "u.jsonl",
            '{"_id":1,"Title":"Rome","text":["Republic","Empire"]}\n{"id":2,"title":"Greece","text":"Polis"}',
        ),
        (
            "u.md",
            "# Plan\nFor year 7.\n## Antiquity\n### Rome\n- Republic\n- Empire\n### Greece ###\n\nPolis",
        ),
        (
            "u.md",
            "---\nyear: 7\n---\nRome\n====\nRepublic\nEmpire\n\n---\n\nGreece\n====\n<!-- soon -->Polis",
        ),
        ("u.md", "# Plan\n\n1. Rome\n   - Republic\n   - Empire\n2. Greece\n   - Polis"),
        ("u.txt", "Rome:\n• Republic\n• Empire\n\nGreece\n• Polis\n"),
    ],
    ids=lambda value: value[:8] if isinstance(value, str) else "",
)
def test_units_with_titles(tmp_path, name, content):
    assert read_units(write(tmp_path / name, content)) == TITLED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("u.txt", "Rome, then and now\nGreece\n"),
        ("u.txt", "\nRome, then and now\n\n\nGreece"),
        ("u.md", "- Rome, then and now\n- Greece"),
        ("u.csv", "Rome, then and now\nGreece"),
        ("u.csv", '1,"Rome, then and now"\n2,Greece'),
        ("u.tsv", "1\tRome, then and now\n2\tGreece"),
        ("topics", "1\tRome, then and now\n2\tGreece"),
        ("u.json", '[\n {\n "query": "Rome, then and now"\n },\n {"query": "Greece"}\n]'),
        (
            "topics.1-2",
            "<top>\n<num> Number: 1\n<title> Rome, then\nand now\n<desc> Description:\nMore\n</top>\n"
            "<top><num>2</num><title>Topic: Greece</title></top>",
        ),
        (
            "t.xml",
            '<topics><topic number="1"><query>Rome, then and now</query></topic>\n'
            '<topic number="2"><query>Greece</query></topic></topics>',
        ),
    ],
)
def test_units_without_titles(tmp_path, name, content):
    assert read_units(write(tmp_path / name, content)) == UNTITLED


def test_the_query_holds_the_title_once(tmp_path):
    units = read_units(write(tmp_path / "u.csv", "title,text\nRome,Republic\nGreece,\n,Egypt"))
    assert [unit.query for unit in units] == ["Rome\nRepublic", "Greece", "Egypt"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("u.csv", "id,text\na,x\na,y", "u.csv:3: repeats the id 'a' of line 2"),
        ("u.csv", "id,text\na,x\n,y", "u.csv:3: has no id"),
        ("u.csv", "id,text\na,", "u.csv:2: the unit 'a' has no text"),
        ("u.csv", "Kennzahl,Stoff\na,x", "no header row with a column named 'text' or 'title'"),
        ("u.jsonl", '{"text": "x"}\n{"text": ', "u.jsonl:2: is not valid JSON"),
        ("u.json", '[{"text": "x"},\n\n{"text": true}]', "u.json:3: 'text' must be text"),
        ("u.txt", "x " * 50_001, "longer than 100,000"),
        ("u.txt", " \n", "holds no units"),
        ("u.docx", "PK", "save them as"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_units_name_file_line_and_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_units(write(tmp_path / name, content))


@pytest.mark.parametrize("reader", [read_units, read_judgments])
def test_a_missing_file_is_an_input_error(tmp_path, reader):
    with pytest.raises(InputError, match="nowhere: cannot be read"):
        reader(tmp_path / "nowhere")


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\nq\ta\t2\nq\tb\t0\nr\ta\t-1\n",
        "Relevance;Query ID;Doc ID\n2,0;q;a\n0;q;b\n-1;r;a",
        "q\ta\t2\nq\tb\t0\nr\ta\t-1",
        "# pooled\nq 0 a 2\nq  Q0\tb 0\n\nr 0 a -1\nq 0 a 2",
        "q\t0\ta\t2\nq\t0\tb\t0\nr\t0\ta\t-1",
    ],
)
def test_judgments(tmp_path, content):
    assert read_judgments(write(tmp_path / "qrels", content)) == {"q": {"a": 2, "b": 0}, "r": {"a": -1}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("q 0 a 1\nq 0 b 0.5", "qrels:2: the grade '0.5'"),
        ("q 0 a 1\nq 0 a 2", "qrels:2: .* second grade"),
        ("q Q0 a 1 9.5 run", "qrels:1: expected"),
        ("", "holds no judgments"),
    ],
)
def test_bad_judgments(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_judgments(write(tmp_path / "qrels", content))
