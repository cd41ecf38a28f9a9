"""The loss functions of the bi-encoder and the cross-encoder.

With a single loss, a network would first learn the easiest features, such as a missing capital,
which the scorer already has. So each network has two outputs: a standalone one, and a residual that
is added to the scorer's out-of-fold logit and gains nothing from the scorer's features.
"""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
import torch
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.core.pairs import build_pairs
from stylechange.joint.cross_encoder import CrossEncoder, Window, tokenize_windows
from stylechange.joint.designs import CrossDesign
from stylechange.joint.encoder import BiEncoder, tokenize_paragraphs
from stylechange.joint.hardware import DEVICE
from stylechange.joint.metric import COSINE_THRESHOLD
from stylechange.joint.pairs import build_pair_targets, flatten_authors

STANDALONE_SCALE, RESIDUAL_SCALE = 5, 3  # Logit scales of u's and v's cosines.
SCORER_WEIGHT = 0.8
MAX_BATCH_TOKENS = 4096  # The activations of this many tokens take several GB.


def _sum_log_losses(outputs: Iterable[torch.Tensor], *columns: np.ndarray) -> torch.Tensor:
    """Sum the weighted binary cross-entropy of each output, and return shape (2,).

    Args:
        outputs: The standalone and the residual logits, each of shape (pair_count,).
        columns: The scorer's logits, the labels and the sample weights, of the same shape.
    """
    standalone, residual = outputs
    scorer, y, weights = (torch.tensor(c, dtype=torch.float32, device=DEVICE) for c in columns)
    losses = [
        functional.binary_cross_entropy_with_logits(predicted, y, weights, reduction="sum")
        for predicted in (standalone, SCORER_WEIGHT * scorer + residual)
    ]
    return torch.stack(losses)


def tokenize_documents(documents: Corpus) -> list[list[int]]:
    """Return the bi-encoder's input: the token ids of each paragraph of `documents`."""
    return tokenize_paragraphs(flatten_paragraphs(documents))


def compute_encoder_losses(
    encoder: BiEncoder, documents: Corpus, logits: Sequence[np.ndarray]
) -> torch.Tensor:
    """Compute the bi-encoder's two log losses, each summed over the pairs of `documents`.

    Args:
        encoder: The bi-encoder.
        documents: Labelled documents.
        logits: The scorer's out-of-fold logits for each document, shape (pair_count,).

    Returns:
        The standalone loss of u and the residual loss of v, shape (2,). The weights of a
        document's pairs sum to half its boundary count.
    """
    pairs = build_pairs(documents)
    same_author, pair_weights = build_pair_targets(pairs, flatten_authors(documents))

    def compute_cosines(vectors: torch.Tensor) -> torch.Tensor:
        directions = functional.normalize(vectors)
        return (directions[pairs.later] * directions[pairs.earlier]).sum(dim=1)

    u, v = encoder(tokenize_documents(documents)).chunk(2, dim=1)
    standalone = STANDALONE_SCALE * (compute_cosines(u) - COSINE_THRESHOLD)
    residual = RESIDUAL_SCALE * (compute_cosines(v) - COSINE_THRESHOLD)
    weights = pair_weights / pairs.lengths.mean()
    return _sum_log_losses((standalone, residual), np.concatenate(logits), same_author, weights)


def tokenize_boundaries(design: CrossDesign, documents: Corpus) -> list[Window]:
    """Return the cross-encoder's input: windows that score each boundary of `documents` once."""
    return tokenize_windows([document.paragraphs for document in documents], design)


def _compute_logits(cross_encoder: CrossEncoder, windows: list[Window]) -> torch.Tensor:
    """Compute logits, shape (boundary_count, 2), with gradient checkpointing on large inputs."""
    token_counts = [sum(map(len, window.paragraphs)) for window in windows]
    group_indices = np.cumsum(token_counts) // MAX_BATCH_TOKENS
    if not group_indices.any():
        return cross_encoder(windows)
    groups = (list(compress(windows, group_indices == i)) for i in np.unique(group_indices))
    return torch.cat([checkpoint(cross_encoder, group, use_reentrant=False) for group in groups])


def compute_cross_encoder_losses(
    cross_encoder: CrossEncoder, documents: Corpus, logits: Sequence[np.ndarray]
) -> torch.Tensor:
    """Compute the standalone and residual log losses, with a weight of 0.5 per boundary."""
    pairs = build_pairs(documents)
    scorer_logits = np.concatenate(logits)[pairs.later - pairs.earlier == 1]
    same_author = np.concatenate([document.truth.changes for document in documents]) == 0
    windows = tokenize_boundaries(cross_encoder.design, documents)
    outputs = _compute_logits(cross_encoder, windows).T
    return _sum_log_losses(outputs, scorer_logits, same_author, np.full(len(same_author), 0.5))
