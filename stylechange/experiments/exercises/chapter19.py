"""Checks for chapter 19, learning a metric."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.experiments.exercises.checking import register_check, require, require_number
from stylechange.joint.metric import EMBEDDING_DIM


@register_check("19.1", wrong_answers={"topic_cosine = 12": "dot product"})
def check_topic_cosine(topic_cosine: Any) -> None:
    """Check the cosine of the style vectors (4, 0) and (3, 1)."""
    require_number(
        "topic_cosine",
        topic_cosine,
        3 / np.sqrt(10),
        tolerance=0.006,
        hint="Compute rows 0 and 2 of `toy @ W` with the changed matrix, and then their cosine.",
        mistakes={
            12: "That is the dot product. Divide it by both norms.",
            0: "That is with `W_manual` unchanged.",
            0.5: "That is the cosine of the counts. Project them first.",
        },
    )


@register_check(
    "19.2",
    wrong_answers={
        "mix_axes = lambda z: z": "unchanged",
        "mix_axes = lambda z: 2 * z[:, ::-1]": "norms",
        "mix_axes = lambda z: np.sort(z, axis=1)": "same transformation",
    },
)
def check_orthogonal_map(mix_axes: Callable) -> None:
    """Check that the coordinates change, and that the norms and the cosines don't."""
    z = np.random.default_rng(0).normal(size=(5, EMBEDDING_DIM))
    mixed = mix_axes(z.copy())
    require(mixed is not None, "`mix_axes` returned None. Is a `return` missing?")
    mixed = np.asarray(mixed)
    require(mixed.shape == z.shape, f"The result has shape {mixed.shape}; expected {z.shape}.")
    require(not np.allclose(mixed, z), "The coordinates are unchanged.")
    require(
        np.allclose(np.linalg.norm(mixed, axis=1), np.linalg.norm(z, axis=1), atol=1e-4),
        "The vectors' norms changed, and the trees read those. Which matrices keep every norm?",
    )
    require(
        np.allclose(mixed @ mixed.T, z @ z.T, atol=1e-3),
        "The cosines changed. Apply the same transformation to every row.",
    )
