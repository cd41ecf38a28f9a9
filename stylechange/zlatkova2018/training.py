"""Training the two networks and applying them, from arrays to arrays.

This module imports torch, so `readers` calls it in a worker process. The CNN trains for hours
without a GPU. It therefore writes checkpoints, and each epoch has its own seed, so that resumed
training gives the same weights as uninterrupted training.
"""

import time
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import nn

from stylechange.utils.files import write_atomically
from stylechange.utils.serialization import Arrays
from stylechange.zlatkova2018 import networks

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CNN_BATCH_SIZE, BASELINE_BATCH_SIZE, EVAL_BATCH_SIZE = 256, 32, 64
BASELINE_EPOCHS = 15
MAX_EPOCHS_WITHOUT_IMPROVEMENT = 5  # Early stopping of the CNN, on the held-out loss.
CHECKPOINT_SECONDS = 120


def _to_tensor(X: Any) -> torch.Tensor:
    return torch.tensor(X.toarray() if sparse.issparse(X) else X, device=DEVICE)


def _initialize_training(network: nn.Module) -> torch.optim.Adam:
    """Initialize `network` on `DEVICE`, and return its Adam optimizer, both as Keras does."""
    networks.initialize_weights(network).to(DEVICE)
    return torch.optim.Adam(network.parameters(), eps=1e-7, fused=True)


def _to_arrays(state_dict: dict[str, torch.Tensor]) -> Arrays:
    return {name: value.cpu().numpy() for name, value in state_dict.items()}


def _compute_loss(logits: torch.Tensor, y: np.ndarray) -> torch.Tensor:
    return nn.functional.binary_cross_entropy_with_logits(logits, _to_tensor(y).float())


def train_epoch(
    network: nn.Module, optimizer: Any, X: Any, y: np.ndarray, batch_size: int, seed: int
) -> None:
    """Train `network` for one epoch of shuffled mini-batches."""
    torch.manual_seed(seed)
    network.train()
    for indices in torch.randperm(len(y)).split(batch_size):
        batch = indices.numpy()
        optimizer.zero_grad()
        _compute_loss(network(_to_tensor(X[batch])), y[batch]).backward()
        optimizer.step()


def _predict_logits(network: nn.Module, X: Any) -> torch.Tensor:
    network.eval()
    batches = (X[k : k + EVAL_BATCH_SIZE] for k in range(0, X.shape[0], EVAL_BATCH_SIZE))
    with torch.no_grad():
        return torch.cat([network(_to_tensor(batch)) for batch in batches])


def _predict_proba(network: nn.Module, weights: Arrays, X: Any) -> np.ndarray:
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return _predict_logits(network.to(DEVICE), X).sigmoid().cpu().numpy()


def _count_stale_epochs(losses: Sequence[float]) -> int:
    return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def fit_cnn(
    X: np.ndarray, y: np.ndarray, held_out: np.ndarray, epochs: int, seed: int, checkpoint: Path
) -> Arrays:
    """Train one CNN with Adam and early stopping.

    Args:
        X: Token ids, shape (document_count, length).
        y: Labels, shape (document_count,).
        held_out: Mask of the documents used only for early stopping, shape (document_count,).
        epochs: The maximum number of epochs.
        seed: The seed of initialization, shuffling and dropout.
        checkpoint: The file that training is saved to, and resumes from if it exists.

    Returns:
        The weights after the epoch with the lowest held-out loss.
    """
    torch.manual_seed(seed)
    network = networks.ConvNet(X.max() + 1)
    optimizer = _initialize_training(network)
    state: dict[str, Any] = {"losses": []}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimiser"])

    losses, saved_at = state["losses"], time.monotonic()
    while len(losses) < epochs and _count_stale_epochs(losses) < MAX_EPOCHS_WITHOUT_IMPROVEMENT:
        epoch_seed = 1000 * seed + len(losses)
        train_epoch(network, optimizer, X[~held_out], y[~held_out], CNN_BATCH_SIZE, epoch_seed)
        losses.append(_compute_loss(_predict_logits(network, X[held_out]), y[held_out]).item())
        if _count_stale_epochs(losses) == 0:
            state["best"] = deepcopy(network.state_dict())
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            state |= {"network": network.state_dict(), "optimiser": optimizer.state_dict()}
            with write_atomically(checkpoint) as file:
                torch.save(state, file)
            saved_at = time.monotonic()
    return _to_arrays(state["best"])


def predict_cnn(members: Sequence[Arrays], X: np.ndarray) -> np.ndarray:
    """Average the CNNs' probabilities for the token ids `X`, shape (document_count,).

    A word that never occurs in training keeps its random initial embedding. So a vocabulary that is
    fitted on test texts too needs no retraining: its new words get random embeddings here.
    """
    probabilities, bound = [], networks.EMBEDDING_RANGE
    for seed, weights in enumerate(members):
        embeddings = weights["embedding.weight"]
        shape = max(X.max() + 1 - len(embeddings), 0), embeddings.shape[1]
        unseen = np.random.default_rng(seed).uniform(-bound, bound, shape)
        vectors = np.vstack([embeddings, unseen], dtype=np.float32)
        network = networks.ConvNet(len(vectors))
        probabilities.append(_predict_proba(network, weights | {"embedding.weight": vectors}, X))
    return np.mean(probabilities, axis=0)


def fit_baseline(X: sparse.csr_matrix, y: np.ndarray) -> Arrays:
    """Train the baseline on TF-IDF weights `X`, shape (document_count, vocabulary_size)."""
    torch.manual_seed(0)
    network = networks.build_baseline_mlp(X.shape[1])
    optimizer = _initialize_training(network)
    for epoch in range(BASELINE_EPOCHS):
        train_epoch(network, optimizer, X, y, BASELINE_BATCH_SIZE, seed=epoch)
    return _to_arrays(network.state_dict())


def predict_baseline(weights: Arrays, X: sparse.csr_matrix) -> np.ndarray:
    """Predict the baseline's probabilities for TF-IDF weights `X`, shape (document_count,)."""
    return _predict_proba(networks.build_baseline_mlp(X.shape[1]), weights, X)
