"""The forms that `make forms` compares hold the same prose."""

import pytest

from stylechange.experiments import forms as experiment
from stylechange.experiments import theses
from stylechange.pan.synthetic import sample_texts
from stylechange.utils.errors import InputError

DOCUMENT = sample_texts()["formal"][:5]


def test_score_forms_counts_lost_paragraph(tmp_path, monkeypatch):
    forms = {name: name for name in ("clauses.md", "citations.txt", "bibliography.txt")}
    for suffix in forms:
        (tmp_path / f"0-{suffix}").write_text(experiment.TEXT_FORMS[suffix](DOCUMENT, 0), "utf-8")
    experiment.write_docx(DOCUMENT[:1], tmp_path / "0-essay.docx")
    monkeypatch.setattr(experiment, "FORMS", forms | {"cut short": "essay.docx"})
    results = experiment.score_forms([DOCUMENT], tmp_path)
    expected = {"same_verdict": 1, "same_paragraph_count": 1, "words_lost": 0, "words_added": 0}
    assert [results["forms"][form] for form in forms] == [expected] * 3
    assert results["forms"]["cut short"]["same_verdict"] == 0
    assert results["forms"]["cut short"]["words_lost"] > results["words"] / 2
    assert "cut short" in experiment.build_forms_table(results).markdown()


def test_run_forms_rejects_directory_without_texts(tmp_path):
    with pytest.raises(InputError, match="TRIAL=.*speeches"):
        experiment.run_forms(tmp_path)


def test_score_theses_counts_front_matter_that_is_read(tmp_path, monkeypatch):
    texts = sample_texts()["formal"]
    chapters = [theses.Part("Trade", texts[:8]), theses.Part("Ruin", texts[8:16])]
    front = [theses.Part("With Thanks", theses.THANKS)]
    thesis = theses.Thesis(front, chapters, [], [], is_structured=True, is_numbered=True)
    theses.write_thesis_docx(thesis, tmp_path / "0.docx")
    (tmp_path / "0.txt").write_text("\n\n".join(theses.THANKS + thesis.body), "utf-8")
    monkeypatch.setattr(theses, "FORMS", {"Word": "{}.docx", "no headings": "{}.txt"})
    results = theses.score_theses([thesis], tmp_path)
    (word,), (text,) = results["forms"].values()
    assert (word["read_fraction"], word["added_fraction"]) == (1, 0)
    assert word["same_verdict"] and not word["points_outside_body"]
    assert text["added_fraction"] > 0 and text["points_outside_body"]
    assert "no headings" in theses.build_theses_table(results).markdown()
