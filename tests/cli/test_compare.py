"""`stylechange compare`."""

import csv
import html
import json
import re
from pathlib import Path

from stylechange.api.comparison import compare, compare_all
from stylechange.attribution.review import REVIEW_PRIOR
from stylechange.cli.main import main
from stylechange.pan.synthetic import sample_texts
from stylechange.reporting.comparison import POSSIBLE_DOUBT
from stylechange.reporting.wording import format_percent


def test_compare_ranks_substituted_essay_first(classroom, capsys):
    assert main(["compare", "new", "--known", "known", "--csv", "t.csv", "--html", "out"]) == 0
    lines = [line for line in capsys.readouterr().out.splitlines() if "-essay.txt" in line]
    rows = list(csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines()))
    assert len(lines) == 5 and "academic-essay" in lines[0] and rows[0]["named_for"] == "academic"
    assert all(row["nearest"] == row["named_for"] for row in rows[1:])
    assert float(rows[0]["doubt"]) > POSSIBLE_DOUBT > REVIEW_PRIOR > float(rows[1]["doubt"])
    assert 'href="academic-essay.html"' in Path("out/index.html").read_text("utf-8")


def test_compare_json_matches_api_and_isolates_errors(classroom, capsys):
    expected = compare_all(Path("new"), Path("known"))
    Path("known/chatty/empty.txt").touch()
    Path("known/nobody").mkdir()
    assert main(["compare", "new", "gone.txt", "--known", "known", "--json"]) == 1
    output = capsys.readouterr()
    for line, match in zip(output.out.splitlines(), expected, strict=True):
        fields = json.loads(line)
        assert fields["ranking"] == list(map(list, match.ranking))
        assert fields["names"] == match.names and fields["stretches"][0]["start"] == 0
    error_sources = [line.split(": ")[1] for line in output.err.splitlines()]
    assert error_sources == ["gone.txt", "known/chatty/empty.txt", "nobody"]


def test_compare_escapes_author_names(classroom, capsys):
    Path("known/chatty").rename("known/=<b>$\\x$\x1b[2J")
    arguments = ["new/chatty-essay.txt", "--known", "known", "--html", "p.html", "--csv", "t.csv"]
    assert main(["compare", *arguments]) == 0
    assert "\x1b" not in capsys.readouterr().out and "<b>" not in Path("p.html").read_text("utf-8")
    assert "\"'=<b>" in Path("t.csv").read_text("utf-8")
    compare(Path("new/chatty-essay.txt"), Path("known")).plot().canvas.draw()


def run_class(capsys, expected_status=0):
    """Run `compare` on the class, and return its output, the index page and the CSV rows."""
    arguments = ["new", "--known", "known", "--csv", "t.csv", "--html", "out"]
    assert main(["compare", *arguments]) == expected_status
    rows = list(csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines()))
    return capsys.readouterr().out, read_page("out/index.html"), rows


def read_page(path):
    return html.unescape(Path(path).read_text("utf-8"))


def test_compare_report_repeats_the_index_row(classroom, capsys):
    text, index, rows = run_class(capsys)
    percent, finding = format_percent(float(rows[0]["doubt"])), rows[0]["finding"]
    assert "not this student's" in finding
    for output in (text, index):
        assert all(heading in output for heading in ("Student", "Finding", "Needs reading"))
        assert percent in output and finding in output
        assert re.search(r"first for\s\d\sof\s8\s.*5\shonest\sessays\sexpect", output, re.DOTALL)
    report = read_page("out/academic-essay.html")
    assert f"academic: {finding.lower()}" in report and f"needs reading: {percent}" in report
    assert "What spoke against academic" in report and report.count("<svg") == 2


def test_compare_lists_unmatched_file_apart(classroom, capsys):
    Path("new/academic-essay.txt").rename("new/untitled.txt")
    text, index, rows = run_class(capsys)
    assert [bool(row["doubt"]) for row in rows] == [True] * 4 + [False]
    for output in (text, index):
        assert (
            output.index("rambler-") < output.index("no known student") < output.index("untitled")
        )


def test_compare_names_student_with_unreadable_known_files(classroom, capsys):
    Path("known/formal.txt").write_bytes(b"")
    text, index, rows = run_class(capsys, expected_status=1)
    assert (rows[-1]["named_for"], rows[-1]["doubt"]) == ("formal", "")
    for output in (text, index):
        assert "formal: not a candidate" in output and "No usable known text of formal" in output


def test_compare_lists_note_on_known_texts_once(classroom, capsys):
    Path("known/chatty/short.txt").write_text("Too short.")
    text, index, rows = run_class(capsys)
    assert text.count("Known texts left out") == index.count("Known texts left out") == 1
    assert not any(row["warning"] for row in rows)


def test_compare_ignores_name_in_shared_ancestor_directory(classroom, capsys):
    Path("chatty").mkdir()
    Path("new").rename("chatty/new")
    assert main(["compare", "chatty/new", "--known", "known", "--csv", "t.csv"]) == 0
    rows = csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines())
    assert all(row["file"] == f"chatty/new/{row['named_for']}-essay.txt" for row in rows)


def test_compare_points_to_foreign_half_of_essay(classroom, capsys):
    texts = sample_texts()
    paragraphs = texts["rambler"][14:] + texts["formal"][14:]
    Path("new/rambler-essay.txt").write_text("\n\n".join(paragraphs), "utf-8")
    Path("new/formal-essay.txt").unlink()
    _, _, rows = run_class(capsys)
    top_findings = {row["named_for"]: row["finding"] for row in rows[:2]}  # Two are planted.
    assert "partly someone else's" in top_findings["rambler"]
    report = read_page("out/rambler-essay.html")
    start, stop = re.search(r"Paragraphs (\d+)–(\d+): least like rambler", report).groups()
    assert int(start) >= 7 and int(stop) == 14 and 'class="ranking"' not in report


def test_compare_reports_copy_of_authors_only_known_text(classroom, capsys):
    Path("new/chatty-essay.txt").write_bytes(Path("known/formal.txt").read_bytes())
    run_class(capsys)
    assert "repeats a known text of formal" in read_page("out/chatty-essay.html")
