"""The reports of `detect`, on fixed results."""

import html
import re
from dataclasses import replace

import pytest

from stylechange.api.result import Result
from stylechange.core.predictions import Passage
from stylechange.pan.synthetic import sample_texts
from stylechange.reporting.detection import build_row, build_summary

TEXTS = sample_texts()
FLAGGED = Result(
    status="ok",
    paragraphs=["A Title", *TEXTS["formal"][:3], *TEXTS["chatty"][3:6], *TEXTS["formal"][6:8]],
    multi_author=True,
    changes=[0, 0, 0, 1, 0, 0, 1, 0],
    authors=[1, 1, 1, 1, 2, 2, 2, 1, 1],
    change_probabilities=[0, 0.01, 0.02, 0.9, 0.1, 0.1, 0.8, 0.01],
    multi_author_probability=0.999,
    evidence=[False] + [True] * 8,
    false_alarm_rate=0.05,
    miss_rate=0.35,
    passages=[Passage(4, 7, 0.9, flagged=True), Passage(1, 2, 0.02)],
    words_read=220,
    words_left_out={"headings": 2},
    left_out=["headings"] + [None] * 8,
    notes=["Page 3 is scanned."],
)
UNFLAGGED = replace(
    FLAGGED,
    multi_author=False,
    changes=[0] * 8,
    authors=[1] * 9,
    multi_author_probability=0.1,
    passages=[replace(passage, flagged=False) for passage in FLAGGED.passages],
)
SENTENCES = "It is <b>vital</b> to adapt. Moreover, it fosters growth."
INSIDE = Passage(
    5,
    6,
    0.97,
    flagged=True,
    generated_text_evidence=300,
    start_offset=11,
    stop_offset=11 + len(SENTENCES),
    text=SENTENCES,
)
GENERATED = replace(
    UNFLAGGED,
    multi_author=True,
    paragraphs=[
        *FLAGGED.paragraphs[:5],
        f"I like it. {SENTENCES} So do you.",
        *FLAGGED.paragraphs[6:],
    ],
    passages=[INSIDE, *UNFLAGGED.passages],
)


def set_style_evidence(ratio):
    return replace(FLAGGED, passages=[replace(FLAGGED.passages[0], style_evidence=ratio)])


def render_formats(result):
    return [
        " ".join(output.split()) for output in (str(result), result.html(), result._repr_html_())
    ]


@pytest.mark.parametrize("result", [FLAGGED, UNFLAGGED], ids=["flagged", "unflagged"])
def test_report_has_coverage_passages_and_error_rates(result):
    for output in render_formats(result):
        assert "Read 220 of 222 words. Left out: headings (2)." in output and "scanned" in output
        assert "Paragraphs 5–7" in output and "not flagged, 2%" in output
        assert "wrongly flags about 5%" in output and "misses about 35%" in output
        assert "a reason to read and to talk" in output and "100%" not in re.sub("{.*}", "", output)
        assert ("not flagged, 90%" in output) != result.multi_author


def test_html_links_precede_and_target_paragraphs():
    page = FLAGGED.html()
    assert page.index('href="#p5"') < page.index('id="p1"')
    assert all(f'id="{anchor}"' in page for anchor in re.findall(r'href="#(\w+)"', page))
    assert "<script" not in page and "href" not in FLAGGED._repr_html_()


def test_headline_warns_if_most_words_excluded():
    result = replace(UNFLAGGED, words_left_out={"references": 660})
    assert str(result).startswith("Most was left out: 25% was read. In that part: No clear change")


def test_headline_names_requested_segments():
    assert str(replace(FLAGGED, segments=3)).startswith("Cut into 3 segments, as asked.")


def test_report_states_unmeasured_error_rates():
    assert "has not been measured" in replace(UNFLAGGED, false_alarm_rate=None).html()


def test_report_escapes_document_text():
    payload = "\x1b]0;title\x07\x9b2J<img src=x onerror=alert(1)>{{ 6*7 }}\u2002\udcff"
    result = replace(FLAGGED, paragraphs=[payload] * 9, notes=[payload])
    assert all(line.replace("\u2002", "").isprintable() for line in str(result).splitlines())
    for page in (result.html(payload), result._repr_html_()):
        assert "<img" not in page and "{{ 6*7 }}\u2002" in page and page.encode()


@pytest.mark.parametrize(
    "ratio, strength",
    [(0.3, "none"), (2, "weak"), (9.9, "weak"), (10, "moderate"), (1e3, "strong")],
)
def test_report_claims_another_author_only_from_moderate_evidence(ratio, strength):
    result = set_style_evidence(ratio)
    for output in [*render_formats(result), build_row("essay.txt", result).finding]:
        assert f"Style evidence: {strength}" in output
        assert ("another author" in output) == (ratio >= 10)
        assert ("A change of subject or source would explain it" in output) == (ratio < 10)
    assert ("Author 2" in str(result)) == (ratio >= 10)


def test_report_gives_each_flagged_passage_its_own_evidence():
    weak = Passage(1, 2, 0.4, flagged=True, style_evidence=3)
    result = replace(FLAGGED, passages=[*set_style_evidence(500).passages, weak])
    for output in render_formats(result):
        assert "2 passages stand apart" in output and output.count("Style evidence: strong") == 2
        assert "Style evidence: weak. A change of subject or source would explain it." in output


def test_report_makes_no_claim_without_style_evidence():
    for output in render_formats(FLAGGED):
        assert "A passage stands apart" in output and "would explain it" in output
        assert "another author" not in output and "Style evidence" not in output


def test_report_quotes_error_rates_as_ranges():
    result = replace(FLAGGED, false_alarm_range=[0.02, 0.08], miss_range=[0.2, 0.75])
    for output in render_formats(result):
        assert "wrongly flags 2% to 8%" in output and "misses 20% to 75%" in output
    summary = build_summary([build_row("essay.txt", result)], None)
    assert "misses 20% to 75%" in summary.cautions[0]


def test_report_highlights_exact_sentences_inside_another_passage():
    (marked,) = re.findall(r"I like it\. <mark[^>]*>(.*)</mark> So do you\.", GENERATED.html())
    assert html.unescape(marked) == SENTENCES and "<b>" not in marked
    text = render_formats(GENERATED)[0]
    assert f"Sentences in paragraph 6: flagged, 97% {SENTENCES} 2. Paragraphs" in text
    assert "strong, which suggests a language model" in text and "another author" not in text


def test_row_has_passage_text_and_evidence():
    cells = build_row("essay.txt", GENERATED).cells
    assert (cells["flagged"], cells["changes"], cells["passage_from"]) == ("yes", 0, 6)
    assert (cells["passage_text"], cells["generated_text_evidence"]) == (SENTENCES, 300)


@pytest.mark.parametrize(
    "result, labels",
    [
        (set_style_evidence(50), ["Author 1", "Author 2"]),
        (FLAGGED, ["Style 1", "Style 2"]),
        (GENERATED, ["Style 1", "Flagged sentences"]),
    ],
)
def test_plot_has_legend_entry_per_label(result, labels):
    assert [text.get_text() for text in result.plot().legends[0].get_texts()] == labels
