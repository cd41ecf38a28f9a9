"""The sentence-level splices, and the tables of `make pan25`."""

import pytest

from stylechange.core.documents import build_labels, renumber_authors
from stylechange.core.predictions import Verdict
from stylechange.core.systems import LocalizingSystem
from stylechange.experiments.joint import pan25
from stylechange.experiments.joint.sentence_splices import (
    JOIN_KINDS,
    SHAPES,
    SourceText,
    build_splices,
    curl_quotes,
    split_sentences,
)
from stylechange.experiments.publishing import load_results

# Each sentence names its author, its text and its index.
TEXTS = [
    SourceText(
        author, [f"{author} {n} {i} ends. {author} {n} {i + 1} ends." for i in range(0, 300, 2)]
    )
    for author in ("Ann", "Bob", "Cyd")
    for n in (1, 2)
]


@pytest.mark.parametrize(
    "paragraph",
    ['"Don\'t go," he said - twice. "Stay!"', "‘Don’t go,’ he said—twice. ‘Stay!’"],
)
def test_split_sentences_unifies_typography(paragraph):
    sentences = split_sentences(paragraph)
    assert sentences == ['"Don\'t go," he said - twice.', '"Stay!"']
    assert curl_quotes(sentences[0]) == "“Don’t go,” he said—twice."


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", JOIN_KINDS)
def test_build_splices_labels_changes_of_author(shape, kind):
    for splice in build_splices(TEXTS, shape, kind, 5):
        rows = [sentence.split() for sentence in splice.document.paragraphs]
        assert set(splice.joins.values()) == {kind}
        for index, change in enumerate(splice.document.truth.changes):
            earlier, later = rows[index : index + 2]
            assert change == (earlier[0] != later[0])
            is_continued = earlier[:2] == later[:2] and int(earlier[2]) + 1 == int(later[2])
            assert is_continued or index in splice.joins


class SourceTextOracle(LocalizingSystem):
    """Predicts a change wherever the source text changes."""

    name = "oracle"

    def fit(self, corpus):
        return self

    def verdicts(self, documents):
        sources = [renumber_authors(text[:5] for text in each.paragraphs) for each in documents]
        return [Verdict(1, each.changes, each, each) for each in map(build_labels, sources)]


def test_score_novels_exposes_detector_of_source_texts(monkeypatch):
    monkeypatch.setattr(pan25, "TRIAL_SPLICES", {"long": 3})
    monkeypatch.setattr(pan25, "CONTROL_SPLICE_COUNT", 3)
    results = pan25.score_novels({"oracle": SourceTextOracle()}, TEXTS)
    scores = {name: entry["scores"]["oracle"] for name, entry in results.items()}
    assert scores["long"]["all"]["macro_f1"] == 1
    assert results["long"]["scores"]["no change"]["all"]["macro_f1"] < 0.5
    assert [each["joins_flagged"] for each in scores.values()] == [1, 1, 0]
    assert [each["others_flagged"] for each in scores.values()] == [0, 0, 0]


def test_pan25_tables_match_results(root):
    results = load_results("pan25")
    tables = {"scores": pan25.build_scores_table, "controls": pan25.build_controls_table}
    for name, build_table in tables.items():
        text = (root / f"figures/pan25/{name}.md").read_text("utf-8")
        assert build_table(results).markdown() == text
