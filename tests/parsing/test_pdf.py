"""Printed pages. The PDFs are written here, a line at a time, so that no typesetter is needed."""

import io
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest

from stylechange.parsing.blocks import Reason
from stylechange.parsing.formats import pdf
from stylechange.parsing.selection import Selection
from stylechange.parsing.sources import parse_bytes
from stylechange.utils.errors import InputError

IMAGE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
NOTE = "The vestry book has this story too, but it is not to be trusted."


def draw_text(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def build_pdf(pages, trailer=""):
    """Build a PDF from each page's drawing commands, in Courier (6 pt per character)."""
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    font = "/Resources <</Font <</F <</Type/Font/Subtype/Type1/BaseFont/Courier>> >> >>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}{contents}>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body = "".join(
        f"{object_id} 0 obj\n{text}\nendobj\n" for object_id, text in enumerate(objects, 1)
    )
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def typeset_pages(paragraphs, columns=1, leading=12, rows=12):
    """Return the drawing commands of each page, with paragraphs marked only by an indent."""
    width = 80 // columns - 2
    lines = [
        line for text in paragraphs for line in textwrap.wrap(text, width, initial_indent="   ")
    ]
    pages = []
    for index, line in enumerate(lines):
        column, row = divmod(index, rows)
        if index % (rows * columns) == 0:
            pages.append("")
        x = 50 + 250 * (column % columns) + 6 * (len(line) - len(line.lstrip()))
        pages[-1] += draw_text(x, 700 - leading * row, line.lstrip())
    return pages


def parse_pages(pages):
    return parse_bytes(build_pdf(pages), "essay.pdf")


@pytest.mark.parametrize("columns, leading", [(1, 12), (1, 24), (2, 12)])
def test_pdf_excludes_headers_page_numbers_and_watermarks(essay, columns, leading):
    watermark = "BT /F 40 Tf 0.7 0.7 -0.7 0.7 100 300 Tm (Draft, not to be copied) Tj ET\n"
    headers = ["On the mill", "On the mill", "A chapter with only one page", "On the mill"]
    pages = [
        draw_text(50, 750, header) + page + watermark + draw_text(300, 40, f"Page {number}")
        for number, (header, page) in enumerate(
            zip(headers, typeset_pages(essay, columns, leading)), 1
        )
    ]
    parsed = parse_pages(pages)
    assert parsed.prose == essay
    assert list(parsed.words_left_out) == [Reason.HEADER_FOOTER]


def test_pdf_reads_rotated_pages(essay):
    rotated = build_pdf([f"0 1 -1 0 750 0 cm {page}" for page in typeset_pages(essay)])
    assert parse_bytes(rotated.replace(b"/Page/", b"/Page/Rotate 90/"), "essay.pdf").prose == essay


def test_pdf_excludes_footnote_and_mark(essay):
    first, *others = typeset_pages(essay)
    first = first.replace("came.) Tj", "came.) Tj /F 6 Tf 4 Ts (1) Tj 0 Ts", 1)
    first += draw_text(50, 103, "1", 5) + draw_text(54, 100, NOTE, 8) + draw_text(50, 90, NOTE, 8)
    parsed = parse_pages([first, *others])
    assert parsed.prose == essay
    assert parsed.blocks[0].text == f"{essay[0]}1"
    assert list(parsed.words_left_out) == [Reason.FOOTNOTE]


def test_pdf_excludes_continued_footnote(essay):
    first, second, *others = typeset_pages(essay)
    first += draw_text(50, 100, f"1 {NOTE[:-1]} and", 8)
    second += draw_text(50, 100, f"besides, {NOTE.lower()}", 8)
    assert parse_pages([first, second, *others]).prose == essay


def test_pdf_excludes_repeated_header_but_not_repeated_page(essay):
    assert (
        parse_pages([draw_text(50, 750, NOTE) + page for page in typeset_pages(essay)]).prose
        == essay
    )
    assert parse_pages(typeset_pages(essay[:2]) * 3).prose == essay[:2] * 3


def test_pdf_keeps_passage_in_smaller_font(essay):
    (page,) = typeset_pages(essay[:7], rows=40)
    for row, line in enumerate(textwrap.wrap(essay[7], 86)):
        page += draw_text(50, 300 - 11 * row, line, 9)
    assert parse_pages([page]).prose == essay


def test_pdf_reports_scanned_page_and_rejects_scanned_file(essay):
    parsed = parse_pages([*typeset_pages(essay, rows=40), IMAGE])
    assert parsed.prose == essay
    assert parsed.notes == ["1 of its 2 pages are pictures or scans, and were not read."]
    with pytest.raises(InputError, match="essay.pdf: scanned.*OCR"):
        parse_pages([IMAGE, "", IMAGE])


