"""Checks for the project: the stacking ensemble, the recursion, and the paper's Table 2."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from stylechange.core.documents import Corpus
from stylechange.experiments.exercises.checking import register_check, require, require_result
from stylechange.experiments.strom2021.published import TABLE2
from stylechange.experiments.strom2021.scoring import decode_flat_probabilities
from stylechange.experiments.strom2021.stored import BaseProbabilities
from stylechange.strom2021.samples import TASKS, build_targets

MAX_PAPER_DIFFERENCE = 0.015  # In macro-F1.
MIN_AGREEMENT = 0.995  # The fraction of predictions that must equal the reference's.


def _build_toy_problem() -> tuple[list[BaseEstimator], np.ndarray, np.ndarray, np.ndarray]:
    """Return two classifiers, and `X`, `y` and `fold` for 30 samples in three interleaved folds."""
    rng = np.random.default_rng(0)
    y = rng.permutation(30) % 2
    X = rng.normal(size=(30, 2)) + y[:, None]
    return [KNeighborsClassifier(1), LogisticRegression()], X, y, np.arange(30) % 3


def _predict_stacked(Z_train: np.ndarray, y_train: np.ndarray, Z_new: np.ndarray) -> np.ndarray:
    return LogisticRegression().fit(Z_train, y_train).predict_proba(Z_new)[:, 1]


@register_check(
    "project.1",
    wrong_answers={
        "fit_fold_models = lambda classifiers, X, y, fold: "
        "([[clone(c).fit(X, y)] * 3 for c in classifiers], np.zeros((len(y), 2)))": "held out"
    },
)
def check_fold_models(fit_fold_models: Callable) -> None:
    """Check the fold models and the out-of-fold matrix against scikit-learn's."""
    classifiers, X, y, fold = _build_toy_problem()
    result = fit_fold_models([clone(classifier) for classifier in classifiers], X, y, fold)
    require(isinstance(result, Sequence) and len(result) == 2, "Return a pair: `models` and `Z`.")
    models, Z = result
    lengths = [len(fold_models) for fold_models in models]
    require(lengths == [3, 3], f"For 2 classifiers and 3 folds, `models` holds lists of {lengths}.")
    for j, k in np.ndindex(2, 3):
        expected = clone(classifiers[j]).fit(X[fold != k], y[fold != k]).predict_proba(X)
        require(
            np.allclose(models[j][k].predict_proba(X), expected),
            f"`models[{j}][{k}]` is not classifier {j} fitted with fold {k} held out. "
            "Each fold needs its own `clone`.",
        )
    split = PredefinedSplit(fold)
    columns = [cross_val_predict(c, X, y, cv=split, method="predict_proba") for c in classifiers]
    require(np.shape(Z) == (30, 2), f"`Z` has shape {np.shape(Z)}; expected (30, 2).")
    require(
        np.allclose(Z, np.transpose(columns)[1]),
        "`Z[i, j]` must be the probability of label 1 that `models[j][fold[i]]` gives sample i.",
    )


@register_check(
    "project.2",
    wrong_answers={
        "predict_base = lambda models, X: "
        "np.column_stack([m[0].predict_proba(X)[:, 1] for m in models])": "all of its fold models"
    },
)
def check_base_predictions(predict_base: Callable) -> None:
    """Check the mean over fold models, for new samples."""
    classifiers, X, y, fold = _build_toy_problem()
    models = [[clone(c).fit(X[fold != k], y[fold != k]) for k in range(3)] for c in classifiers]
    X_new = X[:4] + 0.1
    probabilities = [[model.predict_proba(X_new)[:, 1] for model in row] for row in models]
    require_result(
        "predict_base, for 2 classifiers and 4 samples,",
        predict_base(models, X_new),
        np.mean(probabilities, axis=1).T,
        hint="A classifier's column is the mean probability of label 1 over all of its fold "
        "models.",
    )


@register_check(
    "project.3",
    wrong_answers={
        "predict_stacked = lambda Z, y, Z_new: Z_new.mean(axis=1)": "logistic regression"
    },
)
def check_meta_learner(predict_stacked: Callable) -> None:
    """Check the meta-learner's probabilities."""
    _, X, y, _ = _build_toy_problem()
    Z = 1 / (1 + np.exp(-X))
    require_result(
        "predict_stacked, for 3 new samples,",
        predict_stacked(Z[3:], y[3:], Z[:3]),
        _predict_stacked(Z[3:], y[3:], Z[:3]),
        tolerance=0.001,
        hint="Fit a logistic regression with scikit-learn's defaults, "
        "and return its probabilities of label 1.",
    )


