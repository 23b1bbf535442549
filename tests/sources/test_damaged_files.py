"""Whatever happens to a file, the result is pages, problems or an InputError: never a crash."""

import random
import re

import pytest

from hotter_rerank.errors import InputError
from hotter_rerank.sources import read_judgments, read_units
from tests.sources import files

ROUNDS = 60
SAMPLES = {
    "a.jsonl": '{"id": "a", "text": "Größe", "page": 1}\n{"id": "b", "title": "T", "text": "x"}',
    "a.json": '[{"id": "a", "text": "Größe"},\n{"id": "b", "text": "x"}]',
    "a.csv": 'id,page,text\na,1,"Größe, x"\nb,2,y',
    "a.tsv": "q\t0\ta\t1\nq\t0\tb\t2",
    "a.md": "# Plan\n\n## One\n- a\n  - b\n\nTwo\n---\n1. c\f<top><num>1<title>x</top>",
    "a.xlsx": files.workbook([["id", "text"], [1, "x"]]),
    "a.pdf": files.pdf([files.drawn(["A ri-", "ver", "1"]), files.PICTURE]),
    "a.epub": files.epub({"a.xhtml": '<p>A<span epub:type="pagebreak" title="2"/>b</p>'}),
    "alto.xml": files.alto(files.alto_block("A ri-", "ver", attributes='ID="a" IDNEXT="a"')),
    "page.xml": files.page_xml(files.page_region("r", "A ri-", "ver", attributes='type="heading"')),
    "a.hocr": files.xhtml(files.hocr_page("A ri-", "ver", title="lpageno 3")),
    "tei.xml": files.tei('<pb n="1"/><p>A<lb break="no"/>b<note>c</note><choice><sic>d</sic></choice></p>'),
    "mets.xml": files.mets({"FULLTEXT": ["1.xml", "2.xml"]}, [(1, "i", "1.xml"), (2, "ii", "2.xml")]),
}
INSERTS = [b"", b"", b'"', b"\n", b"\0", b"\xff", b"-1", b"9" * 30, "²İ".encode(), b"&", b"<", b"../", b" "]


def damaged(name):
    """The sample with a few tokens dropped, replaced or repeated elsewhere."""
    sample, chance = SAMPLES[name], random.Random(name)
    tokens = re.findall(rb"\w+|<\w+[^<>]*/>|.", sample.encode() if isinstance(sample, str) else sample, re.S)
    for _ in range(ROUNDS):
        changed = list(tokens)
        for _ in range(chance.randint(1, 3)):
            changed[chance.randrange(len(changed))] = chance.choice(chance.choice([INSERTS, tokens]))
        yield b"".join(changed)


@pytest.mark.parametrize("name", SAMPLES)
def test_pages(tmp_path, name):
    files.write(tmp_path / "1.xml", SAMPLES["alto.xml"])
    for content in damaged(name):
        pages, problems = files.read(files.write(tmp_path / name, content))
        assert pages or problems
        assert [problem for problem in problems if "the reader" in problem] == [], content
        assert all((page.id + page.text + (page.label or "")).encode() for page in pages)


@pytest.mark.parametrize("reader", [read_units, read_judgments])
@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.tsv", "a.md", "a.xlsx"])
def test_units_and_judgments(tmp_path, name, reader):
    for content in damaged(name):
        try:
            assert reader(files.write(tmp_path / name, content))
        except InputError as error:
            assert str(error).startswith(str(tmp_path / name))
