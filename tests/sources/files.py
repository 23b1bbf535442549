"""Small files of each format, written from scratch."""

import io
import zipfile

from openpyxl import Workbook

from hotter_rerank.sources import read_pages

PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(*sources):
    """The pages, and the problems as text."""
    problems = []
    pages = list(read_pages(sources, problems.append))
    return pages, [str(problem) for problem in problems]


def pages_of(*sources):
    pages, problems = read(*sources)
    assert problems == []
    return pages


def texts_of(*sources):
    return [page.text for page in pages_of(*sources)]


def only_problem(source):
    pages, [problem] = read(source)
    assert pages == []
    return problem


def workbook(*sheets):
    book, content = Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def drawn(lines, x=50, y=700):
    """PDF operators that draw `lines` downwards from (x, y)."""
    return f"BT /F 10 Tf 12 TL {x} {y} Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET\n"


def pdf(streams, catalog="", trailer=""):
    font = "<< /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(streams)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(streams)} /MediaBox [0 0 600 800] >>",
        "<< /Title (Rivers) /Author (A. Brook) >>",
    ]
    for stream in streams:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Resources << /Font {font} >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {trailer} >>\n"
    return f"{body}{table}{end}startxref\n{len(body)}\n%%EOF\n".encode("cp1252")


def xhtml(body):
    names = 'xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"'
    return (
        f'<?xml version="1.0"?><!DOCTYPE html><html {names}><head><title/></head><body>{body}</body></html>'
    )


def epub(chapters, manifest="", extras=()):
    """`chapters` maps names to bodies, in the spine's order; None leaves the file out."""
    items = [
        f'<item id="c{number}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for number, name in enumerate(chapters)
    ]
    spine = "".join(f'<itemref idref="c{number}"/>' for number in range(len(chapters)))
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="O/book.opf"/></container>',
        "O/book.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        "<metadata><dc:title>Rivers</dc:title><dc:creator>A. Brook</dc:creator>"
        "<dc:creator>B. Ford</dc:creator><dc:date>1999-04-01</dc:date></metadata>"
        f"<manifest>{''.join(reversed(items))}{manifest}</manifest><spine>{spine}</spine></package>",
        **{f"O/{name}": xhtml(body) for name, body in sorted(chapters.items()) if body is not None},
        **dict(extras),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def alto_block(*lines, attributes=""):
    """A line that starts with "<" is taken as markup."""

    def strings(line):
        return (
            line if line[0] == "<" else "<SP/>".join(f'<String CONTENT="{word}"/>' for word in line.split())
        )

    content = "".join(f"<TextLine>{strings(line)}</TextLine>" for line in lines)
    return f"<TextBlock {attributes}>{content}</TextBlock>"


def alto(blocks, version=4, head="", margins="", page=""):
    return (
        f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v{version}#">{head}<Layout><Page {page}>'
        f"{margins}<PrintSpace>{blocks}</PrintSpace></Page></Layout></alto>"
    )


def equivalent(text, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{text}</Unicode></TextEquiv>"


def page_region(name, *lines, attributes=""):
    content = "".join(f"<TextLine>{equivalent(line)}</TextLine>" for line in lines)
    return f'<TextRegion id="{name}" {attributes}>{content}{equivalent(" ".join(lines))}</TextRegion>'


def page_xml(content):
    namespace = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
    return f'<PcGts xmlns="{namespace}"><Page>{content}</Page></PcGts>'


def hocr_page(*lines, title="bbox 0 0 9 9"):
    words = ("".join(f"<span class='ocrx_word'>{word}</span>" for word in line.split()) for line in lines)
    content = "".join(f"<span class='ocr_line'>{line}</span>" for line in words)
    return f"<div class='ocr_page' title='{title}'><p class='ocr_par'>{content}</p></div>"


def tei(body, header="", prolog=""):
    return (
        f'{prolog}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>'
        f"<text><body>{body}</body></text></TEI>"
    )


def mets(groups, pages, description=""):
    """`groups` maps USE to links, which serve as ids too. A page is (ORDER, ORDERLABEL, *links)."""

    def group(use):
        files = (f'<file ID="{link}"><FLocat x:href="{link}"/></file>' for link in groups[use])
        return f'<fileGrp USE="{use}">{"".join(files)}</fileGrp>'

    def division(order, label, *links):
        pointers = "".join(f'<fptr FILEID="{link}"/>' for link in links)
        return f'<div TYPE="page" ORDER="{order}" ORDERLABEL="{label}">{pointers}</div>'

    return (
        f'<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">{description}'
        f"<fileSec>{''.join(map(group, groups))}</fileSec>"
        '<structMap TYPE="LOGICAL"><div TYPE="monograph" DMDID="book"/></structMap>'
        f'<structMap TYPE="PHYSICAL"><div>{"".join(division(*page) for page in pages)}</div></structMap>'
        "</mets>"
    )