@register_check(
    "project.4",
    wrong_answers={
        "assign_authors = lambda multi, s, length, limit, f=assign_authors: f(multi, s, "
        "length, 4)": "max_authors",
        "assign_authors = lambda multi, s, length, limit, f=assign_authors: f(True, s, "
        "length, limit)": "single author",
    },
)
def check_recursion(assign_authors: Callable) -> None:
    """Check each rule of the recursion on a document that isolates it."""
    unmatched = [0.1, 0.2, 0.1, 0.1, 0.4, 0.2]
    for multi_author, same_author, max_authors, expected, hint in [
        (True, [0.8, 0.2, 0.3], 4, [1, 1, 2], "A paragraph with no match opens a new author."),
        (False, [0.1, 0.2, 0.3], 4, [1, 1, 1], "Task 1 predicts a single author here."),
        (True, [0.2, 0.6, 0.9], 4, [1, 2, 2], "Take the best match, not the first above 0.5."),
        (
            True,
            [0.9, 0.1, 0.1, 0.2, 0.1, 0.7],
            4,
            [1, 1, 2, 2],
            "Join the author of the best match, not its index.",
        ),
        (
            True,
            [0.1, 0.9, 0.1, 0.1, 0.2, 0.1],
            4,
            [1, 2, 1, 3],
            "A new author is one more than the highest so far.",
        ),
        (True, [0.5], 4, [1, 2], "A match must be above 0.5."),
        (True, unmatched, 4, [1, 2, 3, 4], "There is room for `max_authors` authors."),
        (True, unmatched, 3, [1, 2, 3, 2], "With `max_authors` reached, join the best match."),
    ]:
        length = len(expected)
        require_result(
            f"assign_authors({multi_author}, np.array({same_author}), {length}, {max_authors})",
            assign_authors(multi_author, np.array(same_author), length, max_authors),
            expected,
            hint=hint,
        )


@register_check(
    "project.5",
    wrong_answers={
        "predictions = predictions | {'task3': predict_task3(max_authors=4)}": "released code",
        "predictions = predictions | "
        "{'task2': base.validation['task2'].mean(axis=1) > 0.5}": "task2",
    },
)
def check_table2(
    predictions: Any, *, base: BaseProbabilities, train: Corpus, validation: Corpus
) -> None:
    """Check that `predictions` score what the paper reports, and come from its method."""
    has_all_tasks = isinstance(predictions, Mapping) and predictions.keys() == TABLE2.keys()
    require(has_all_tasks, f"`predictions` must be a dictionary with the keys {list(TABLE2)}.")
    probabilities = {
        task: _predict_stacked(
            base.out_of_fold[task], build_targets(train, task)[0], base.validation[task]
        )
        for task in TASKS
    }
    reference = {task: values > 0.5 for task, values in probabilities.items()}
    decoded = decode_flat_probabilities(probabilities, validation, max_authors=3)
    reference["task3"] = np.concatenate([labels.authors for labels in decoded])
    truth = {task: build_targets(validation, task)[0] for task in TASKS}
    truth["task3"] = np.concatenate([document.truth.authors for document in validation])
    for task, y_true in truth.items():
        name, y_pred = f"`predictions[{task!r}]`", np.asarray(predictions[task])
        require(
            y_pred.shape == y_true.shape,
            f"{name} has shape {y_pred.shape}; expected {y_true.shape}.",
        )
        require(np.isin(y_pred, y_true).all(), f"{name} must hold labels from {np.unique(y_true)}.")
        score, published = (
            f1_score(y_true, y_pred, average="macro"),
            TABLE2[task]["ensemble"].macro_f1,
        )
        hint = " How many authors did the released code allow?" if task == "task3" else ""
        require(
            abs(score - published) <= MAX_PAPER_DIFFERENCE,
            f"{name} scores {score:.4f}; the paper has {published}.{hint}",
        )
        agreement = np.mean(y_pred == reference[task])
        require(
            agreement >= MIN_AGREEMENT,
            f"{name} scores {score:.4f}, but only {agreement:.1%} of its labels are those "
            "that the paper's method gives.",
        )
