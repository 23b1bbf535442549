import pytest

from tests.sources.files import only_problem, pages_of, read, tei, texts_of, write

HEADER = """<fileDesc>
  <titleStmt><title>Flüsse</title>
    <author><forename>Anna</forename><surname>Bach</surname></author></titleStmt>
  <publicationStmt><publisher>Archive</publisher><date>2020</date></publicationStmt>
  <sourceDesc><bibl><publisher>Ufer</publisher><date when="1890-02"/></bibl></sourceDesc></fileDesc>"""


def test_page_breaks_labels_and_metadata(tmp_path):
    body = """<head>Title</head><pb n="iv"/><p>A ri-<fw type="catch">ver</fw><pb/>
        <fw type="header">Rivers</fw><fw type="pageNum">5</fw>ver flows.</p>
        <pb n="6"/><pb n="7"/><p>Sea</p>"""
    pages = pages_of(write(tmp_path / "a.xml", tei(body, HEADER)))
    assert [(page.page, page.label, page.text) for page in pages] == [
        (1, "iv", "Title\nA river"),
        (2, "5", "flows."),
        (3, "6", ""),
        (4, "7", "Sea"),
    ]
    assert pages[0].metadata == {
        "title": "Flüsse",
        "author": "Anna Bach",
        "year": "1890",
        "publisher": "Ufer",
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>Ver-<lb/>\n  ſtand<lb/>und\n  Sinn</p>", ["Verstand\nund Sinn"]),
        ('<p>Ver\n<lb break="no"/>\nstand</p>', ["Verstand"]),
        ('<pb/><p>Ver<pb break="no"/>stand und</p>', ["Verstand", "und"]),
        ("<p><choice><sic>Nlle</sic> <corr>Nile</corr></choice><del>x</del><!-- y -->!</p>", ["Nile!"]),
        ("<p>The <app><rdg>Rhine</rdg><lem>Nile</lem></app></p>", ["The Nile"]),
        ('<p>The Nile<note place="foot">In Egypt.</note> flows.</p>', ["The Nile flows.\nIn Egypt."]),
        ("<lg><l>one</l><l>two</l></lg><row><cell>a</cell><cell>b</cell></row>", ["one\ntwo\na b"]),
        ('<pb ed="A"/>one <pb ed="B"/>two <pb ed="A"/>three', ["one\ntwo", "three"]),
        (
            '<pb/>Nile<note place="end" n="1"><ref>/notes#1</ref></note><pb/>Rhine'
            '<note place="end" n="1"><ref>/text#1</ref>In <hi>Egypt</hi>.</note>',
            ["Nile\nIn Egypt.", "Rhine"],
        ),
    ],
)
def test_the_reading_text(tmp_path, body, expected):
    assert texts_of(write(tmp_path / "a.xml", tei(body))) == expected


def test_tei_p4_with_entities_from_its_dtd(tmp_path):
    content = '<!DOCTYPE TEI.2 SYSTEM "tei2.dtd"><TEI.2><text><p>Fl&uuml;sse &amp; Seen</p></text></TEI.2>'
    assert texts_of(write(tmp_path / "a.xml", content)) == ["Flüsse & Seen"]


def test_internal_entities_are_expanded(tmp_path):
    content = tei("<p>&river;</p>", prolog='<!DOCTYPE TEI [<!ENTITY river "Nile">]>')
    assert texts_of(write(tmp_path / "a.xml", content)) == ["Nile"]


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e SYSTEM "{text}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}">%p;]']
)
def test_external_entities_are_never_read(tmp_path, doctype):
    text, dtd = write(tmp_path / "text", "private"), write(tmp_path / "dtd", '<!ENTITY e "private">')
    prolog = f"<!DOCTYPE TEI {doctype.format(text=text.as_uri(), dtd=dtd.as_uri())}>"
    pages, [problem] = read(write(tmp_path / "a.xml", tei("<p>&e;</p>", prolog=prolog)))
    assert pages == []
    assert "not defined" in problem


def test_entities_that_multiply_are_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(7))
    content = tei("<p>&e7;</p>", prolog=f'<!DOCTYPE TEI [<!ENTITY e0 "river">{entities}]>')
    assert "not well-formed" in only_problem(write(tmp_path / "a.xml", content))
