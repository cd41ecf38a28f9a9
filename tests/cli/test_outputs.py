"""Which existing files the commands replace."""

from pathlib import Path

import pytest

from stylechange.cli.inputs import InputFiles
from stylechange.cli.main import main

pytestmark = pytest.mark.usefixtures("classroom")
DETECT, COMPARE = ["detect", "new"], ["compare", "new", "--known", "known"]
OUTPUTS = ["--html", "out", "--csv", "out/table.csv"]


def read_outputs():
    return {path: path.read_bytes() for path in Path("out").iterdir()}


@pytest.mark.parametrize("command", [DETECT, COMPARE], ids=["detect", "compare"])
@pytest.mark.parametrize("name", ["table.csv", "index.html", "formal-essay.html"])
def test_users_file_is_refused_before_parsing_unless_overwrite(command, name, capsys, monkeypatch):
    Path("out").mkdir()
    Path("out", name).write_text("student,grade\nAnn,70\n")
    before = read_outputs()
    with monkeypatch.context() as patch:
        patch.setattr(InputFiles, "parse_file", pytest.fail)
        assert main([*command, *OUTPUTS]) == 1
    error = capsys.readouterr().err
    assert read_outputs() == before and f"out/{name}: already exists" in error
    assert "--overwrite" in error and main([*command, *OUTPUTS, "--overwrite"]) == 0
    assert b"Ann,70" not in Path("out", name).read_bytes()


@pytest.mark.parametrize("option", [OUTPUTS[:2], OUTPUTS[2:]], ids=["html", "csv"])
def test_command_replaces_only_its_own_outputs(option, capsys):
    assert main([*DETECT, *option]) == main([*DETECT, *option]) == 0
    before = read_outputs()
    assert main([*COMPARE, *option]) == 1
    assert read_outputs() == before and "written by `stylechange detect`" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["table.csv", "index.html"])
def test_edited_output_is_not_replaced(name, capsys):
    assert main([*DETECT, *OUTPUTS]) == 0
    path = Path("out", name)
    path.write_bytes(edited := path.read_bytes().replace(b"formal-essay.txt", b"spoke to her"))
    assert main([*DETECT, *OUTPUTS]) == 1
    assert path.read_bytes() == edited and "was edited" in capsys.readouterr().err


@pytest.mark.parametrize("path", ["new/formal-essay.txt", "known/chatty/c.html", "link.html"])
def test_overwrite_never_replaces_a_document(path):
    Path("known/chatty/c.html").write_text("<p>An essay.</p>")
    Path("link.html").symlink_to("known/chatty/c.html")
    before = Path(path).read_bytes()
    arguments = ["new/chatty-essay.txt", "--known", "known", "--html", path, "--overwrite"]
    assert main(["compare", *arguments]) == 1 and Path(path).read_bytes() == before


def test_longest_file_names_get_distinct_pages():
    Path("new/formal-essay.txt").rename(f"new/{'é' * 125}a.txt")
    Path("new/chatty-essay.txt").rename(f"new/{'é' * 125}b.txt")
    assert main([*DETECT, "--html", "out"]) == 0 and len(read_outputs()) == 6
