"""`make claims`: verdicts, variations, and what is shown of them."""

from dataclasses import replace

import numpy as np
import pytest

from stylechange.core.metrics import count_confusions_by_document
from stylechange.experiments.strom2021 import variations
from stylechange.experiments.strom2021.claims import (
    build_claims_table,
    load_claims,
    plot_claims,
    summarize_claims,
)
from stylechange.experiments.strom2021.verdicts import Claim, build_claim_entry, classify_interval
from stylechange.strom2021.classifiers import StoppedLightGBM
from stylechange.strom2021.features import FEATURE_NAMES
from stylechange.strom2021.fits import FitJob, hash_matrix, run_fit_job
from stylechange.strom2021.stores import EMBEDDING_DIM

TRUTH = [[0, 1]] * 20
PERFECT_COUNTS = count_confusions_by_document(TRUTH, TRUTH, (0, 1))
CONSTANT_COUNTS = count_confusions_by_document(TRUTH, [[0, 0]] * 20, (0, 1))
TRUE_CLAIM = Claim("Right beats lazy", "task2", PERFECT_COUNTS, CONSTANT_COUNTS, "Toy", section="3")
FALSE_CLAIM = Claim(
    "Lazy beats right", "task2", CONSTANT_COUNTS, PERFECT_COUNTS, "Toy", section="4"
)
QUESTION = replace(TRUE_CLAIM, text="Does right beat lazy?", section=None)


def build_entries(profile):
    run = {"profile": profile, "label": f"A {profile} run."}
    return [build_claim_entry(claim, "toys", run) for claim in (TRUE_CLAIM, FALSE_CLAIM, QUESTION)]


@pytest.mark.parametrize(
    "low, high, expected, outcome",
    [
        (0.001, 0.03, "some", "holds"),
        (-0.03, -0.001, "some", "fails"),
        (0, 0, "some", "fails"),
        (-0.004, 0.004, "some", "unclear"),
        (-0.009, 0.009, "none", "holds"),
        (-0.03, -0.011, "none", "holds"),  # A loss is no gain.
        (0.005, 0.02, "none", "unclear"),
        (0.011, 0.03, "none", "fails"),
        (0.01, 0.016, 0.02, "holds"),
        (0.001, 0.014, 0.02, "fails"),
        (0.026, 0.04, 0.02, "fails"),
        (-0.001, 0.03, 0.02, "unclear"),
    ],
)
def test_classify_interval_follows_expected_gain(low, high, expected, outcome):
    assert classify_interval(low, high, expected) == outcome


def test_full_run_reports_verdicts_and_sources():
    claims = build_entries("full")
    assert claims[0]["difference"] == pytest.approx(1 - 1 / 3)
    assert [(row["Source"], row["Verdict"]) for row in build_claims_table(claims).rows] == [
        ("Paper, §3", "holds"),
        ("Paper, §4", "fails"),
        ("Our question", "holds"),
    ]
    assert "1 of our 2 tests" in summarize_claims(claims)
    assert "Fails: Lazy beats right (Task 2)" in summarize_claims(claims)
    legend = plot_claims(claims).axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["holds", "fails"]


@pytest.mark.parametrize("profile", ["quick", "sample"])
def test_reduced_run_reports_no_verdicts(profile):
    claims = build_entries(profile)
    assert [entry["verdict"] for entry in claims] == [None] * 3
    for markdown in (build_claims_table(claims).markdown(), summarize_claims(claims)):
        assert f"A {profile} run." in markdown
        assert "hold" not in markdown and "fail" not in markdown.lower()


def test_build_claim_entry_never_fails_weaker_surrogate():
    run = {"profile": "full", "label": ""}
    assert (
        build_claim_entry(replace(FALSE_CLAIM, can_fail=False), "toys", run)["verdict"] == "unclear"
    )


def test_committed_claims_have_verdicts_only_for_full_run(root):
    claims = load_claims()
    for entry in claims:
        assert entry.keys() == build_entries("full")[0].keys()
        assert (entry["verdict"] is not None) == entry["run"].startswith("Full run")
        assert entry["verdict"] in (
            None,
            "unclear",
            classify_interval(*entry["interval"], entry["expected"]),
        )
    assert build_claims_table(claims).markdown() == (root / "figures/claims/claims.md").read_text(
        "utf-8"
    )


def test_join_both_views_adds_embeddings_and_concatenates_features():
    earlier, later = np.full((1, EMBEDDING_DIM + 2), 1), np.full((1, EMBEDDING_DIM + 2), 10)
    assert variations.join_both_views(earlier, later).tolist() == [
        [11] * EMBEDDING_DIM + [1, 1, 10, 10]
    ]


def test_pool_mean_readability_averages_only_scores():
    pooled = variations.pool_mean_readability(np.ones((3, len(FEATURE_NAMES))), ["", "", ""])
    values = dict(zip(FEATURE_NAMES, pooled))
    assert values["word: I"] == values["readability: difficult_words"] == 3
    assert values["readability: gunning_fog"] == 1
    assert (pooled == 1).sum() == 8


def test_run_variation_matches_ensemble_fit_and_is_cached(monkeypatch):
    X = np.random.default_rng(0).normal(size=(200, 4))
    y, held_out = (X[:, 0] > X[:, 1]).astype(int), np.arange(200) % 4 == 0
    variation = variations.Variation(StoppedLightGBM(rounds=5), X, y, [held_out], X[:10])
    actual = variations.run_variation(variation)
    fit = run_fit_job(FitJob(variation.classifier, X, y, held_out, hash_matrix(X)))
    assert np.array_equal(actual["held_out"], fit["held_out"])
    assert np.array_equal(actual["validation"], fit["model"].predict_proba(X[:10])[:, 1])

    longer = replace(variation, classifier=StoppedLightGBM(rounds=9))
    assert not np.array_equal(variations.run_variation(longer)["held_out"], actual["held_out"])
    monkeypatch.delattr(variations, "run_fit_job")
    assert np.array_equal(variations.run_variation(variation)["held_out"], actual["held_out"])
