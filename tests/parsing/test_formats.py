"""Each format gives the author's prose, and nothing else."""

import re
import subprocess
import sys
from pathlib import Path

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches

from stylechange.parsing.blocks import Reason
from stylechange.parsing.sources import parse_bytes, parse_source
from stylechange.utils.errors import InputError

DOCUMENTS = Path(__file__).parent / "documents"
FILE_NAMES = sorted(path.name + "/main.tex" * path.is_dir() for path in DOCUMENTS.iterdir())
# In these, a paragraph's last line may happen to be full, or there are no paragraphs to find.
AMBIGUOUS_BREAKS = {"one-paragraph.txt", "pasted-from-pdf.txt", "line-a-paragraph.docx"}
OTHER = "These words were written by someone else, and so they must never reach the model."


@pytest.mark.parametrize("name", [name for name in FILE_NAMES if name != "embedded-html.docx"])
def test_parse_source_reads_essay_in_every_format(documents, essay, name, request):
    if name.endswith(".tex"):
        request.getfixturevalue("pandoc")
    parsed = parse_source(documents / name)
    prose = [re.sub("[“”‘’]", "", paragraph) for paragraph in parsed.prose]
    assert parsed.status == "ok"
    assert " ".join(prose) == " ".join(essay)
    assert prose == essay or name in AMBIGUOUS_BREAKS
    words = sum(len(block.text.split()) for block in parsed.blocks)
    assert parsed.words_read + sum(parsed.words_left_out.values()) == words


@pytest.mark.parametrize("name", ["printed.pdf", "strict.docx", "page.html", "footnotes.md"])
def test_parse_bytes_detects_format_from_content(documents, essay, name):
    assert parse_bytes((documents / name).read_bytes(), "standard input").prose == essay


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_decoding_supports_notepad_encodings(parse_file, essay, encoding):
    paragraphs = [*essay, "The “café” by the mill – it’s the only one – is open for £5 a day."]
    assert parse_file("essay.txt", "\r\n".join(paragraphs).encode(encoding)).prose == paragraphs


def test_decoding_prefers_utf8_to_cp1252(parse_file):
    text = "In the βS gene an A→T change gives α2βS2, and the βC gene has a G→A change in it."
    assert parse_file("paper.txt", text).blocks[0].text == text


@pytest.mark.parametrize(
    "markup, reason",
    [
        ("<blockquote><p>{}</p></blockquote>", Reason.QUOTATION),
        ("<nav><ul><li>{}</ul></nav>", Reason.HEADER_FOOTER),
        ('<section role="doc-endnotes"><p>{}</section>', Reason.FOOTNOTE),
        ('<div class="wide comments"><p>{}</div>', Reason.COMMENT),
        ("<figure><figcaption>{}</figcaption></figure>", Reason.CAPTION),
        ("<table><tr><td>{}</table>", Reason.TABLE),
        ("<pre>{}</pre>", Reason.CODE),
        ('<p style="display: none">{}</p>', Reason.HIDDEN),
        ('<style>.x {{ display:none }}</style><p class="x">{}</p>', Reason.HIDDEN),
        ("<!-- {} -->", None),
        ("<script>{}</script>", None),
    ],
)
def test_html_excludes_non_prose(parse_file, essay, markup, reason):
    parsed = parse_file(
        "page.html", f"<p>{essay[0]}</p>{markup.format(OTHER)}<div>{essay[1]}</div>"
    )
    assert parsed.prose == essay[:2]
    assert parsed.words_left_out == ({reason: 15} if reason else {})


@pytest.mark.parametrize(
    "markup, reason",
    [
        ("---\nsummary: {}\n---", Reason.FRONT_MATTER),
        ("> {}", Reason.QUOTATION),
        ("[^a]: A note.\n\n    {}", Reason.FOOTNOTE),
        ("```\n{}\n```", Reason.CODE),
        ("$$\n{}\n$$", Reason.CODE),
        ("| a |\n|---|\n| {} |", Reason.TABLE),
    ],
)
def test_markdown_excludes_non_prose(parse_file, essay, markup, reason):
    parsed = parse_file("essay.md", "\n\n".join([markup.format(OTHER), *essay]))
    assert parsed.prose == essay
    assert list(parsed.words_left_out) == [reason]


def test_markdown_escapes_stray_tag(parse_file, essay):
    assert parse_file("a.md", "\n\n".join(essay).replace("corn", "corn <title>")).prose == essay


def test_block_text_keeps_annotations(parse_file, essay):
    first, *_ = parse_file("a.md", essay[0].replace("mill", "*mill*<sup>3</sup> $x^2$", 1)).blocks
    assert first.text == essay[0].replace("mill", "mill3 x^2", 1)
    assert first.prose == essay[0]


