"""Segments and windows."""

import numpy as np
from numpy.typing import ArrayLike


def gaps(features: ArrayLike) -> np.ndarray:
    """The largest difference in each feature between any two parts of a document.

    Args:
        features: A row for each part, and a column for each feature.

    Returns:
        Each column's maximum minus its minimum.
    """
    return np.ptp(features, axis=0)


def segments(length: int) -> list[slice]:
    "Three slices that follow each other, each with 33% of `length` items."
    size = max(round(0.33 * length), 1)
    return [slice(k * size, (k + 1) * size) for k in range(3)]


def windows(length: int) -> list[slice]:
    "Seven overlapping thirds of `length` tokens, or one window if there are too few."
    if length < 27:  # With so few, rounding the step could leave a window empty.
        return [slice(0, length)]
    step = round(length / 9)
    first_six = [slice(k * step, (k + 3) * step) for k in range(6)]
    return [*first_six, slice(6 * step, length)]
