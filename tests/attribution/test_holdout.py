"""The closed-form removal of known texts."""

import numpy as np
import pytest

from stylechange.attribution.calibration import load_bundled_calibration
from stylechange.attribution.delta import RIDGE
from stylechange.attribution.holdout import HoldoutSolver
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import TokenizedText
from stylechange.pan.synthetic import sample_texts


@pytest.mark.parametrize("indices", [[2], [2, 3]])
def test_exclude_texts_matches_direct_solution(indices):
    known = {
        name: [TokenizedText.from_paragraphs(part) for part in (texts[:15], texts[15:])]
        for name, texts in sample_texts().items()
    }
    model = AttributionModel(known, load_bundled_calibration())
    is_kept = ~np.isin(model.block_texts, indices)
    blocks = model.blocks[is_kept] - model.blocks[is_kept].mean(axis=0)
    authors = model.text_authors[model.block_texts[is_kept]]
    profiles = np.stack([blocks[authors == author].mean(axis=0) for author in np.unique(authors)])
    ridge = RIDGE * np.sum(model.blocks**2, axis=1).mean() * np.eye(len(blocks))
    expected = profiles - np.linalg.solve(blocks @ blocks.T + ridge, blocks @ profiles.T).T @ blocks
    actual = HoldoutSolver(model).exclude_texts(indices).discriminants
    assert np.allclose(actual, expected, atol=1e-4)
