"""Validation of the arguments of `Strom2021`, before feature extraction and fitting start.

Students supply views and classifiers. Without these checks, a mistake in either would surface
minutes later as a scikit-learn error about an internal matrix.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, check_length
from stylechange.strom2021.samples import TASKS, VIEWS, View, build_targets
from stylechange.strom2021.stacking import check_labels
from stylechange.utils.errors import InputError


def check_training_inputs(
    corpus: Corpus, views: Mapping[str, View], classifiers: Callable[..., Any], folds: int
) -> None:
    """Raise `InputError` unless `Strom2021` can be fitted with these arguments."""
    if not corpus:
        raise InputError("corpus has no documents; fitting requires labelled documents")
    for document in corpus:
        if not document.truth.authors:
            reason = "strom2021 needs authors; joint learns from changes alone"
            raise InputError(reason, f"problem-{document.id}")
        check_length(document, "strom2021")
    for task in TASKS:
        check_labels(*build_targets(corpus, task), folds)
    is_mapping = isinstance(views, Mapping) and len(views) > 0
    if not is_mapping or not all(hasattr(view, "vectors") for view in views.values()):
        example = '{"mine": View(my_function)}'
        raise InputError(f"views must map names to views, as in {example}; got {views!r}")
    _check_classifiers(classifiers, views)


def _check_classifiers(factory: Callable[..., Any], views: Mapping[str, View]) -> None:
    example = 'lambda task, view, seed: {"Mine": LogisticRegression()}'
    if not callable(factory):
        raise InputError(f"classifiers must be a function, as in {example}; got {factory!r}")
    for task, view in product(TASKS, views):
        result = factory(task, view, 0)
        if not isinstance(result, Mapping):
            raise InputError(f"classifiers must return a dict, as in {example}; got {result!r}")
        for name, classifier in result.items():
            if isinstance(classifier, type):
                raise InputError(f"classifier {name!r} is a class: write {classifier.__name__}()")
            if not hasattr(classifier, "predict_proba"):
                raise InputError(
                    f"classifier {name!r} has no predict_proba, and stacking needs probabilities: "
                    "wrap it in scikit-learn's CalibratedClassifierCV"
                )


def compute_view_vectors(name: str, view: View, paragraphs: Sequence[str]) -> np.ndarray:
    """Call `view.vectors`, which may be user-defined, and validate its output.

    Args:
        name: The view's name, for error messages.
        view: Its `vectors` may return an array, a list of lists, or one scalar per paragraph.
        paragraphs: The texts to vectorize.

    Returns:
        Finite float32 values, shape (paragraph_count, feature_count).
    """
    contract = (
        f"view {name!r}: its function is given a list of paragraphs, and must return for each one "
        "a number, or a row of numbers of the same length"
    )
    try:
        vectors = np.asarray(view.vectors(paragraphs), np.float32)
    except (AttributeError, TypeError, ValueError) as error:
        if isinstance(error, InputError) or view in VIEWS.values():
            raise  # Already explained, or a bug in a built-in view.
        raise InputError(f"{contract} ({error})") from error
    if vectors.ndim not in (1, 2) or len(vectors) != len(paragraphs) or not vectors.size:
        raise InputError(f"{contract}; got shape {vectors.shape} for {len(paragraphs)} paragraphs")
    vectors = vectors.reshape(len(paragraphs), -1)
    is_finite = np.isfinite(vectors).all(axis=1)
    if not is_finite.all():
        raise InputError(
            f"view {name!r} gave NaN or infinity for {paragraphs[int(is_finite.argmin())][:40]!r}: "
            "if it divides by a count, divide by max(count, 1)"
        )
    return vectors
