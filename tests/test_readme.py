import re

from tests.support import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_its_python_example_runs(books, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    monkeypatch.chdir(books.parent)
    names = {}
    exec(example.replace('open("books")', f"open({books.name!r})"), names)
    assert len(names["hits"]) == 10
    assert names["ranked"][0].text == "Stalin and Truman"


def test_every_link_in_the_docs_leads_somewhere():
    links = [
        path.parent / target
        for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text(encoding="utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []
