"""Blending: a logistic regression over the scorer's logit and the transformers' outputs."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from stylechange.core.documents import Corpus
from stylechange.core.pairs import Pairs, build_pairs
from stylechange.joint.metric import build_cosine_columns
from stylechange.joint.pairs import Columns, build_pair_targets, flatten_authors, stack_columns


def build_scorer_columns(logits: Sequence[np.ndarray]) -> Columns:
    """Build the intercept column and the column of the scorer's per-document `logits`."""
    all_logits = np.concatenate(logits)
    return {"constant": np.ones(len(all_logits)), "scorer's logit": all_logits}


def build_encoder_columns(vectors: np.ndarray, pairs: Pairs) -> Columns:
    """Build cosine columns from the bi-encoder's `vectors`, shape (paragraph_count, 128)."""
    u, v = np.hsplit(vectors, 2)
    return build_cosine_columns({"u's cosine": u, "v's cosine": v}, pairs)


def build_cross_encoder_columns(
    boundary_logits: np.ndarray, logits: Sequence[np.ndarray], pairs: Pairs
) -> Columns:
    """Build columns from the cross-encoder's `boundary_logits`, shape (boundary_count, 2).

    Only adjacent pairs have these logits, so they also get their own intercept and their own
    coefficient for the scorer's `logits`. The decoder propagates their evidence to other pairs.
    """
    is_adjacent = pairs.later - pairs.earlier == 1
    cross_logits = np.zeros((len(pairs), 2))
    cross_logits[is_adjacent] = boundary_logits
    return {
        "neighbours": is_adjacent,
        "scorer's logit of neighbours": is_adjacent * np.concatenate(logits),
        "cross-encoder's logits": cross_logits,
    }


def fit_blend(columns: Columns, corpus: Corpus) -> np.ndarray:
    """Fit one coefficient per column of `columns`, whose rows are the pairs of `corpus`."""
    y, weights = build_pair_targets(build_pairs(corpus), flatten_authors(corpus))
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    return regression.fit(stack_columns(columns, np.float64), y, weights).coef_[0]
