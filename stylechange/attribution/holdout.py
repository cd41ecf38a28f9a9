"""Removing known texts from a fitted model in closed form, without refitting it.

The discriminants are ridge regressions, so deleting some rows is a low-rank update of them (the
block inverse identity). The mean, profiles and discriminants are then those of a refit. The
vocabulary and the scale of each n-gram, which use no author labels, are kept.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from stylechange.attribution.delta import RIDGE
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import count_chunks
from stylechange.attribution.scaling import RateScaler


class HoldoutSolver:
    """Makes copies of `model` that have not seen some of its texts."""

    def __init__(self, model: AttributionModel) -> None:
        self.model = model
        self._blocks = model.blocks - model.blocks.mean(axis=0)
        gram = (self._blocks @ self._blocks.T).astype(float)
        ridge = RIDGE * gram.diagonal().mean() + 1e-6
        # The last term makes it the inverse for a regression with an unpenalized intercept.
        inverse = np.linalg.inv(gram + ridge * np.eye(len(gram))) - 1 / (len(gram) * ridge)
        self._inverse = inverse.astype(np.float32)
        self._dual_blocks = self._inverse @ self._blocks
        self._discriminants = self._shrink(model.scaler.transform(model.profiles))
        self._total_counts = model.ngram_counts.sum(axis=0)

    def _shrink(self, z_scores: np.ndarray) -> np.ndarray:
        """Apply the full model's linear map from profiles to discriminants."""
        return z_scores - (z_scores @ self._blocks.T) @ self._dual_blocks

    def exclude_texts(self, indices: Sequence[int]) -> AttributionModel:
        """Return the model without `model.texts` at `indices`, which are all by one author.

        An author who has no text left is no longer a candidate. The copy is only for scoring.
        """
        model, texts = self.model, [self.model.texts[index] for index in indices]
        author = model.text_authors[indices[0]]
        chunk_counts = [count_chunks(len(text)) for text in texts]
        count = sum(chunk_counts)
        mean_rates = np.array(chunk_counts, np.float32) / count @ model.vectorize_texts(texts)[0]
        z_scores = model.scaler.transform(mean_rates)
        shrunk = self._shrink(z_scores)

        held_out = copy(model)
        profiles, discriminants = model.profiles.copy(), self._discriminants.copy()
        token_counts = model.token_counts.copy()
        token_counts[author] -= sum(map(len, texts))
        if remaining_count := model.chunk_counts[author] - count:
            profiles[author] += count / remaining_count * (profiles[author] - mean_rates)
            discriminants[author] += count / remaining_count * (discriminants[author] - shrunk)
        shift = count / (model.chunk_counts.sum() - count)
        mean = model.scaler.mean + shift * (model.scaler.mean - mean_rates)
        discriminants += shift * shrunk
        rows = np.flatnonzero(np.isin(model.block_texts, indices))
        duals, block = self._dual_blocks[rows], self._inverse[np.ix_(rows, rows)]
        scaled = duals * model.scaler.scale  # Cheaper than standardizing every profile.
        products = scaled @ profiles.T - (scaled @ mean)[:, None]
        discriminants += np.linalg.lstsq(block, products)[0].T @ duals

        # N-grams that only the excluded texts brought into the vocabulary are masked.
        columns = np.concatenate([model.vocabulary.encode_text(text) for text in texts])
        counts = np.bincount(columns[columns >= 0], minlength=len(mean))
        is_supported = self._total_counts - counts >= 2
        held_out.scaler = RateScaler(mean, model.scaler.scale * is_supported)
        kept = np.flatnonzero(token_counts)
        held_out.names = [model.names[index] for index in kept]
        if not remaining_count:
            profiles, discriminants = profiles[kept], discriminants[kept]
        held_out.profiles, held_out.token_counts = profiles, token_counts[kept]
        held_out.discriminants = discriminants if len(kept) > 1 else np.zeros_like(discriminants)
        return held_out
