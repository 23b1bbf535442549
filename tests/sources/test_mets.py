import pytest

from tests.sources.files import (
    alto,
    alto_block,
    mets,
    only_problem,
    page_region,
    page_xml,
    pages_of,
    read,
    texts_of,
    write,
)

MODS = """
<dmdSec ID="chapter"><mods><titleInfo><title>Preface</title></titleInfo></mods></dmdSec>
<dmdSec ID="book"><mods>
  <titleInfo><nonSort>Die</nonSort><title>Flüsse</title></titleInfo>
  <name><namePart type="family">Bach</namePart><namePart type="given">Anna</namePart></name>
  <name><namePart>A Funder</namePart><role><roleTerm>fnd</roleTerm></role></name>
  <originInfo eventType="digitization"><dateIssued>2020</dateIssued></originInfo>
  <originInfo><dateIssued>[ca. 1890]</dateIssued><publisher>Ufer</publisher></originInfo>
</mods></dmdSec>"""


def write_altos(folder, **texts):
    for name, text in texts.items():
        write(folder / f"{name}.xml", alto(alto_block(text)))


def test_a_folder_with_mets_gives_each_page_once_in_its_order(tmp_path):
    write_altos(tmp_path / "book/alto", a="Rhine", b="Nile")
    pages = [(10, "2", "alto/a.xml"), (2, " - ", "alto/b.xml"), (3, "1")]
    path = write(tmp_path / "book/mets.xml", mets({"FULLTEXT": ["alto/a.xml", "alto/b.xml"]}, pages, MODS))
    found = pages_of(tmp_path / "book")
    assert found == pages_of(path)
    assert [(page.page, page.label, page.text) for page in found] == [(1, None, "Nile"), (3, "2", "Rhine")]
    assert found[0].metadata == {
        "title": "Die Flüsse",
        "author": "Anna Bach",
        "year": "1890",
        "publisher": "Ufer",
    }


@pytest.mark.parametrize(
    "link",
    [
        "file://./alto/a.xml",
        "alto\\a.xml",
        "https://library.invalid/17/a.xml",
        "file:///export/17/alto/a.xml",
    ],
)
def test_links_find_the_copy_in_the_folder(tmp_path, link):
    write_altos(tmp_path / "alto", a="Nile")
    assert texts_of(write(tmp_path / "mets.xml", mets({"ALTO": [link]}, [(1, "1", link)]))) == ["Nile"]


@pytest.mark.parametrize("link", ["../outside.xml", "%2e%2e/outside.xml", "{}", "file://{}", "link.xml"])
def test_links_never_leave_the_folder(tmp_path, link):
    write_altos(tmp_path, outside="private")
    write_altos(tmp_path / "book", a="Nile")
    (tmp_path / "book/link.xml").symlink_to(tmp_path / "outside.xml")
    link = link.format(tmp_path / "outside.xml")
    content = mets({"FULLTEXT": ["a.xml", link]}, [(1, "1", "a.xml"), (2, "2", link)])
    pages, [problem] = read(write(tmp_path / "book/mets.xml", content))
    assert [page.text for page in pages] == ["Nile"]
    assert f"{link} is not in or below" in problem


def test_the_last_ocr_step_with_text_is_read(tmp_path):
    steps = {"RAW": page_region("r", "Nlle"), "CORRECTED": page_region("r", "Nile"), "LAYOUT": ""}
    groups = {step: [f"{step}/1.xml"] for step in steps}
    for step, content in steps.items():
        write(tmp_path / step / "1.xml", page_xml(content))
    write(tmp_path / "mets.xml", mets(groups, [(1, "1", *(f"{step}/1.xml" for step in steps))]))
    assert texts_of(tmp_path) == ["Nile"]


def test_a_full_text_that_no_page_points_to_is_not_lost(tmp_path):
    write_altos(tmp_path, a="Nile", b="Rhine", c="Volga")
    content = mets({"FULLTEXT": ["a.xml", "b.xml", "c.xml"]}, [(1, "1", "a.xml"), (2, "3", "c.xml")])
    assert texts_of(write(tmp_path / "mets.xml", content)) == ["Nile", "Rhine", "Volga"]


def test_a_broken_page_is_named_and_the_rest_goes_in(tmp_path):
    write(tmp_path / "a.xml", "<alto>")
    write_altos(tmp_path, b="Rhine")
    write(
        tmp_path / "mets.xml", mets({"FULLTEXT": ["a.xml", "b.xml"]}, [(1, "1", "a.xml"), (2, "2", "b.xml")])
    )
    pages, [problem] = read(tmp_path)
    assert [(page.page, page.text) for page in pages] == [(2, "Rhine")]
    assert "a.xml:1: is not well-formed" in problem


@pytest.mark.parametrize(
    ("link", "cause"), [("1.jpg", "run OCR"), ("https://library.invalid/1.xml", "none of its 1 full texts")]
)
def test_mets_without_text_is_one_problem(tmp_path, link, cause):
    assert cause in only_problem(write(tmp_path / "mets.xml", mets({"DEFAULT": [link]}, [(1, "1", link)])))