def test_pdf_rejects_encrypted_file():
    keys = f"/O<{'ab' * 32}>/U<{'cd' * 32}>"
    trailer = f"/Encrypt <</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<00><00>]"
    with pytest.raises(InputError, match="essay.pdf: encrypted"):
        parse_bytes(build_pdf([""], trailer), "essay.pdf")


def test_pdf_rejects_too_many_pages():
    document, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(pdf.MAX_PAGES + 1):
        document.new_page(10, 10)
    document.save(saved)
    with pytest.raises(InputError, match="2,001 pages; the limit is 2,000"):
        parse_bytes(saved.getvalue(), "essay.pdf")


@pytest.mark.parametrize("paint", ["3 Tr", "1 g"])
def test_pdf_ignores_invisible_layer_over_text(essay, paint):
    (page,) = typeset_pages(essay, rows=40)
    misread = [f"q {paint} 1 0 0 1 1 1 cm {row.replace('e', 'c')} Q" for row in page.splitlines()]
    interleaved = "\n".join(map("\n".join, zip(misread, page.splitlines())))
    assert parse_pages([interleaved]).prose == essay


def test_pdf_reads_invisible_layer_of_scan(essay):
    (page,) = typeset_pages(essay, rows=40)
    assert parse_pages([f"{IMAGE} {draw_text(50, 20, 'A library')} 3 Tr {page}"]).prose == essay


def test_pdf_rejects_scan_with_long_stamp():
    stamp = "".join(draw_text(50, y, f"{NOTE} {y}"[y % 7 :]) for y in (780, 770, 760))
    with pytest.raises(InputError, match="scanned"):
        parse_pages([f"{IMAGE} {stamp}"] * 3)


@pytest.mark.parametrize("x, step", [(20, 1), (20, 5), (560, 1)])
@pytest.mark.parametrize("is_separate", [False, True])
def test_pdf_excludes_line_numbers(essay, x, step, is_separate):
    rows = typeset_pages(essay, rows=40)[0].splitlines()
    numbers = [draw_text(x, 712 - 12 * n, n) * (n % step == 0) for n in range(1, len(rows) + 1)]
    pairs = zip(numbers, rows) if x < 50 else zip(rows, numbers)
    page = "\n".join(rows + numbers if is_separate else map(" ".join, pairs))
    assert parse_pages([page]).prose == essay


def test_pdf_excludes_unlabeled_caption_and_inline_formula(essay):
    (page,) = typeset_pages([essay[0].replace("corn", "corn x = 2 + y"), *essay[1:]], rows=40)
    figure = "50 100 200 100 re S " + draw_text(50, 85, NOTE.replace("vestry", "old"), 8)
    assert parse_pages([page + figure]).prose == essay


def test_pdf_excludes_pages_with_roman_numbers(essay):
    front = [
        draw_text(50, 700, text) + draw_text(300, 40, n)
        for n, text in [("i", NOTE), ("ii", NOTE[4:])]
    ]
    body = [page + draw_text(300, 40, n) for n, page in enumerate(typeset_pages(essay), 1)]
    assert parse_pages(front + body).prose == essay


def test_pdf_selects_pages_and_records_them(essay):
    content = build_pdf([typeset_pages([paragraph])[0] for paragraph in essay])
    parsed = parse_bytes(content, "essay.pdf", selection=Selection.parse((), "2-3,7-"))
    assert parsed.prose == essay[1:3] + essay[6:]
    assert [block.origin.page for block in parsed.blocks] == list(range(1, 9))
    with pytest.raises(InputError, match="essay.pdf: pages starts at 9; its text ends on page 8"):
        parse_bytes(content, "essay.pdf", selection=Selection.parse((), [9]))


def test_pdf_combines_surrogate_pairs():
    cmap = (
        "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <58> <D83DDE00> endbfchar"
    )
    content = build_pdf([draw_text(50, 700, "A smile X here."), cmap])
    content = content.replace(b"/Courier", b"/Courier/ToUnicode 6 0 R")
    assert parse_bytes(content, "a.pdf").blocks[0].text == "A smile 😀 here."


def test_pdf_parses_in_threads(essay):
    with ThreadPoolExecutor(4) as pool:
        documents = list(pool.map(parse_pages, [typeset_pages(essay)] * 12))
    assert all(parsed.prose == essay for parsed in documents)
