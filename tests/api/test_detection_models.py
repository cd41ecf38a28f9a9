"""`detect` from end to end, with real models."""

import shutil
import subprocess
import sys
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stylechange
from stylechange.api.models import get_bundled_directory
from stylechange.cli.main import main
from stylechange.core.documents import compute_changes, renumber_authors
from stylechange.pan.synthetic import sample_texts
from stylechange.utils.errors import InputError

TEXTS = sample_texts()
ESSAY = TEXTS["formal"][:5] + TEXTS["chatty"][5:8] + TEXTS["formal"][8:12]
AUTHORS = [1] * 5 + [2] * 3 + [1] * 4


@pytest.fixture
def essay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "essay.txt").write_text("\n".join(ESSAY), "utf-8-sig")
    return path


def test_detect_finds_inserted_passage_only(essay):
    result = stylechange.detect(ESSAY)
    assert (result.status, result.multi_author, result.authors) == ("ok", True, AUTHORS)
    assert stylechange.detect(essay) == stylechange.detect("\n\n".join(ESSAY)) == result
    assert not stylechange.detect(TEXTS["formal"][:12]).multi_author


def test_detect_ignores_whitespace_and_wrapping():
    wrapped = [textwrap.fill(p.replace(". ", ".  ").replace(",", " ,"), 66) + " " for p in ESSAY]
    actual, expected = stylechange.detect("\r\n\r\n".join(wrapped)), stylechange.detect(ESSAY)
    assert actual.change_probabilities == expected.change_probabilities


@settings(max_examples=30)
@given(st.lists(st.sampled_from([*ESSAY, *TEXTS["terse"][:3], "", "Title", "?!"]), max_size=16))
def test_detect_result_is_self_consistent(paragraphs):
    result = stylechange.detect(paragraphs)
    assert result.paragraphs == paragraphs and len(result.authors) == len(paragraphs)
    assert result.authors == renumber_authors(result.authors)
    assert result.changes == compute_changes(result.authors)
    assert result.multi_author == any(result.changes)
    assert result.status == "ok" or not result.multi_author
    assert len(result.change_probabilities) == len(result.changes)
    assert all(0 <= p <= result.multi_author_probability <= 1 for p in result.change_probabilities)
    assert str(result) and result.html().count('class="paragraph') == len(paragraphs)


@pytest.mark.parametrize("text", ["", "Hello.", ESSAY[0], "1 2 3\n" * 200])
def test_detect_returns_too_short_status(text):
    assert stylechange.detect(text).status == "too_short"


def test_detect_enforces_model_paragraph_limit():
    paragraphs = [f"Point {index}. {text}" for index, text in enumerate(TEXTS["formal"] * 30)]
    assert len(stylechange.detect(paragraphs).authors) == 630
    with pytest.raises(InputError, match="the text: 630 paragraphs; joint takes 1 to 500"):
        stylechange.detect(paragraphs, "pan21")


@pytest.mark.parametrize("model", ["format1", "format1-joint"])
def test_detect_accepts_format1_models(root, model):
    result = stylechange.detect(ESSAY, root / "tests/models" / model)
    assert len(result.authors) == len(result.change_probabilities) + 1 == 12
    assert "has not been measured" in result.html()


def test_detect_reports_bad_model_once(essay, capsys):
    (weights,) = shutil.copytree(
        get_bundled_directory("general"), essay.with_name("truncated")
    ).glob("*.npz")
    weights.write_bytes(weights.read_bytes()[:9999])
    for model in ("missing", "truncated"):
        assert main(["detect", "essay.txt", "essay.txt", "--model", model]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert model in line


@pytest.mark.parametrize(
    "program, heavy_modules",
    [
        ("import stylechange.cli.main as c; c.build_parser().format_help()", {"numpy", "jinja2"}),
        (f"import stylechange; stylechange.detect({ESSAY!r})", {"torch", "nltk", "skops"}),
    ],
    ids=["help", "detect"],
)
def test_startup_skips_heavy_imports(program, heavy_modules):
    command = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    assert not heavy_modules & set(subprocess.check_output(command, text=True).split())
