"""Running cost is linear in the input size, measured as a count of function calls."""

import cProfile
import io
import pstats
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.parsing import markup
from stylechange.parsing.sources import parse_bytes
from stylechange.utils.errors import InputError


def count_calls(content, name):
    parse_bytes(content, name)  # The first call imports the parser.
    with cProfile.Profile() as profile:
        parse_bytes(content, name)
    return pstats.Stats(profile).total_calls


def build_docx(paragraphs, properties=""):
    """Build a Word file that has a run for each word."""
    run = '<w:r><w:rPr>{}</w:rPr><w:t xml:space="preserve">{} </w:t></w:r>'
    runs = ("".join(run.format(properties, word) for word in text.split()) for text in paragraphs)
    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in runs)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        xml = f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", xml)
    return content.getvalue()


@settings(max_examples=15)
@given(
    st.sampled_from(["$$ x", "$$\nx", "$$ x $", r"\begin{align} x", "$$ x $$ {#eq:a}"]),
    st.sampled_from(["\n", "\n\n", "\n\nSome words.\n\n"]),
)
def test_markdown_unclosed_math_is_linear(opener, separator):
    small, large = (count_calls(((opener + separator) * n).encode(), "a.md") for n in (50, 200))
    assert large < 5 * small


@settings(max_examples=6)
@given(
    st.lists(st.sampled_from(["<w:b/>", '<w:lang w:val="en"/>', '<w:sz w:val="24"/>'])),
    st.booleans(),
)
def test_docx_run_per_word_is_linear_and_lossless(essay, properties, is_one_paragraph):
    def build(count):
        paragraphs = [" ".join(essay * count)] if is_one_paragraph else essay * count
        return build_docx(paragraphs, "".join(properties))

    assert count_calls(build(4), "a.docx") < 5 * count_calls(build(1), "a.docx")
    assert " ".join(parse_bytes(build(1), "a.docx").prose) == " ".join(essay)


def test_docx_rejects_too_many_tags(essay, monkeypatch):
    monkeypatch.setattr(markup, "MAX_TAGS", 1000)
    with pytest.raises(InputError, match="a.docx: .*limit of 1,000 XML tags"):
        parse_bytes(build_docx(essay), "a.docx")
