"""The batch loop and its outputs, through `stylechange detect`."""

import csv
import errno
import io
import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path
from urllib.parse import unquote

import pytest

from stylechange import detect
from stylechange.cli.main import main
from stylechange.pan.synthetic import sample_texts

TEXTS = sample_texts()
SINGLE_AUTHOR = "\n\n".join(TEXTS["formal"][:12])
TWO_AUTHORS = "\n\n".join(TEXTS["formal"][:5] + TEXTS["chatty"][5:9] + TEXTS["formal"][9:14])
WEB_PAGE = "".join(f"<p>{paragraph}</p>" for paragraph in TEXTS["coach"])


@pytest.fixture(autouse=True)
def essays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class/late").mkdir(parents=True)
    files = {
        "a #1.txt": SINGLE_AUTHOR,
        "late/index.txt": TWO_AUTHORS,
        "web.html": WEB_PAGE,
        "~$a.txt": "lock",
    }
    for name, text in files.items():
        Path("class", name).write_text(text, "utf-8")


def test_batch_writes_ranked_list_index_and_csv(capsys):
    Path("class/empty.txt").touch()
    Path("class/old.pages").touch()
    assert main(["detect", "class", "--html", "out", "--csv", "table.csv"]) == 1
    output = capsys.readouterr()
    lines = [line for line in output.out.splitlines() if "class/" in line]
    assert len(lines) == 4 and "index.txt" in lines[0] and "Not read: empty" in lines[-1]
    assert "old.pages" in output.err and "class/empty.txt: empty" in output.err
    rows = list(csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines()))
    assert all(row["file"] in line for row, line in zip(rows, lines, strict=True))
    assert (rows[0]["flagged"], rows[-1]["status"]) == ("yes", "error")
    links = re.findall(r'href="(.*?)"', Path("out/index.html").read_text("utf-8"))
    assert links[0] == "index-2.html" and len(links) == 3
    assert all(Path("out", unquote(link)).is_file() for link in links)


def test_batch_json_matches_api(capsys):
    assert main(["detect", "gone.md", "class/late/index.txt", "--json", "--segments", "3"]) == 1
    expected = detect(Path("class/late/index.txt"), segments=3)
    output = capsys.readouterr()
    assert json.loads(output.out) == {"file": "class/late/index.txt"} | asdict(expected)
    assert sum(expected.changes) == 2 and output.err.startswith("stylechange: gone.md: ")


def test_batch_reads_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TWO_AUTHORS.encode())))
    assert main(["detect", "--html", "new/"]) == 0
    assert "Where to look" in capsys.readouterr().out and Path("new/stdin.html").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--html", "class/a #1.txt", "class/web.html"],
        ["--html", "class/web.html", "class/a #1.txt"],
        ["--html", "class/web.html", "class/web.html"],
        ["--html", "class/a #1.txt", "class/late"],
        ["--csv", "class/a #1.txt", "class/late"],
    ],
)
def test_batch_never_overwrites_document(arguments, capsys):
    before = Path(arguments[1]).read_bytes()
    assert main(["detect", *arguments]) == 1
    assert Path(arguments[1]).read_bytes() == before and "exists" in capsys.readouterr().err


def test_batch_skips_own_outputs_in_input_directory(capsys):
    for _ in range(2):
        assert main(["detect", "class", "--html", "class", "--csv", "class/"]) == 0
        assert "of 3 documents flagged" in capsys.readouterr().out
    assert Path("class/web.html").read_text("utf-8") == WEB_PAGE
    assert Path("class/web-2.html").exists() and not Path("class/web-3.html").exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["gone/"], "gone/: no such directory"),
        (["class/web.html/"], "not a directory"),
        (["class", "--false-alarms", "5"], "between 0 and 1"),
        (["class", "--model", "nope"], "nope: no such directory"),
    ],
)
def test_batch_reports_usage_error_on_one_line(arguments, message, capsys):
    assert main(["detect", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_batch_names_output_path_on_full_disk(monkeypatch, capsys):
    def raise_disk_full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", raise_disk_full)
    assert main(["detect", "class/web.html", "--html", "page.html"]) == 1
    assert capsys.readouterr().err == "stylechange: page.html: No space left on device\n"


@pytest.mark.parametrize("source, page", [("class/web.html", "out.html"), ("class", "out/")])
def test_batch_writes_page_despite_broken_pipe(source, page, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w", buffering=1) as closed_pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", closed_pipe)
        assert main(["detect", source, "--html", page]) == 1
    assert Path("out.html").exists() or Path("out/index.html").exists()
