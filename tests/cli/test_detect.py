"""`stylechange detect --example`, which needs no input file."""

import json

import pytest

from stylechange.cli.detect import EXAMPLE_PATH
from stylechange.cli.main import main


def test_example_flags_the_inserted_paragraphs(capsys):
    assert main(["detect", "--example", "--json"]) == 0
    output = capsys.readouterr()
    result = json.loads(output.out)
    assert result["multi_author"]
    assert (result["passages"][0]["start"], result["passages"][0]["stop"]) == (4, 7)
    assert "model-written" in result["file"]
    assert "Paragraphs 5 to 7" in output.err


def test_example_is_labelled_model_written_in_text_and_html(tmp_path, capsys):
    report_path = tmp_path / "report.html"
    assert main(["detect", "--example", "--html", str(report_path)]) == 0
    assert capsys.readouterr().out.startswith("This example is model-written.")
    html = report_path.read_text("utf-8")
    assert "model-written" in html and "The public library" in html


def test_example_rejects_a_file_argument(capsys):
    assert main(["detect", "--example", "essay.txt"]) == 1
    assert "--example takes no FILE, but got essay.txt" in capsys.readouterr().err


@pytest.fixture
def chapters(tmp_path):
    """Write the example as three files, after a file of front matter."""
    paragraphs = [text for text in EXAMPLE_PATH.read_text("utf-8").splitlines() if text]
    texts = {"1.md": ["# One", *paragraphs[:4]], "2.md": ["# Two", *paragraphs[4:7]]}
    texts |= {"10.txt": paragraphs[7:], "0-acknowledgements.txt": paragraphs[5:6]}
    (tmp_path / "book").mkdir()
    for name, text in texts.items():
        (tmp_path / "book" / name).write_text("\n\n".join(text), "utf-8")
    return str(tmp_path / "book")


def test_concatenate_reads_directory_in_natural_order(chapters, tmp_path, capsys):
    page = tmp_path / "book.html"
    assert main(["detect", chapters, "--concatenate", "--json", "--html", str(page)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["multi_author"] and result["left_out"][0] == "front matter"
    assert (result["passages"][0]["file"], result["passages"][0]["heading"]) == ("2.md", "Two")
    assert "2.md, under “Two”" in page.read_text("utf-8")


def test_exclude_lists_the_section_in_the_report(chapters, capsys):
    assert main(["detect", chapters, "--concatenate", "--exclude", "tw*"]) == 0
    output = capsys.readouterr().out
    assert "No clear change" in output
    assert "Sections left out: acknowledgements; Two." in output


@pytest.mark.parametrize(
    "options, message",
    [
        (["--concatenate"], "--concatenate takes a DIRECTORY"),
        (["--pages", "2-3"], "pages applies only to a PDF"),
        (["--pages", "two"], "pages must be numbers"),
    ],
)
def test_detect_rejects_inapplicable_options(options, message, capsys):
    assert main(["detect", str(EXAMPLE_PATH), *options]) == 1
    assert message in capsys.readouterr().err


def test_repeated_passage_does_not_hide_its_change(tmp_path, capsys):
    paragraphs = [text for text in EXAMPLE_PATH.read_text("utf-8").splitlines() if text]
    repeated = paragraphs[:4] + paragraphs[4:7] * 3 + paragraphs[7:]
    (tmp_path / "essay.txt").write_text("\n\n".join(repeated), "utf-8")
    assert main(["detect", str(tmp_path / "essay.txt"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["multi_author"] and result["left_out"].count("repeated paragraphs") == 6
