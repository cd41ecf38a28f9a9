"""`JointPooled` as its users meet it: bundled, trained, saved and opened."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest

from stylechange import JointPooled, load_model
from stylechange.cli.main import main
from stylechange.core.documents import Document, compute_changes
from stylechange.core.metrics import pan_scores
from stylechange.core.pairs import build_pairs
from stylechange.pooled import format1
from stylechange.pooled.base import MAX_PARAGRAPHS
from stylechange.pooled.vectors import LOGIT_SCALE, MIDPOINT
from stylechange.utils.errors import InputError


@pytest.fixture
def essay(texts_by_author):
    return Document(
        "",
        texts_by_author["formal"][:6]
        + texts_by_author["chatty"][6:9]
        + texts_by_author["formal"][9:15],
    )


def test_examine_flags_locates_and_ranks_an_insertion(general, essay):
    segmentation = general.examine(essay)
    assert segmentation.authors == [1] * 6 + [2] * 3 + [1] * 6
    assert (segmentation.passages[0].start, segmentation.passages[0].stop) == (6, 9)
    assert segmentation.false_alarm_rate >= 0.05 and 0 < segmentation.miss_rate < 1
    assert general.examine(essay, false_alarms=0.01).miss_rate > segmentation.miss_rate


def test_examine_lists_passages_of_unflagged_document(general, texts_by_author):
    segmentation = general.examine(Document("", texts_by_author["formal"]))
    assert set(segmentation.authors) == {1} and segmentation.passages


def test_score_documents_log_odds_increase_with_secondary_text(general, texts_by_author):
    texts = [
        texts_by_author["formal"][: 20 - size] + texts_by_author["coach"][:size]
        for size in (0, 2, 10)
    ]
    odds = [
        scored.log_odds
        for scored in general.score_documents([Document("", text) for text in texts])
    ]
    assert odds == sorted(odds)


@pytest.mark.parametrize("segments", [1, 2, 3, 7, 15])
@pytest.mark.parametrize("max_authors", [2, 20])
def test_examine_returns_requested_segment_count(general, essay, segments, max_authors):
    authors = replace(general, max_authors=max_authors).examine(essay, segments=segments).authors
    assert sum(compute_changes(authors)) == segments - 1 and max(authors) <= max_authors


def test_examine_segments_12_author_text(general, texts_by_author):
    book = Document(
        "", [paragraph for paragraphs in texts_by_author.values() for paragraph in paragraphs]
    )
    cuts = np.flatnonzero(compute_changes(general.examine(book, segments=12).authors)) + 1
    assert sum(cuts % 21 == 0) >= 10 and max(general.examine(book).authors) > 4


def test_examine_is_invariant_to_uniform_typography(general, texts_by_author):
    plain = texts_by_author["skeptic"][:8]
    retyped = [text.replace("'", "’").replace('"', "”").replace(" ", " \n ") for text in plain]
    assert general.examine(Document("", retyped)) == general.examine(Document("", plain))


def test_examine_ignores_mixed_quote_styles(general, texts_by_author):
    for plain in texts_by_author.values():
        edited = [*plain[:8], *(text.replace("'", "’") for text in plain[8:12]), *plain[12:]]
        before, after = (general.examine(Document("", text)).authors for text in (plain, edited))
        assert max(after) <= max(before)


@pytest.mark.parametrize("paragraphs", [["One."], ["", ""], ["Same."] * 30, ["é", "1", "..."]])
def test_verdicts_are_finite_for_degenerate_documents(general, paragraphs):
    (verdict,) = general.verdicts([Document("", paragraphs)])
    assert len(verdict.solution.authors) == len(paragraphs)
    assert np.isfinite([verdict.multi_author_probability, *verdict.change_probabilities]).all()


def test_examine_rejects_values_past_limits(general, essay):
    with pytest.raises(InputError, match="20000|20,000"):
        general.examine(Document("", ["a"] * (MAX_PARAGRAPHS + 1)))
    with pytest.raises(InputError, match="from 1 to 15"):
        general.examine(essay, segments=16)
    with pytest.raises(InputError, match="max_authors is 0"):
        replace(general, max_authors=0).examine(essay)
    with pytest.raises(InputError, match="not fitted"):
        JointPooled().examine(essay)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_detect_imports_no_heavy_library_and_is_fork_safe(essay):
    program = (
        "import multiprocessing, sys; from stylechange import detect\n"
        "text = sys.stdin.read(); first = detect(text)\n"
        "print({'sklearn', 'lightgbm', 'joblib', 'nltk', 'torch', 'pandas'} & set(sys.modules))\n"
        "with multiprocessing.get_context('fork').Pool(2) as pool:\n"
        "    print(all(each.authors == first.authors for each in pool.map(detect, [text] * 2)))"
    )
    text, command = "\n\n".join(essay.paragraphs), [sys.executable, "-c", program]
    assert subprocess.check_output(command, input=text, text=True, timeout=120) == "set()\nTrue\n"


def test_train_command_fits_joint_pooled(corpus_directory, sample, tmp_path):
    assert (
        main(["train", str(corpus_directory), "--system", "joint-pooled", "-o", str(tmp_path)]) == 0
    )
    truth = [document.truth for document in sample["validation"]]
    assert (
        pan_scores(truth, load_model(tmp_path).predict(sample["validation"]))["task2_score"] > 0.7
    )


def test_fit_accepts_only_mixed_documents_without_author_labels(sample):
    mixed = [document for document in sample["train"] if document.truth.multi_author][:30]
    unnamed = [replace(each, labels=replace(each.truth, authors=[])) for each in mixed]
    system = JointPooled(folds=2, habits=lambda texts: np.array([[len(t)] for t in texts], "f4"))
    labels = system.fit(unnamed).predict(sample["validation"])
    assert {each.multi_author for each in labels} == {False, True}
    with pytest.raises(InputError, match="custom `habits` function"):
        system.save("never")


def test_fit_rejects_invalid_training_data(sample):
    with pytest.raises(InputError, match="0 documents have a change"):
        JointPooled().fit([each for each in sample["train"] if not each.truth.multi_author])
    with pytest.raises(InputError, match="an entry for each"):
        JointPooled().fit(sample["train"], genres=["essay"])
    with pytest.raises(InputError, match="two folds"):
        JointPooled().fit(sample["train"], fold=[0] * len(sample["train"]))


def compute_pair_logits(system, document):
    """Compute the same-author logits that a fixture records, for pairs up to ten apart."""
    if system.format == 1:
        return format1.PooledSums(system.weights, document, system.habits).logits
    (scored,), pairs = (
        system.score_documents([document]),
        build_pairs([document], format1.MAX_DISTANCE),
    )
    cosines = (scored.vectors[pairs.later] * scored.vectors[pairs.earlier]).sum(axis=1)
    return LOGIT_SCALE * (cosines - MIDPOINT)


@pytest.mark.parametrize("version", [1, 3, 6])
def test_released_model_keeps_its_outputs_after_resaving(version, root, tmp_path):
    released = root / f"tests/models/format{version}-joint-pooled"
    expected = json.loads((released / "expected.json").read_text())
    load_model(released).save(tmp_path)
    assert json.loads((tmp_path / "stylechange.json").read_text())["format"] == version
    for system in map(load_model, (released, tmp_path)):
        documents = [Document("1", expected["paragraphs"])]
        assert compute_pair_logits(system, documents[0]) == pytest.approx(
            expected["logits"], abs=1e-3
        )
        for name, value in asdict(system.verdicts(documents)[0]).items():
            recorded = expected["verdict"][name]
            assert value == (
                recorded if isinstance(recorded, dict) else pytest.approx(recorded, abs=1e-3)
            )
        assert system.examine(documents[0]).authors == expected["verdict"]["consistent"]["authors"]


def test_released_format_6_model_keeps_its_passages(root):
    released = root / "tests/models/format6-joint-pooled"
    expected = json.loads((released / "expected.json").read_text())
    document = Document("1", expected["long paragraphs"])
    passages = load_model(released).examine(document).passages
    for passage, recorded in zip(passages, expected["passages"], strict=True):
        actual = {name: getattr(passage, name) for name in recorded}
        assert actual == pytest.approx(recorded, rel=1e-2, abs=1e-3)


def test_fit_rejects_loaded_model_of_format_3(root, sample):
    with pytest.raises(InputError, match="format 3 can't be refitted"):
        load_model(root / "tests/models/format3-joint-pooled").fit(sample["train"])


def test_load_rejects_damaged_weights(root, tmp_path):
    directory = shutil.copytree(root / "tests/models/format3-joint-pooled", tmp_path / "model")
    system = load_model(directory)
    system.weights["layer 1"] = system.weights["layer 1"][:, :5]
    system.save(directory)
    with pytest.raises(InputError, match="the model is damaged"):
        load_model(directory)


@pytest.mark.parametrize(
    "weights, expected",
    [
        ({}, 0.05),
        ({"generated thresholds": np.zeros(1)}, 0.04),
        ({"generated thresholds": np.zeros(1), "generated fraction": np.array(0.1)}, 0.045),
    ],
)
def test_get_paragraph_rate_uses_the_saved_scan_fraction(weights, expected):
    assert JointPooled(weights=weights).get_paragraph_rate(0.05) == pytest.approx(expected)