def test_docx_accepts_tracked_changes_and_maps_styles(tmp_path, essay):
    document = docx.Document()
    document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.sections[0].header.paragraphs[0].text = OTHER
    paragraph = document.add_paragraph(essay[0][:20])
    paragraph.add_run(OTHER).font.hidden = True
    paragraph.add_run(f" {OTHER}", "Secret")
    for tag, text in {"w:ins": essay[0][20:], "w:del": OTHER}.items():
        change = OxmlElement(tag)
        change.append(paragraph.add_run(text)._r)
        paragraph._p.append(change)
    document.add_comment(paragraph.runs[0], OTHER)
    for style in "Intense Quote", "Caption", "Heading 2":
        document.add_paragraph(OTHER, style)
    document.add_table(1, 1).cell(0, 0).text = OTHER
    document.add_paragraph(essay[1], "List Bullet").paragraph_format.left_indent = Inches(1)
    document.add_paragraph(essay[2])
    document.save(tmp_path / "essay.DOCX")
    parsed = parse_source(tmp_path / "essay.DOCX")
    assert parsed.prose == essay[:3]
    assert parsed.words_left_out == {Reason.HIDDEN: 30} | dict.fromkeys(
        [Reason.QUOTATION, Reason.CAPTION, Reason.HEADING, Reason.TABLE], 15
    )


def test_docx_indented_body_is_not_quotation(tmp_path, essay):
    document = docx.Document()
    for paragraph in essay:
        document.add_paragraph(paragraph).paragraph_format.left_indent = Inches(0.5)
    document.save(tmp_path / "essay.docx")
    assert parse_source(tmp_path / "essay.docx").prose == essay


@pytest.mark.parametrize("suffix", [".docx", ".odt", ".rtf", ".epub", ".tex"])
def test_footnote_is_excluded_in_pandoc_output(pandoc, tmp_path, essay, suffix):
    markdown = "\n\n".join(["# The mill", f"{essay[0]}^[{OTHER}]", *essay[1:]])
    path = tmp_path / f"essay{suffix}"
    subprocess.run(["pandoc", "-o", path], input=markdown.encode(), check=True, capture_output=True)
    assert parse_source(path).prose == essay


def test_text_parser_imports_no_other_library(documents):
    program = (
        "import pathlib, sys; from stylechange.parsing.sources import parse_source;"
        "parse_source(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, documents / "clean.txt"]
    loaded = subprocess.check_output(command, text=True).split()
    assert not {"lxml", "markdown_it", "pypdfium2", "numpy"} & set(loaded)


@pytest.mark.parametrize("indent", ['w:start="567"', 'w:left="0.5in"', 'w:leftChars="200"'])
def test_docx_quotation_indent_in_any_unit_and_in_a_style(tmp_path, essay, indent):
    document = docx.Document()
    style = document.styles.add_style("Inset", WD_STYLE_TYPE.PARAGRAPH)
    style.element.get_or_add_pPr().append(parse_xml(f"<w:ind {nsdecls('w')} {indent}/>"))
    for paragraph in *essay[:4], OTHER, *essay[4:]:
        document.add_paragraph(paragraph, style if paragraph == OTHER else None)
    document.save(tmp_path / "essay.docx")
    assert parse_source(tmp_path / "essay.docx").prose == essay


def test_docx_shallow_indent_of_several_paragraphs_is_read(tmp_path, essay):
    document = docx.Document()
    for index, text in enumerate(essay):
        document.add_paragraph(text).paragraph_format.left_indent = Inches(0.3 * (2 < index < 6))
    document.save(tmp_path / "essay.docx")
    assert parse_source(tmp_path / "essay.docx").prose == essay


def test_rtf_decodes_escapes_and_skips_non_body_text(parse_file):
    content = (
        r"{\rtf1\ansi{\header Top\par}\uc2 caf\u233\'65\'65 \uc1\'93a\'94 \u-10179?\u-8704?"
        r"{\deleted gone}{\*\unknown no}{\field{\*\fldinst X}{\fldrslt  b}}\par}"
    )
    assert [block.text for block in parse_file("a.rtf", content).blocks] == ["café “a” 😀 b"]


def test_html_honors_declared_charset(parse_file):
    page = '<html><meta charset="iso-8859-2"><p>Łódź is a city.</p></html>'
    assert parse_file("a.html", page.encode("iso-8859-2")).blocks[0].text == "Łódź is a city."


def test_html_excludes_paragraph_indented_by_css(parse_file, essay):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in essay)
    page = f'<style>p.q {{ margin: 0 2em }}</style>{body}<p class="q">{OTHER}</p>'
    assert parse_file("a.html", page).prose == essay


def test_tei_reads_only_the_body(parse_file, essay):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in essay)
    body = body.replace(
        "corn", f"<choice><sic>corn</sic><corr>oats</corr></choice><note>{OTHER}</note>"
    )
    body = body.replace("valley", 'val<lb break="no"/>ley')
    front, back = (f"<{tag}><div><p>{OTHER}</p></div></{tag}>" for tag in ("front", "back"))
    chapter = f"<div><head>One</head><epigraph><p>{OTHER}</p></epigraph>{body}</div>"
    text = f"<TEI><text>{front}<body>{chapter}</body>{back}</text></TEI>"
    assert parse_file("a.xml", text).prose == essay


def test_tei_loads_no_external_entity(parse_file, tmp_path):
    (tmp_path / "other.txt").write_text(OTHER)
    doctype = f'<!DOCTYPE TEI [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="a.tei: damaged: invalid XML"):
        parse_file("a.tei", f"{doctype}<TEI><text><body><p>&other;</p></body></text></TEI>")
