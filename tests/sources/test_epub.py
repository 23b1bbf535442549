import pytest

from hotter_rerank.sources import archives
from hotter_rerank.sources.flow import PAGE_CHARACTERS
from tests.sources.files import epub, only_problem, pages_of, read, texts_of, workbook, write, xhtml

NAVIGATION = '<item id="n" href="toc/nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>'
NCX = '<item id="n" href="toc/toc.ncx" media-type="application/x-dtbncx+xml"/>'


def labelled(path):
    return [(page.label, page.text) for page in pages_of(path)]


def test_chapters_follow_the_spine(tmp_path):
    chapters = {
        "z one.xhtml": "<h1>Nile</h1><p>A <i>l</i>ong\n riv&shy;er<a epub:type='noteref'>1</a>.</p>",
        "a.xhtml": "<script>x()</script><table><tr><td>Rhine</td><td>1233&nbsp;km</td></tr></table>",
        "m.xhtml": "<p>Not well<br>formed <span/> & still read",
    }
    pages = pages_of(write(tmp_path / "a.epub", epub(chapters)))
    assert [page.text for page in pages] == [
        "Nile\nA long river.",
        "Rhine 1233 km",
        "Not well\nformed & still read",
    ]
    assert pages[0].metadata == {"title": "Rivers", "author": "A. Brook; B. Ford", "year": "1999"}


def test_page_break_marks_make_the_printed_pages(tmp_path):
    chapters = {
        "a.xhtml": '<span epub:type="pagebreak" title="ix"/>'
        '<p>A riv<span role="doc-pagebreak" aria-label="x"/>er ends</p>',
        "b.xhtml": '<p>here.</p><span epub:type="pagebreak">11</span><p>Next</p>',
    }
    expected = [("ix", "A river"), ("x", "ends\nhere."), ("11", "Next")]
    assert labelled(write(tmp_path / "a.epub", epub(chapters))) == expected


@pytest.mark.parametrize("version", [2, 3])
def test_a_page_list_makes_the_printed_pages(tmp_path, version):
    targets = {"5": "../a.xhtml", "6": "../a.xhtml#six"}
    links = "".join(f'<li><a href="{link}">{label}</a></li>' for label, link in targets.items())
    points = "".join(
        f'<pageTarget><navLabel><text>{label}</text></navLabel><content src="{link}"/></pageTarget>'
        for label, link in targets.items()
    )
    extras = {
        "O/toc/nav.xhtml": xhtml(f'<nav epub:type="page-list"><ol>{links}</ol></nav>'),
        "O/toc/toc.ncx": f"<ncx><pageList>{points}</pageList></ncx>",
    }
    content = epub(
        {"a.xhtml": '<p>Nile</p><p id="six">Rhine</p>'}, NCX if version == 2 else NAVIGATION, extras
    )
    assert labelled(write(tmp_path / "a.epub", content)) == [("5", "Nile"), ("6", "Rhine")]


@pytest.mark.parametrize(
    "piece", ["<p>The river flows on.</p>", "The river flows on. ", "the river flows on "]
)
def test_unmarked_text_is_cut_into_pages_without_loss(tmp_path, piece):
    texts = texts_of(write(tmp_path / "a.epub", epub({"a.xhtml": piece * 500})))
    assert len(texts) == 4
    assert max(map(len, texts)) <= PAGE_CHARACTERS
    assert " ".join(texts).lower().replace(".", "").split() == ["the", "river", "flows", "on"] * 500


def test_a_missing_chapter_is_named_and_the_rest_goes_in(tmp_path):
    pages, [problem] = read(write(tmp_path / "a.epub", epub({"a.xhtml": None, "b.xhtml": "Rhine"})))
    assert [page.text for page in pages] == ["Rhine"]
    assert "lacks its part O/a.xhtml" in problem


def test_encrypted_chapters_are_refused_but_obfuscated_fonts_are_fine(tmp_path):
    def locked(name):
        extras = {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{name}"/></encryption>'}
        return write(tmp_path / "a.epub", epub({"a.xhtml": "Nile"}, extras=extras))

    assert "DRM" in only_problem(locked("O/a.xhtml"))
    assert texts_of(locked("O/font.otf")) == ["Nile"]


def test_a_book_without_text_or_a_broken_one_is_named(tmp_path):
    assert "holds no text" in only_problem(write(tmp_path / "a.epub", epub({"a.xhtml": "<img/>"})))
    assert "is broken" in only_problem(write(tmp_path / "a.epub", epub({"a.xhtml": "Nile"})[:-30]))


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_BYTES", "MAX_MARKUP_BYTES"])
def test_archives_past_the_limit_are_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 5000)
    assert "limit" in only_problem(write(tmp_path / "a.epub", epub({"a.xhtml": "x " * 5000})))
    assert "limit" in only_problem(write(tmp_path / "a.xlsx", workbook([["text"], ["x " * 5000]])))
