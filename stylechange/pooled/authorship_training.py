"""Training the style evidence on contrasts: one excerpt, with its own author and with another.

The rate weights and the projection are fitted on the true passages. The logistic regression is
fitted on their out-of-fold scores for the passages that the span scorer ranks first, since a
passage that was selected for standing apart differs more than a random one.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.extmath import randomized_svd

from stylechange.pooled.authorship import (
    CHUNK_SIZE,
    PooledCounts,
    compute_rate_deviations,
    extract_evidence_features,
    mask_profiles,
    pool_counts,
)
from stylechange.pooled.profiles import COLUMNS_PER_KIND, NGRAM_KINDS, Profiles
from stylechange.pooled.splicing import Contrast
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays

VERSION = 1  # Part of the cache key of the style evidence. Raise it when its training changes.
# For each kind of n-gram: the maximum count, and the minimum fraction of paragraphs that have one.
# Words and phrases are only kept if they are too common to indicate a subject.
MASKED_NGRAM_LIMITS = {
    "character pairs": (700, 0.002),
    "shapes": (1500, 0.002),
    "masked tokens": (5000, 0.002),
    "words": (1500, 0.01),
    "phrases": (2000, 0.01),
}
RIDGE_PENALTY = 15  # Relative to the mean squared norm of a sample.
COMPONENT_COUNT, EMBEDDING_DIM, WITHIN_SHRINKAGE = 300, 64, 1
# A new genre shifts the scores, so the log ratio is shrunk. This gave the lowest held-out Cllr.
EVIDENCE_SHRINKAGE = 0.75
MIN_GROUP_SIZE, MAX_CALIBRATION_CONTRASTS = 10, 2500

# From a document's rows in the profiles to the rows of its top passage and of its reference.
type PassageSelector = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class IndexedContrast(NamedTuple):
    """A `Contrast` as rows in the profiles, with its `group` and its `fold`."""

    primary: np.ndarray
    same_author: np.ndarray
    other_author: np.ndarray
    start: int
    group: int
    fold: int


def index_contrasts(
    groups: Sequence[Sequence[Contrast]], fold_count: int
) -> tuple[list[str], list[IndexedContrast]]:
    """Validate `groups`; return their distinct paragraphs, and the contrasts as indices."""
    sizes = [len(group) for group in groups]
    if len(sizes) < 2 or min(sizes) < MIN_GROUP_SIZE:
        expected = f"two or more groups of at least {MIN_GROUP_SIZE} contrasts"
        raise InputError(
            f"insufficient training data: group sizes are {sizes}; expected {expected}"
        )
    rows: dict[str, int] = {}

    def index_paragraphs(paragraphs: Sequence[str]) -> np.ndarray:
        return np.array([rows.setdefault(text, len(rows)) for text in paragraphs])

    contrasts = []
    for index, group in enumerate(groups):
        for contrast in group:
            primary, same, other = map(index_paragraphs, contrast[:3])
            fold = index % fold_count
            contrasts.append(IndexedContrast(primary, same, other, contrast.start, index, fold))
    return list(rows), contrasts


def select_masked_ngrams(counts: Profiles) -> np.ndarray:
    """Return the sorted columns of the commonest n-grams, within `MASKED_NGRAM_LIMITS`."""
    frequencies = np.bincount(counts.ngrams.indices, minlength=counts.ngrams.shape[1]) / len(counts)
    by_kind, columns = frequencies.reshape(len(NGRAM_KINDS), -1), []
    for kind, (max_count, min_frequency) in MASKED_NGRAM_LIMITS.items():
        index = NGRAM_KINDS.index(kind)
        top = np.argsort(-by_kind[index], kind="stable")[:max_count]
        columns.append(index * COLUMNS_PER_KIND + top[by_kind[index, top] >= min_frequency])
    return np.sort(np.concatenate(columns)).astype(np.int32)


def _pool_chunks(masked: Profiles, samples: Sequence[Sequence]) -> Iterator[list[PooledCounts]]:
    """Yield the pooled counts of each side of `samples`, for `CHUNK_SIZE` samples at a time."""
    for chunk in batched(samples, CHUNK_SIZE, strict=False):
        yield [pool_counts(masked, side) for side in zip(*chunk)]


def fit_rate_weights(differences: np.ndarray) -> np.ndarray:
    """Fit a pairwise ridge regression: other-author minus same-author deviations should score 1."""
    scale = np.sqrt(differences.std(axis=0) + 0.03)
    X = differences / scale
    squared_norms = np.vecdot(X, X) + 1e-6
    X /= (squared_norms / squared_norms.mean())[:, None] ** 0.25  # Long passages count less.
    ridge = Ridge(RIDGE_PENALTY * squared_norms.mean(), fit_intercept=False, solver="lsqr")
    coefficients = ridge.fit(X, np.ones(len(X), np.float32)).coef_
    return coefficients / scale / ((X @ coefficients).mean() + 1e-6)


def fit_discriminants(
    primary: np.ndarray, same_author: np.ndarray, other_author: np.ndarray
) -> np.ndarray:
    """Fit linear discriminant analysis to contrasts, each of shape (contrast_count, input_size).

    The between-author scatter is the covariance of an excerpt with its own author's passage, less
    that with the other's. The within-author scatter is that between an author's two texts.
    """
    between: np.ndarray = primary.T @ (same_author - other_author)
    within: np.ndarray = (primary - same_author).T @ (primary - same_author) / 2
    within += WITHIN_SHRINKAGE * (within.diagonal().mean() + 1e-6) * np.eye(len(within))
    values, vectors = linalg.eigh((between + between.T) / 2, within)
    values, vectors = values[-EMBEDDING_DIM:].clip(0), vectors[:, -EMBEDDING_DIM:]
    return vectors * np.sqrt(len(primary) * values / (1 + values))


class _ScoreTrainer:
    """Holds the pooled features of the contrasts, so that each fold reuses them."""

    def __init__(self, masked: Profiles, contrasts: Sequence[IndexedContrast], seed: int) -> None:
        sides = [contrast[:3] for contrast in contrasts]
        subset = [primary for primary, _, _ in sides[:: len(sides) // 3000 + 1]]
        rates = pool_counts(masked, subset).stack_rates()
        self.mean, scale = rates.mean(axis=0), (rates.std(axis=0) + 0.02) ** -0.7
        component_count = min(COMPONENT_COUNT, *rates.shape)
        standardized = (rates - self.mean) * scale
        _, _, components = randomized_svd(
            standardized, component_count, n_iter=2, random_state=seed
        )
        self.basis = (components * scale).T
        differences, projected, word_counts = [], [], []
        for primary, same, other in _pool_chunks(masked, sides):
            deviations = [compute_rate_deviations(side, primary) for side in (same, other)]
            differences.append(deviations[1] - deviations[0])
            projected.append([side.stack_rates() @ self.basis for side in (primary, same, other)])
            word_counts.append(np.minimum(same.word_counts, other.word_counts))
        self.differences, self.projected = np.vstack(differences), np.hstack(projected)
        groups = np.array([contrast.group for contrast in contrasts])
        for group in np.unique(groups):  # The genre must not count as style.
            self.projected[:, groups == group] -= self.projected[:, groups == group].mean((0, 1))
        self.projected *= np.sqrt(np.vstack(word_counts).clip(max=500) / 500)

    def fit_scores(self, mask: np.ndarray) -> Arrays:
        """Fit the rate weights and the projection on the contrasts in `mask`."""
        projection = self.basis @ fit_discriminants(*self.projected[:, mask])
        return {
            "rate weights": fit_rate_weights(self.differences[mask]).astype(np.float32),
            "masked mean": self.mean,
            "masked map": projection.astype(np.float16),
        }


def fit_evidence_weights(
    counts: Profiles,
    contrasts: Sequence[IndexedContrast],
    select_passage: PassageSelector,
    weights: Arrays,
    seed: int,
) -> Arrays:
    """Fit the arrays that `compute_style_evidence` needs.

    Args:
        counts: The unscaled profiles of the distinct paragraphs.
        contrasts: The training samples, in two folds or more.
        select_passage: Runs the span scorer on a spliced document.
        weights: The span scorer's arrays.
        seed: The random seed.
    """
    arrays = {"masked n-grams": select_masked_ngrams(counts)}
    masked = mask_profiles(counts, weights | arrays)
    trainer = _ScoreTrainer(masked, contrasts, seed)
    folds = np.array([contrast.fold for contrast in contrasts])
    sample = np.random.default_rng(seed).permutation(len(contrasts))[:MAX_CALIBRATION_CONTRASTS]
    features = []
    for fold in np.unique(folds[sample]):
        held_out, scores = sample[folds[sample] == fold], trainer.fit_scores(folds != fold)
        passages = [
            select_passage(np.insert(primary, start, rows))
            for primary, same, other, start, _, _ in map(contrasts.__getitem__, held_out)
            for rows in (same, other)
        ]
        for passage, reference in _pool_chunks(masked, passages):
            features.append(extract_evidence_features(passage, reference, scores))
    X = np.vstack(features)
    # The classes are balanced, so the log odds are the log likelihood ratio.
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    regression.fit(X, np.arange(len(X)) % 2)
    arrays["evidence weights"] = EVIDENCE_SHRINKAGE * regression.coef_[0]
    return arrays | trainer.fit_scores(np.ones(len(contrasts), bool))
