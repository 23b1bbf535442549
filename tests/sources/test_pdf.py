import pytest

from tests.sources.files import PICTURE, drawn, only_problem, pages_of, pdf, read, texts_of, write

LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"


def test_a_book_keeps_labels_and_metadata_and_loses_its_typesetting(tmp_path):
    bodies = [["Flüsse ent-", "springen im Ge-"], ["birge und", "fließen."], ["Sie münden", "ins Meer."]]
    streams = [drawn(body) + drawn(["Flüsse der Welt"], y=780) for body in bodies]
    labels = "/PageLabels << /Nums [0 << /S /r >> 2 << /S /D /St 7 >>] >>"
    pages = pages_of(write(tmp_path / "a.pdf", pdf([*streams, ""], labels)))
    assert [(page.page, page.label, page.text) for page in pages] == [
        (1, "i", "Flüsse entspringen im Gebirge"),
        (2, "ii", "und\nfließen."),
        (3, "7", "Sie münden\nins Meer."),
        (4, "8", ""),
    ]
    assert pages[0].metadata == {"title": "Rivers", "author": "A. Brook"}


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (2, 0, 3, 1)])
def test_columns_are_read_in_order_however_they_were_drawn(tmp_path, order):
    blocks = [
        drawn(["Title " + "wide " * 20], y=750),
        drawn(["left one", "left two"]),
        drawn(["right one", "right two"], x=320),
        drawn(["Foot " + "wide " * 20], y=100),
    ]
    [text] = texts_of(write(tmp_path / "a.pdf", pdf(["".join(blocks[at] for at in order)])))
    assert text.replace(" wide", "") == "Title\nleft one\nleft two\nright one\nright two\nFoot"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf([PICTURE, PICTURE]), "no text layer"),
        (pdf([PICTURE + "\n" + drawn(["Scanned by the library"])]), "no text layer"),
        (pdf([drawn(["secret"])], trailer=LOCK), "is encrypted"),
        (pdf([drawn(["cut short"])])[:100], "is broken"),
        (b"", "is broken"),
    ],
    ids=["scan", "stamped scan", "encrypted", "truncated", "empty"],
)
def test_unreadable_files_are_named(tmp_path, content, cause):
    problem = only_problem(write(tmp_path / "a.pdf", content))
    assert problem.startswith(str(tmp_path / "a.pdf"))
    assert cause in problem


def test_a_cover_picture_is_fine_but_many_scanned_pages_are_reported(tmp_path):
    text = [drawn(["Nile"]), drawn(["Rhine"])]
    assert texts_of(write(tmp_path / "a.pdf", pdf([PICTURE, *text]))) == ["", "Nile", "Rhine"]
    pages, [problem] = read(write(tmp_path / "b.pdf", pdf([PICTURE] * 3 + text)))
    assert len(pages) == 5
    assert "3 of 5 pages have no text layer" in problem
