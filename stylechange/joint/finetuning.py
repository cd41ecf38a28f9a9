"""The AdamW training loop of the bi-encoder and the cross-encoder, with checkpoints.

A checkpoint holds the adapter, the optimizer state and the loss history. The seed determines the
batches, so a resumed run gives the same result as an uninterrupted one.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn, optim

from stylechange.core.documents import Corpus
from stylechange.joint import objectives
from stylechange.joint.cross_encoder import CrossEncoder
from stylechange.joint.designs import CrossDesign
from stylechange.joint.encoder import BiEncoder, extract_adapter, load_adapter
from stylechange.joint.metric import generate_batches
from stylechange.utils.jobs import create_progress_bar
from stylechange.utils.serialization import Arrays, read_arrays, write_arrays

WARM_UP_FRACTION = 0.05  # Of the steps. The learning rate also decays linearly to 0.
MAX_GRADIENT_NORM = 1.0
STATISTICS_SAMPLE_SIZE = 128  # Approximate size of the sample that initializes `Standardize`.
CHECKPOINT_STEPS = 25


class TrainingConfig(NamedTuple):
    """The constructor, tokenizer, loss function and hyperparameters of one kind of network."""

    build_network: Callable[[Any], nn.Module]
    tokenize_corpus: Callable[[Corpus], list]
    compute_losses: Callable[[Any, Corpus, Sequence[np.ndarray]], torch.Tensor]
    batch_size: int
    peak_lr: float


def _get_config(design: CrossDesign | int) -> TrainingConfig:
    if isinstance(design, CrossDesign):
        tokenize = partial(objectives.tokenize_boundaries, design)
        loss = objectives.compute_cross_encoder_losses
        return TrainingConfig(CrossEncoder, tokenize, loss, batch_size=6, peak_lr=5e-4)
    # A deeper bi-encoder is less stable, so it needs larger batches and a lower learning rate.
    batch_size, peak_lr = (12, 1e-3) if design <= 3 else (24, 5e-4)
    encoder_loss = objectives.compute_encoder_losses
    return TrainingConfig(
        BiEncoder, objectives.tokenize_documents, encoder_loss, batch_size, peak_lr
    )


def _build_checkpoint(network: nn.Module, optimizer: optim.AdamW, history: np.ndarray) -> Arrays:
    optimizer_state = {
        f"optimiser/{index}/{name}": value.cpu().numpy()
        for index, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
    }
    return extract_adapter(network) | optimizer_state | {"losses": history}


def _build_optimizer(trainable: list[torch.Tensor], saved: Arrays) -> optim.AdamW:
    """Build an AdamW optimizer, and restore any state that `_build_checkpoint` put in `saved`."""
    optimizer = optim.AdamW(trainable, betas=(0.9, 0.98), weight_decay=0.05)
    state = optimizer.state_dict()
    for key, value in saved.items():
        if key.startswith("optimiser/"):
            _, index, name = key.split("/")
            state["state"].setdefault(int(index), {})[name] = torch.tensor(value)
    optimizer.load_state_dict(state)
    return optimizer


def finetune_adapter(
    corpus: Corpus,
    logits: Sequence[np.ndarray],
    design: CrossDesign | int,
    epochs: int,
    seed: int,
    checkpoint_path: Path,
) -> tuple[Arrays, np.ndarray]:
    """Fine-tune a LoRA adapter and its head with AdamW.

    Args:
        corpus: Labelled documents.
        logits: The scorer's out-of-fold logits for each document, shape (pair_count,).
        design: The design of a cross-encoder, or the layer count of a bi-encoder.
        epochs: Number of passes over `corpus`.
        seed: Seed of the initial weights and of the batch order.
        checkpoint_path: Written during training, and resumed from if it exists.

    Returns:
        The adapter, and the two mean losses at each step, shape (step_count, 2).
    """
    config = _get_config(design)
    saved = read_arrays(checkpoint_path) if checkpoint_path.exists() else {}
    torch.manual_seed(seed)
    network = config.build_network(design)
    if saved:
        load_adapter(network, saved)
    else:
        inputs = config.tokenize_corpus(corpus)
        with torch.no_grad():  # The first forward pass sets the standardization statistics.
            network(inputs[:: len(inputs) // STATISTICS_SAMPLE_SIZE + 1])
    trainable = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = _build_optimizer(trainable, saved)
    history = list(saved.get("losses", []))

    lengths = np.array([len(document.paragraphs) for document in corpus])
    batches_per_epoch = len(corpus) // config.batch_size + 1
    batches = list(generate_batches(lengths, batches_per_epoch, epochs, seed))
    step_count = len(batches)

    remaining = range(len(history), step_count)
    for step in create_progress_bar("fine-tuning", len(remaining), "steps", remaining):
        batch = batches[step]
        documents, scorer_logits = [corpus[d] for d in batch], [logits[d] for d in batch]
        loss = config.compute_losses(network, documents, scorer_logits)
        optimizer.zero_grad()
        loss.sum().backward()
        torch.nn.utils.clip_grad_norm_(trainable, MAX_GRADIENT_NORM)
        warm_up = min((step + 1) / (WARM_UP_FRACTION * step_count), 1)
        optimizer.param_groups[0]["lr"] = config.peak_lr * warm_up * (1 - step / step_count)
        optimizer.step()

        total_weight = (lengths[batch] - 1).sum() / 2
        history.append(loss.detach().cpu().numpy() / total_weight)
        if len(history) % CHECKPOINT_STEPS == 0 or len(history) == step_count:
            write_arrays(checkpoint_path, _build_checkpoint(network, optimizer, np.array(history)))
    return extract_adapter(network), np.array(history)
