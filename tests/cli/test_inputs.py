"""Zip archives as inputs."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from stylechange.cli import inputs
from stylechange.cli.main import main

pytestmark = pytest.mark.usefixtures("classroom")


def write_archive(names, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile("all.zip", "w", compression) as archive:
        for name in names:
            archive.writestr(name, Path("new/formal-essay.txt").read_bytes())


def get_rankings(capsys, *arguments):
    assert main(["compare", *arguments, "--json"]) == 0
    return [json.loads(line)["ranking"] for line in capsys.readouterr().out.splitlines()]


def test_archives_give_same_result_as_directories(capsys):
    expected = get_rankings(capsys, "new", "--known", "known")
    shutil.make_archive("new", "zip", "new")
    shutil.make_archive("earlier", "zip", ".", "known")  # With a top-level directory.
    assert get_rankings(capsys, "new.zip", "--known", "earlier.zip") == expected


def test_known_directory_may_hold_downloaded_archives(capsys):
    expected = get_rankings(capsys, "new", "--known", "known")
    with zipfile.ZipFile("known/spring.zip", "w") as archive:
        for id, path in enumerate(sorted(Path("known").glob("*/b.md"))):
            archive.write(path, f"{path.parent.name}_{id}_900_b.md")
            path.unlink()
    for actual, ranking in zip(
        get_rankings(capsys, "new", "--known", "known"), expected, strict=True
    ):
        assert dict(actual) == pytest.approx(dict(ranking), abs=0.01)


@pytest.mark.parametrize("name", ["../a.txt", "/a.txt", "b/../../a.txt", "..\\a.txt", "C:\\a.txt"])
def test_archive_with_escaping_member_is_refused(name, capsys):
    write_archive(["ok.txt", name])
    assert main(["detect", "all.zip", "--html", "out"]) == 1
    assert "outside the archive" in capsys.readouterr().err and not Path("out").exists()


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_MEMBERS", "MAX_ARCHIVE_BYTES"])
def test_archive_past_limit_is_refused(limit, monkeypatch, capsys):
    write_archive(["a.txt", "b.txt", "c.txt"])
    monkeypatch.setattr(inputs, limit, 2)
    assert main(["detect", "all.zip"]) == 1
    assert "all.zip: unpacks to 3 files" in capsys.readouterr().err


def test_damaged_member_fails_only_its_row(capsys):
    write_archive(["a.txt", "b.txt", "__MACOSX/._a.txt", "inner.zip"])
    path = Path("all.zip")
    path.write_bytes(path.read_bytes().replace(b" the ", b" teh ", 1))
    assert main(["detect", "all.zip"]) == 1
    output = capsys.readouterr()
    assert "of 2 documents" in output.out and "all.zip/inner.zip" in output.err
    assert "all.zip/a.txt: damaged" in output.err and "b.txt" not in output.err


@pytest.mark.parametrize(
    "corrupt, message",
    [
        (lambda content: content[:-30], "not a valid zip file"),
        (lambda content: content.replace(b"a.txt", b"b.txt"), "two members named 'b.txt'"),
    ],
)
def test_invalid_archive_is_refused_with_cause(corrupt, message, capsys):
    write_archive(["a.txt", "b.txt"])
    Path("all.zip").write_bytes(corrupt(Path("all.zip").read_bytes()))
    assert main(["detect", "all.zip"]) == 1 and message in capsys.readouterr().err


def test_member_with_unbounded_compression_is_not_read(capsys):
    write_archive(["a.txt"], zipfile.ZIP_BZIP2)
    assert main(["detect", "all.zip"]) == 1 and "other than deflate" in capsys.readouterr().err


@pytest.mark.parametrize("name", [b"Jos\x82 Ruiz", b"Jos\xc3\xa9 Ruiz", b"Jose\xcc\x81 Ruiz"])
def test_accented_member_name_without_utf8_flag_matches_student(name, capsys):
    """Windows writes such a name in code page 437, and macOS in UTF-8."""
    Path("known/formal.txt").rename("known/José Ruiz.txt")
    write_archive([f"{'x' * len(name)}.txt"])
    Path("all.zip").write_bytes(Path("all.zip").read_bytes().replace(b"x" * len(name), name))
    assert main(["compare", "all.zip", "--known", "known"]) == 0
    assert "José Ruiz  all.zip/" in capsys.readouterr().out
