"""Tempering."""

import numpy as np
import pytest

from stylechange.attribution.calibration import Tempering
from stylechange.attribution.validation import fit_tempering


def sample_log_ratios(count, author_count, seed=0):
    """Return exact log likelihood ratios of outsiders' texts, and of the same texts by author 0."""
    separation = 2
    noise = np.random.default_rng(seed).normal(size=(count, author_count))
    outsiders = separation * noise - separation**2 / 2
    return outsiders, outsiders + separation**2 * (np.arange(author_count) == 0)


def test_fit_tempering_corrects_only_overconfident_scores():
    (outsiders, insiders), labels = sample_log_ratios(100, 10), np.zeros(100, int)
    assert fit_tempering(insiders, labels, None) == Tempering()
    assert fit_tempering(4 * insiders, labels, None).temperature > 1.5
    assert fit_tempering(insiders, labels, outsiders).offset <= 0.25
    assert fit_tempering(insiders + 3, labels, outsiders + 3).offset >= 2


def test_temper_scores_keeps_neutral_evidence_neutral():
    tempered = np.exp(Tempering(temperature=2).temper_scores(np.log([1.8, 0.2])))
    assert tempered == pytest.approx([1.5, 0.5])
