"""The multilayer perceptron that scores a span as a primary and as a secondary segment.

Its loss is the negative log likelihood of the semi-Markov CRF in `spans`. No library's classifier
takes that loss, and prediction must need only numpy, so backpropagation is implemented here.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stylechange.pooled.similarity import ABSOLUTE_CHANNELS
from stylechange.pooled.spans import SECONDARY, Spans, compute_posterior

HIDDEN_SIZES = (128, 64)
EPOCHS, MIN_STEPS, BATCH_SIZE = 20, 100, 96  # BATCH_SIZE is in documents.
LEARNING_RATE, WEIGHT_DECAY = 0.003, 0.3
LEVEL_NOISE_STD = 0.35
LENGTH_EXPONENT = 0.3  # Long documents are costly and so are few; the loss upweights them.
type Layers = list[np.ndarray]  # Each of shape (input_size + 1, output_size); the bias is last.


def compute_sigmoid(log_odds: np.ndarray | float) -> np.ndarray:
    """Convert `log_odds` to probabilities with the logistic function."""
    return 0.5 + 0.5 * np.tanh(np.asarray(log_odds) / 2)


class SpanSamples(NamedTuple):
    """The training samples of one document, or of a batch.

    Attributes:
        spans: The candidate spans.
        features: Shape (span_count, feature_count).
        targets: Whether each span is a true segment in each role, shape (span_count, 2).
    """

    spans: Spans
    features: np.ndarray
    targets: np.ndarray


def collate_samples(documents: Sequence[SpanSamples]) -> SpanSamples:
    """Concatenate the samples of single `documents` into one batch, with float32 features."""
    spans, features, targets = zip(*documents)
    start, stop, _, lengths = map(np.concatenate, zip(*spans))
    document = np.repeat(np.arange(len(documents)), list(map(len, targets)))
    batch_spans = Spans(start, stop, document, lengths)
    return SpanSamples(batch_spans, np.vstack(features, dtype=np.float32), np.vstack(targets))


def _compute_activations(layers: Layers, features: np.ndarray) -> list[np.ndarray]:
    """Run the forward pass with ReLU; return each layer's input, and then the last output."""
    values = [features]
    for layer in layers:
        output = values[-1] @ layer[:-1] + layer[-1]
        values.append(output if layer is layers[-1] else np.maximum(output, 0, out=output))
    return values


def _compute_log_prior(spans: Spans) -> np.ndarray:
    """Return -log(paragraph_count) for the secondary role and 0 otherwise; (span_count, 2)."""
    return np.outer(-np.log(spans.lengths)[spans.document], np.arange(2) == SECONDARY)


def score_spans(networks: Sequence[Layers], spans: Spans, features: np.ndarray) -> np.ndarray:
    """Average the log scores of `networks`, and add the log prior; shape (span_count, 2)."""
    outputs = [_compute_activations(layers, features)[-1] for layers in networks]
    return np.mean(outputs, axis=0) + _compute_log_prior(spans)


def compute_gradients(layers: Layers, batch: SpanSamples) -> Layers:
    """Backpropagate the negative log likelihood of the true segmentations of `batch`."""
    spans, features, targets = batch
    *inputs, output = _compute_activations(layers, features)
    log_odds, marginals = compute_posterior(spans, output + _compute_log_prior(spans))
    error: np.ndarray = compute_sigmoid(log_odds)[spans.document, None] * marginals - targets
    error = (error * spans.lengths[spans.document, None] ** LENGTH_EXPONENT).astype(np.float32)
    error[abs(error) < 1e-9] = 0  # Subnormal floats are very slow to multiply.
    gradients = []
    for layer, values in zip(layers[::-1], inputs[::-1]):
        gradients.append(np.vstack([values.T @ error, error.sum(axis=0)]))
        if layer is not layers[0]:
            error = (error @ layer[:-1].T) * (values > 0)
    return gradients[::-1]


def _sample_level_noise(spans: Spans, rng: np.random.Generator) -> np.ndarray:
    """Sample a shift of each document's mean similarities, which simulates a new genre."""
    shared = rng.normal(size=(len(spans.lengths), 1))
    independent = rng.normal(size=(len(spans.lengths), len(ABSOLUTE_CHANNELS)))
    return LEVEL_NOISE_STD * (0.8 * shared + 0.6 * independent)[spans.document]


def fit_network(documents: Sequence[SpanSamples], seed: int) -> Layers:
    """Train a network by Adam with decoupled weight decay, linear warm-up and linear decay."""
    rng = np.random.default_rng(seed)
    subset = np.vstack([each.features[:: len(each.features) // 4 + 1] for each in documents])
    mean, std = subset.mean(axis=0, dtype="f4"), subset.astype("f4").std(axis=0) + 0.05
    shapes = pairwise([len(mean), *HIDDEN_SIZES, 2])
    layers: Layers = [rng.standard_normal((m + 1, n), np.float32) / m**0.5 for m, n in shapes]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    step_count = max(EPOCHS * len(documents) // BATCH_SIZE, MIN_STEPS)
    epoch_count = step_count * BATCH_SIZE // len(documents) + 1
    order = np.concatenate([rng.permutation(len(documents)) for _ in range(epoch_count)])
    for step in range(1, step_count + 1):
        indices = np.unique(order[(step - 1) * BATCH_SIZE :][:BATCH_SIZE]).tolist()
        spans, features, _ = batch = collate_samples([documents[index] for index in indices])
        features -= mean
        features /= std
        features[:, : len(ABSOLUTE_CHANNELS)] += _sample_level_noise(spans, rng)
        rate = LEARNING_RATE * min(step / 20, 1) * (1 - step / step_count)
        gradients = compute_gradients(layers, batch)
        for layer, gradient, (first_moment, second_moment) in zip(layers, gradients, moments):
            first_moment += (gradient - first_moment) / min(step, 10)
            second_moment += (gradient**2 - second_moment) / min(step, 100)
            layer -= rate * (first_moment / (np.sqrt(second_moment) + 1e-8) + WEIGHT_DECAY * layer)
    layers[0][:-1] /= std[:, None]  # Fold the standardization into the first layer.
    layers[0][-1] -= mean @ layers[0][:-1]
    return layers
