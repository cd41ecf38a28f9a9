"""Input validation, error messages and the parsed result of each kind of source."""

import io
import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange.parsing import archives
from stylechange.parsing import pandoc as converter
from stylechange.parsing.sources import parse_bytes, parse_source
from stylechange.utils.errors import InputError


def build_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.txt", b"", "empty"),
        ("a.md", b"\xef\xbb\xbf \r\n", "empty"),
        ("a.html", b"<!-- nothing -->", "empty"),
        ("a.txt", b"ab\0\1", "binary"),
        ("a.png", bytes(range(256)) * 9, "binary"),
        ("a.txt", b"x\n" * 200_001, "200,000 lines"),
        ("a.txt", b"X.\n\n" * 20_001, "20,000 paragraphs"),
        ("a.txt", b"x" * (10 * 2**20 + 1), "10 MB"),
        ("a.html", b"<div>" * 3000 + b"Text", "nested too deeply"),
        ("a.pdf", b"%PDF-1.4", "damaged"),
        ("a.docx", b"PK\3\4", "damaged"),
        ("a.docx", build_zip({"word/document.xml": "<"}), "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "encrypted"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "save it as .docx"),
        ("a.odt", build_zip({"META-INF/manifest.xml": "<encryption-data/>"}), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_parse_source_error_names_file_and_cause(parse_file, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        parse_file(name, content)


def test_parse_source_rejects_missing_file_and_directory(tmp_path):
    for path in tmp_path / "gone.pdf", tmp_path:
        with pytest.raises(InputError, match=f"{path.name}: can't be read"):
            parse_source(path)


def test_parse_source_reports_embedded_word_text(documents):
    with pytest.raises(InputError, match="embedded in another format"):
        parse_source(documents / "embedded-html.docx")


def test_parse_source_rejects_zip_bomb(parse_file, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MARKUP_BYTES", 1000)
    with pytest.raises(InputError, match="a.docx: unpacks to 0.0 MB; the limit is 0 MB"):
        parse_file("a.docx", build_zip({"word/document.xml": " " * 2000}))


@pytest.mark.parametrize("name", ["thesis.tex"])
def test_parse_source_explains_missing_pandoc(documents, monkeypatch, name):
    monkeypatch.setenv("PATH", "")
    for file_name in name, "renamed.txt":
        with pytest.raises(InputError, match=f"{file_name}: .*needs pandoc: install it"):
            parse_bytes((documents / name).read_bytes(), file_name)


def test_parse_source_reports_pandoc_timeout(pandoc, parse_file, monkeypatch):
    monkeypatch.setattr(converter, "TIMEOUT_SECONDS", 0)
    with pytest.raises(InputError, match="a.tex: .*limit is 0 s"):
        parse_file("a.tex", "Text.")


def test_parse_source_notes_file_name_given_as_str(essay):
    assert "Path('my essay.pdf')" in parse_source("my essay.pdf").notes[0]
    assert not parse_source(essay[0]).notes


@given(st.lists(st.one_of(st.text(max_size=30), st.sampled_from(["# A", "Notes", "*", "[1] A"]))))
def test_parse_source_preserves_list(paragraphs):
    assert [block.text for block in parse_source(paragraphs).blocks] == paragraphs


@pytest.mark.parametrize("source", [None, 7, b"bytes", ["text", 7]])
def test_parse_source_rejects_other_types(source):
    with pytest.raises(TypeError, match="a str, a list of str or a Path"):
        parse_source(source)


@pytest.mark.parametrize(
    "paragraph",
    [
        "Der Hafen war leer, und niemand konnte uns sagen, was in der Nacht geschehen war.",
        "Le port était vide quand on est arrivés, et personne ne savait où étaient les bateaux.",
        "Havnen var tom da vi kom, og ingen kunne si oss hvor det var blitt av alle båtene i natt.",
        "Когда мы приехали, гавань была пуста, и никто не мог сказать, куда делись лодки.",
        "我们到达的时候，港口空无一人，没有人能告诉我们那些船到底去了哪里。",
    ],
)
def test_parse_source_detects_other_languages(paragraph, essay):
    assert parse_source([paragraph] * 6).status == "not_english"
    assert parse_source([*essay, paragraph]).prose == essay


@pytest.mark.parametrize(
    "paragraph, status",
    [
        ("Der Hafen war leer, und niemand konnte uns sagen, was in der Nacht geschehen war.", "ok"),
        ("Когда мы приехали, гавань была пуста, и никто не мог сказать, куда делись лодки.", "ok"),
        ("जब हम पहुँचे तो बंदरगाह खाली था और कोई नहीं बता सका कि नावें कहाँ गईं।", "ok"),
        ("我们到达的时候，港口空无一人，没有人能告诉我们那些船到底去了哪里。", "not_english"),
    ],
)
def test_parse_source_keeps_spaced_languages_on_request(paragraph, status):
    parsed = parse_source([paragraph] * 6, english_only=False)
    assert parsed.status == status
    assert parsed.prose == [paragraph] * 6 * (status == "ok")


def test_parse_source_rejects_fifo(tmp_path):
    os.mkfifo(tmp_path / "essay.txt")
    with pytest.raises(InputError, match="essay.txt: .*not a regular file"):
        parse_source(tmp_path / "essay.txt")
