"""The boundary scorer: LightGBM maps the text around a boundary to the logit of a change.

Two linear models feed the trees, and are cross-fitted: the metric of the pair scorer, and an *edge*
model, which scores a unit as the last and as the first of a segment. Saved models depend on the
order of the columns.
"""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
lazy from sklearn.linear_model import SGDClassifier

from stylechange.core.documents import Corpus
from stylechange.core.pairs import build_pairs_from_lengths
from stylechange.joint.bands import Boundaries, build_cut_columns
from stylechange.joint.features import (
    ParagraphFeatures,
    compare_spaces,
    extract_features,
    fit_feature_statistics,
    standardize_rates,
)
from stylechange.joint.metric import project_style_vectors
from stylechange.joint.pairs import Columns, flatten_authors, stack_columns
from stylechange.joint.scorer import cross_fit, cross_fit_metric
from stylechange.utils.cache import Vectorizer
from stylechange.utils.serialization import Arrays

MAX_POSITION = 64  # Offsets and lengths are clipped, so that all longer documents look alike.
MAX_METRIC_UNITS = 24  # The metric trains on all pairs of a document, so longer ones are split.
METRIC_STEP = 2**-7  # The metric is rounded to multiples of this, which halves its compressed size.
EDGE_L2_PENALTY, EDGE_LEARNING_RATE, EDGE_EPOCHS = 2, 0.06, 4


def _cross_fit_strided_metric(
    x: sparse.csr_array, lengths: np.ndarray, authors: np.ndarray, fold: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Call `cross_fit_metric`, with each long document split into interleaved subsequences."""
    strides = -(-lengths // MAX_METRIC_UNITS)
    subsequences = [
        np.arange(stop - length + offset, stop, stride)
        for stop, length, stride in zip(lengths.cumsum(), lengths, strides)
        for offset in range(stride)
    ]
    order = np.concatenate(subsequences)
    pairs = build_pairs_from_lengths(list(map(len, subsequences)), max_distance=1)
    W, vectors = cross_fit_metric(x[order], pairs, authors[order], np.repeat(fold, strides), seed)
    return (W / METRIC_STEP).round() * METRIC_STEP, vectors[order.argsort()]


def _cross_fit_edges(
    x: sparse.csr_array, earlier: np.ndarray, y: np.ndarray, unit_fold: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a logistic regression on the two units of each boundary, by averaged SGD.

    Returns:
        Its weights, shape (input_dim, 2), and each unit's out-of-fold scores as the earlier and as
        the later unit, shape (unit_count, 2).
    """

    def fit(held_out: int) -> np.ndarray:
        mask = unit_fold[earlier] != held_out
        classifier = SGDClassifier(
            "log_loss",
            alpha=EDGE_L2_PENALTY / mask.sum(),
            fit_intercept=False,
            learning_rate="constant",
            eta0=EDGE_LEARNING_RATE,
            max_iter=EDGE_EPOCHS,
            tol=None,
            average=True,
            random_state=seed,
        )
        classifier.fit(sparse.hstack([x[earlier[mask]], x[earlier[mask] + 1]], "csr"), y[mask])
        return classifier.coef_.reshape(2, -1).T.astype(np.float16)

    return cross_fit("edges", fit, lambda weights, mask: x[mask] @ weights, unit_fold)


def _build_edge_columns(scores: np.ndarray, boundaries: Boundaries) -> Columns:
    """Build columns from the units' edge `scores`, shape (unit_count, 2)."""
    earlier, later = scores[boundaries.earlier], scores[boundaries.earlier + 1]
    logits = earlier[:, 0] + later[:, 1]
    return {
        "earlier scores": earlier,
        "later scores": later,
        "logit": logits,
        "previous logit": boundaries.shift_values(logits, -1),
        "next logit": boundaries.shift_values(logits, 1),
        "logit above the mean": logits - boundaries.compute_window_means(logits, 10),
    }


def _build_unit_columns(features: ParagraphFeatures, boundaries: Boundaries) -> Columns:
    """Build columns from each boundary's position, and the rates and sizes of its units."""
    earlier, later = boundaries.earlier, boundaries.earlier + 1
    return {
        "from the start": boundaries.from_start.clip(max=MAX_POSITION),
        "from the end": boundaries.from_end.clip(max=MAX_POSITION),
        "units": (boundaries.from_start + boundaries.from_end).clip(max=MAX_POSITION),
        "previous size": boundaries.shift_values(features.sizes[earlier], -1),
        "next size": boundaries.shift_values(features.sizes[later], 1),
        "earlier rates": features.rates[earlier],
        "later rates": features.rates[later],
        "rate differences": abs(features.rates[earlier] - features.rates[later]),
    }


def _build_static_groups(
    features: ParagraphFeatures, statistics: Arrays, boundaries: Boundaries
) -> tuple[list[Columns], sparse.csr_array]:
    """Build the groups of columns that need no linear model, and the input of those models."""
    compare = partial(build_cut_columns, boundaries=boundaries)
    cuts, x = compare_spaces(features, statistics, compare)
    rate_cuts = compare(normalize(standardize_rates(features.rates, statistics)))
    return [*cuts.values(), rate_cuts, _build_unit_columns(features, boundaries)], x


def _stack_features(
    groups: list[Columns], vectors: np.ndarray, edge_scores: np.ndarray, boundaries: Boundaries
) -> np.ndarray:
    """Stack the trees' input: the static `groups`, then the columns of the two linear models."""
    norms = np.linalg.norm(vectors, axis=1)
    learnt_groups = [
        build_cut_columns(normalize(vectors), boundaries),
        {"earlier norm": norms[boundaries.earlier], "later norm": norms[boundaries.earlier + 1]},
        _build_edge_columns(edge_scores, boundaries),
    ]
    return np.hstack(list(map(stack_columns, groups + learnt_groups)))


def fit_boundary_features(
    corpus: Corpus, extractor: Vectorizer, fold: np.ndarray, seed: int
) -> tuple[Arrays, np.ndarray]:
    """Fit the feature statistics and the two linear models.

    Args:
        corpus: Labelled documents.
        extractor: Maps units to an array of shape (unit_count, feature_count).
        fold: Cross-fitting fold indices, shape (document_count,).
        seed: The random seed.

    Returns:
        Their weights, and the out-of-fold features, shape (boundary_count, feature_count).
    """
    features = extract_features(corpus, extractor, max_distance=1)
    lengths, statistics = features.pairs.lengths, fit_feature_statistics(features)
    boundaries = Boundaries(lengths)
    groups, x = _build_static_groups(features, statistics, boundaries)
    del features  # Frees a gigabyte on a full corpus.
    W, vectors = _cross_fit_strided_metric(x, lengths, flatten_authors(corpus), fold, seed)
    y = np.concatenate([document.truth.changes for document in corpus])
    edges, edge_scores = _cross_fit_edges(x, boundaries.earlier, y, np.repeat(fold, lengths), seed)
    X = _stack_features(groups, vectors, edge_scores, boundaries)
    return statistics | {"metric": W, "edges": edges}, X


def compute_boundary_features(
    weights: Arrays, documents: Corpus, extractor: Vectorizer
) -> np.ndarray:
    """Compute the trees' input for `documents`, shape (boundary_count, feature_count)."""
    features = extract_features(documents, extractor, max_distance=1)
    boundaries = Boundaries(features.pairs.lengths)
    groups, x = _build_static_groups(features, weights, boundaries)
    vectors = project_style_vectors(x, weights["metric"])
    return _stack_features(groups, vectors, x @ weights["edges"], boundaries)
