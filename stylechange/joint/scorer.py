"""The pair scorer: LightGBM maps the features of a pair to a same-author logit.

The metric feeds the trees, and the trees feed the decoder. Each stage is optimistically biased on
its training documents, so it is cross-fitted: the next stage trains on its out-of-fold outputs.
The model that is kept is fitted on all documents.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from stylechange.core.documents import Corpus
from stylechange.core.pairs import Pairs, split_pairs_by_document
from stylechange.joint import metric
from stylechange.joint.features import compare_pairs, extract_features, fit_feature_statistics
from stylechange.joint.pairs import Columns, build_pair_targets, flatten_authors, stack_columns
from stylechange.joint.trees import load_or_fit_trees, predict_logits
from stylechange.utils.cache import Vectorizer
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.jobs import run_jobs
from stylechange.utils.serialization import Arrays

NO_FOLD = -1  # Holding out this fold index holds out no document.
METRIC_VERSION = 1  # Part of the cache key: increment it when `fit_metric` changes.


def cross_fit(
    description: str, fit: Callable[[int], np.ndarray], predict: Callable, row_fold: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a model on all rows, and compute out-of-fold predictions.

    Args:
        description: Label of the progress bar.
        fit: Maps the index of the held-out fold, or `NO_FOLD`, to a model.
        predict: Maps a model and a boolean row mask to the predictions for those rows.
        row_fold: Fold index of each row, shape (row_count,).
    """
    jobs = [partial(fit, held_out) for held_out in range(NO_FOLD, row_fold.max() + 1)]
    full_model, *fold_models = run_jobs(jobs, description, threads=True)
    by_fold = [predict(model, row_fold == index) for index, model in enumerate(fold_models)]
    return full_model, np.concatenate(by_fold)[row_fold.argsort(kind="stable").argsort()]


def cross_fit_metric(
    x: sparse.csr_array, pairs: Pairs, authors: np.ndarray, fold: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit the metric, and compute out-of-fold style vectors for its training paragraphs.

    Args:
        x: The metric's input, shape (paragraph_count, input_dim).
        pairs: The pairs of those paragraphs.
        authors: Author labels, shape (paragraph_count,).
        fold: Fold indices, shape (document_count,).
        seed: The seed of every fit.

    Returns:
        The projection matrix, and the style vectors, shape (paragraph_count, EMBEDDING_DIM).
    """
    paragraph_fold = np.repeat(fold, pairs.lengths)
    parameters = [METRIC_VERSION, metric.EMBEDDING_DIM, metric.EPOCHS, metric.LEARNING_RATE]

    def fit(held_out: int) -> np.ndarray:
        mask = paragraph_fold != held_out
        arguments = x[mask], pairs.lengths[fold != held_out], authors[mask], seed
        path = get_fit_path("metric", [*parameters, arguments])
        return load_or_fit(path, lambda: {"W": metric.fit_metric(*arguments)})["W"]

    return cross_fit("metric", fit, lambda W, mask: x[mask] @ W, paragraph_fold)


def fit_pair_trees(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, seed: int = 0, round_factor: int = 2
) -> np.ndarray:
    """Fit gradient-boosted trees that classify pairs as same-author or different-author.

    Each tree samples few of the columns, since they are highly correlated. The number of trees and
    the minimum leaf size grow with the training set.

    Args:
        X: Pair features, shape (pair_count, feature_count).
        y: Same-author labels, shape (pair_count,).
        weights: Sample weights, shape (pair_count,), or None for equal weights.
        seed: The seed of column sampling.
        round_factor: Multiplies the boosting rounds and divides the learning rate. 2 is slightly
            more accurate than 1, which suffices for the out-of-fold fits.
    """
    rounds = int(np.clip(len(y) // 300, 60, 700))
    leaf_size = int(np.clip(len(y) // 100, 2, 200))
    return load_or_fit_trees(
        X,
        y,
        weights,
        seed=seed,
        num_iterations=rounds * round_factor,
        learning_rate=0.06 / round_factor,
        num_leaves=31,
        feature_fraction=0.15,
        min_data_in_leaf=leaf_size,
        lambda_l2=leaf_size / 2,
    )


def cross_fit_pair_trees(
    X: np.ndarray, pairs: Pairs, authors: np.ndarray, fold: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit the pair trees, and compute out-of-fold logits, shape (pair_count,)."""
    y, weights = build_pair_targets(pairs, authors)
    pair_fold = fold[pairs.document]

    def fit(held_out: int) -> np.ndarray:
        mask = pair_fold != held_out
        round_factor = 2 if held_out == NO_FOLD else 1
        return fit_pair_trees(X[mask], y[mask], weights[mask], seed, round_factor)

    return cross_fit("trees", fit, lambda trees, mask: predict_logits(trees, X[mask]), pair_fold)


def _stack_features(groups: dict[str, Columns], vectors: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Stack the trees' input: the columns of all `groups`, then those of the style `vectors`."""
    columns = {name: column for group in groups.values() for name, column in group.items()}
    return stack_columns(columns | metric.compare_vectors(vectors, pairs))


def fit_scorer(
    corpus: Corpus, extractor: Vectorizer, fold_count: int, seed: int
) -> tuple[Arrays, list[np.ndarray]]:
    """Fit the feature statistics, the metric and the trees.

    Args:
        corpus: Labelled documents.
        extractor: Maps paragraphs to an array of shape (paragraph_count, feature_count).
        fold_count: Number of cross-fitting folds, split by document.
        seed: The random seed.

    Returns:
        The scorer's weights, and each document's out-of-fold logits, shape (pair_count,).
    """
    features, authors = extract_features(corpus, extractor), flatten_authors(corpus)
    pairs, statistics = features.pairs, fit_feature_statistics(features)
    fold = np.random.default_rng(seed).permutation(len(corpus)) % fold_count
    groups, x = compare_pairs(features, statistics)
    W, vectors = cross_fit_metric(x, pairs, authors, fold, seed)
    X = _stack_features(groups, vectors, pairs)
    del features, groups, x  # Frees gigabytes on a full corpus, before LightGBM runs.
    trees, logits = cross_fit_pair_trees(X, pairs, authors, fold, seed)
    return statistics | {"metric": W, "pair trees": trees}, split_pairs_by_document(logits, pairs)


def predict_pair_logits(
    weights: Arrays, documents: Corpus, extractor: Vectorizer
) -> list[np.ndarray]:
    """Predict the same-author logits of each of `documents`, shape (pair_count,)."""
    features = extract_features(documents, extractor)
    groups, x = compare_pairs(features, weights)
    X = _stack_features(groups, metric.project_style_vectors(x, weights["metric"]), features.pairs)
    return split_pairs_by_document(predict_logits(weights["pair trees"], X), features.pairs)
