import pytest

from tests.sources.files import (
    alto,
    alto_block,
    equivalent,
    hocr_page,
    only_problem,
    page_region,
    page_xml,
    pages_of,
    read,
    texts_of,
    write,
    xhtml,
)

ONE_PAGE = {
    "alto.xml": lambda *lines: alto(alto_block(*lines)),
    "page.xml": lambda *lines: page_xml(page_region("r", *lines)),
    "hocr": lambda *lines: xhtml(hocr_page(*lines)),
}


def half(kind, content, whole=""):
    return f'<String CONTENT="{content}" SUBS_TYPE="HypPart{kind}" SUBS_CONTENT="{whole}"/>'


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (half(1, "Zuk", "Zucker") + '<HYP CONTENT="-"/>', half(2, "ker,", "Zucker")),
        (half(1, "Zuk", "Zucker,"), half(2, "ker,")),
        (half(1, "Zu"), half(2, "cker,", "Zucker,")),
        ('<String CONTENT="Zu-"/><HYP CONTENT="45"/>', '<String CONTENT="cker"/><String CONTENT=","/>'),
    ],
)
def test_alto_rejoins_split_words(tmp_path, version, first, second):
    block = alto_block(first, second + '<SP/><String CONTENT="Salz"/>')
    [text] = texts_of(write(tmp_path / "a.xml", alto(block, version)))
    assert text.split() == ["Zucker,", "Salz"]


@pytest.mark.parametrize(
    ("head", "link"),
    [
        (
            '<ReadingOrder><OrderedGroup><ElementRef REF="a b"/></OrderedGroup></ReadingOrder>',
            "",
        ),
        ("", 'IDNEXT="b"'),
    ],
)
def test_alto_reading_order(tmp_path, head, link):
    first = f"<ComposedBlock>{alto_block('first', attributes=f'''ID='a' {link}''')}</ComposedBlock>"
    content = alto(alto_block("second", attributes='ID="b"') + first, head=head)
    assert texts_of(write(tmp_path / "a.xml", content)) == ["first\nsecond"]


def test_alto_drops_running_heads_and_keeps_marginal_notes(tmp_path):
    content = alto(
        alto_block("Body") + alto_block("A ij", attributes='TAGREFS="t"'),
        head='<Tags><OtherTag ID="t" LABEL="QuireMarksZone"/></Tags>',
        margins=f"<TopMargin>{alto_block('Rivers')}</TopMargin><LeftMargin>{alto_block('Note')}</LeftMargin>",
        page='PRINTED_IMG_NR="xii"',
    )
    [page] = pages_of(write(tmp_path / "a.xml", content))
    assert (page.text, page.label) == ("Body\nNote", "xii")


def test_page_xml_follows_nested_reading_order_and_region_types(tmp_path):
    order = (
        '<ReadingOrder><OrderedGroup><RegionRefIndexed index="10" regionRef="table"/>'
        '<OrderedGroupIndexed index="2"><RegionRefIndexed index="1" regionRef="b"/>'
        '<RegionRefIndexed index="0" regionRef="a"/></OrderedGroupIndexed></OrderedGroup></ReadingOrder>'
    )
    regions = [
        page_region("unlisted", "last"),
        f'<TableRegion id="table">{page_region("cell", "cell")}</TableRegion>',
        page_region("b", "he ri¬", "ver"),
        page_region("a", "T", attributes='type="drop-capital"'),
        page_region("h", "Rivers", attributes='custom="structure {type:header;}"'),
        page_region("n", "— 12 —", attributes='type="page-number"'),
    ]
    [page] = pages_of(write(tmp_path / "a.xml", page_xml(order + "".join(regions))))
    assert (page.text, page.label) == ("The river\ncell\nlast", "12")


def test_page_xml_finds_text_on_any_level(tmp_path):
    readings = equivalent("wrong", 'index="2"') + equivalent("line", 'index="1"')
    regions = [
        f"<TextRegion><TextLine>{readings}</TextLine></TextRegion>",
        f"<TextRegion><TextLine><Word>{equivalent('two')}</Word><Word>{equivalent('words')}</Word></TextLine></TextRegion>",
        f"<TextRegion><TextLine/>{equivalent('region')}</TextRegion>",
    ]
    assert texts_of(write(tmp_path / "a.xml", page_xml("".join(regions)))) == ["line\ntwo words\nregion"]


def test_hocr_with_several_pages_is_a_book_of_its_own(tmp_path):
    for name in "ab":
        write(
            tmp_path / f"scans/{name}.html",
            xhtml(hocr_page("a ri-", "ver", title='lpageno "iv"') + hocr_page()),
        )
    assert [(page.book, page.label, page.text) for page in pages_of(tmp_path / "scans")] == [
        ("scans/a", "iv", "a river"),
        ("scans/a", None, ""),
        ("scans/b", "iv", "a river"),
        ("scans/b", None, ""),
    ]


def test_hocr_of_other_producers(tmp_path):
    content = """<html><meta name=DC.title content=Flüsse><div class=ocr_page>
        <div class=ocr_header>Running title</div><span class=ocr_pageno>9</span>
        <span class=ocr_header><span class=ocrx_word>Heading</span></span>
        <span class=ocr_line>Größe &amp; <b>L</b>änge</span><br>
        <span class=ocr_line><span class=ocrx_word>
            <span class=ocrx_cinfo>o</span> <span class=ocrx_cinfo>f</span><del>t</del></span></span>"""
    [page] = pages_of(write(tmp_path / "a.hocr", content))
    assert (page.text, page.label, page.metadata) == ("Heading\nGröße & Länge\nof", "9", {"title": "Flüsse"})


def test_html_without_ocr_pages_is_running_text(tmp_path):
    assert texts_of(write(tmp_path / "a.html", "<title>T</title><p>Nile<p>Rhine")) == ["Nile\nRhine"]
    assert "ocr_page" in only_problem(write(tmp_path / "a.hocr", "<p>Nile"))


@pytest.mark.parametrize("suffix", ONE_PAGE)
def test_a_folder_of_page_files_is_one_book_in_natural_order(tmp_path, suffix):
    for number, text in {10: "Sea", 2: "ver", 1: "A ri-"}.items():
        write(tmp_path / f"book/p{number}.{suffix}", ONE_PAGE[suffix]("Rivers", text))
    write(tmp_path / f"book/p3.{suffix}", ONE_PAGE[suffix]("Rivers", "cut short")[:-12])
    pages, [problem] = read(tmp_path / "book")
    assert [(page.book, page.page, page.text) for page in pages] == [
        ("book", 1, "A river"),
        ("book", 2, ""),
        ("book", 4, "Sea"),
    ]
    assert f"p3.{suffix}:1: is not well-formed XML" in problem


def test_other_outputs_of_the_same_page_are_not_read_again(tmp_path):
    write(tmp_path / "1.xml", alto(alto_block("alto")))
    write(tmp_path / "1.hocr", xhtml(hocr_page("hocr")))
    write(tmp_path / "1.txt", "text")
    assert texts_of(tmp_path) == ["alto"]
