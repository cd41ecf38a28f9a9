"""LaTeX documents in several files, and with errors."""

import os

import pytest

from stylechange.parsing import includes
from stylechange.parsing.blocks import Reason
from stylechange.parsing.sources import parse_bytes, parse_chapters, parse_source
from stylechange.utils.errors import InputError

OTHER = "These words were written by someone else, and so they must never reach the model."
pytestmark = pytest.mark.usefixtures("pandoc")


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, "utf-8")
    return directory / next(iter(files))


def wrap_document(*paragraphs, preamble=""):
    body = "\n\n".join(paragraphs)
    return f"\\documentclass{{book}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def test_latex_follows_nested_includes_and_records_files(tmp_path, essay):
    main = wrap_document(r"\input a", "% \\input{old}", r"\subfile{b/main}", r"\import{c/}{one}")
    files = {"main.tex": main, "a.tex": essay[0], "old.tex": OTHER}
    files |= {"b/main.tex": wrap_document(essay[1], r"\input{more}"), "b/more.tex": essay[2]}
    files |= {"c/one.tex": essay[3] + r"\subimport{d/}{two}", "c/d/two.tex": essay[4]}
    parsed = parse_source(write_files(tmp_path, files))
    assert parsed.prose == essay[:5] and not parsed.notes
    expected = ["a.tex", "b/main.tex", "b/more.tex", "c/one.tex", "c/d/two.tex"]
    assert [block.origin.file for block in parsed.blocks] == expected


@pytest.mark.parametrize(
    "name", ["../outside", "{root}/outside.tex", "link", "pipe", "main", "gone"]
)
def test_latex_includes_only_regular_files_in_its_tree(tmp_path, essay, name):
    command = f"\\input{{{name.format(root=tmp_path)}}}"
    files = {"thesis/main.tex": wrap_document(*essay, command), "outside.tex": OTHER}
    main = write_files(tmp_path, files)
    (tmp_path / "thesis/link.tex").symlink_to(tmp_path / "outside.tex")
    os.mkfifo(tmp_path / "thesis/pipe.tex")
    parsed = parse_source(main)
    assert [block.text for block in parsed.blocks] == essay
    assert "were not read" in parsed.notes[0]


def test_latex_from_standard_input_includes_nothing(tmp_path, essay, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"part.tex": OTHER}).parent)
    parsed = parse_bytes(wrap_document(*essay, r"\input{part}").encode(), "main.tex")
    assert parsed.prose == essay and "part" in parsed.notes[0]


def test_latex_rejects_exponential_includes(tmp_path, monkeypatch):
    monkeypatch.setattr(includes, "MAX_INCLUDES", 100)
    files = {f"{index}.tex": f"\\input{{{index + 1}}}" * 2 for index in range(20)}
    with pytest.raises(InputError, match="0.tex: .*limit of 100 included files"):
        parse_source(write_files(tmp_path, files))


def test_latex_error_costs_only_its_paragraph(parse_file, essay):
    broken = OTHER + r" \begin{itemize} \section \item \end{itemize} \def"
    parsed = parse_file("a.tex", wrap_document(*essay[:5], broken, *essay[5:]))
    assert parsed.prose == essay
    assert Reason.UNPARSED in parsed.words_left_out
    assert "These words were written" in parsed.notes[0]


@pytest.mark.parametrize("stray", ["{", "}", r"\end{quote}", r"\begin{center}", r"\emph{"])
def test_latex_reads_past_unbalanced_group(parse_file, essay, stray):
    assert (
        parse_file("a.tex", wrap_document(*essay[:3], stray + essay[3], *essay[4:])).prose == essay
    )


def test_latex_expands_simple_macros_and_ignores_other_preamble(parse_file, essay):
    preamble = r"\newcommand{\mill}{mill}\def\loop{\loop}\makeatletter\if@twoside{\fi"
    paragraphs = [paragraph.replace("mill", r"\mill{}") for paragraph in essay]
    assert parse_file("a.tex", wrap_document(*paragraphs, preamble=preamble)).prose == essay


def test_latex_divisions_exclude_all_but_introduction_and_conclusion(parse_file, essay):
    source = wrap_document(
        *[r"\frontmatter\chapter{Impact}", OTHER, r"\chapter{Introduction}", essay[0]],
        *[r"\mainmatter\chapter{Trade}", *essay[1:7], r"\backmatter\chapter{Conclusion}", essay[7]],
        *[r"\appendix\chapter{Letters}", OTHER, r"\section{Conclusion}", OTHER],
    )
    assert parse_file("a.tex", source).prose == essay


def test_parse_chapters_reads_included_file_once(tmp_path, essay):
    files = {"main.tex": wrap_document(r"\input{b}", r"\input{a}")}
    write_files(
        tmp_path, files | {"a.tex": "\n\n".join(essay[4:]), "b.tex": "\n\n".join(essay[:4])}
    )
    assert parse_chapters(tmp_path, list(tmp_path.iterdir())).prose == essay


def test_latex_table_of_contents_ends_the_front_matter(parse_file, essay):
    front = [r"\chapter*{Impact}", OTHER, r"\tableofcontents"]
    source = wrap_document(*front, r"\chapter*{Trade}", *essay)
    assert parse_file("a.tex", source).prose == essay
