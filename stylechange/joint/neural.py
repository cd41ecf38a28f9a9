"""The joint system with transformers, whose outputs are blended into the scorer's logits.

A network overfits its training documents, and one fine-tuning per fold would be too slow. So some
training documents are held out, and the blend is fitted on those. The decoder and the calibration
are unchanged, and take the blended logits.

torch runs in a worker process, isolated from LightGBM. The networks' input has normalized
whitespace, since the scorer already has the whitespace features.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, ClassVar, NamedTuple, Self

import joblib
import numpy as np

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.core.pairs import build_pairs, split_pairs_by_document
from stylechange.features.stylometry import normalize_whitespace
from stylechange.joint import blend
from stylechange.joint.designs import CrossDesign
from stylechange.joint.pairs import Columns, flatten_authors, stack_columns
from stylechange.joint.system import Joint
from stylechange.utils.cache import hash_json, load_or_compute_vectors
from stylechange.utils.errors import require_extra
from stylechange.utils.fit_cache import get_fit_path
from stylechange.utils.precision import is_float32_requested
from stylechange.utils.serialization import Arrays
from stylechange.utils.worker import run_in_worker

NETWORKS_VERSION = 1  # Part of the cache keys: increment it when a network or its training changes.
HOLDOUT_STRIDE = 7  # One training document in this many is held out to fit the blend.
CHUNK_SIZE = 4096  # Texts per call to the worker.


class NetworkSpec(NamedTuple):
    """A description of a network that does not require importing torch."""

    kind: str
    function: str  # The "module:function" that runs inference in the worker.
    output_dim: int
    prefix: str  # Key prefix of its adapter's arrays in a model's weights.
    losses_key: str  # Key of its loss history in a model's weights.


ENCODER = NetworkSpec(
    "encoder", "stylechange.joint.encoder:encode_paragraphs", 128, "adapter/", "losses"
)
CROSS_ENCODER = NetworkSpec(
    "cross-encoder", "stylechange.joint.cross_encoder:score_boundaries", 2, "cross/", "cross losses"
)


def build_holdout_mask(corpus: Corpus) -> np.ndarray:
    """Select the documents that the networks are not trained on, shape (document_count,).

    The selection is stratified by change rate, so that the blend gets both labels even from a
    small corpus.
    """
    labels = [document.truth for document in corpus]
    change_rates = np.array([np.mean(truth.changes or np.nan) for truth in labels])
    ranks = change_rates.argsort(kind="stable").argsort()
    return ranks % HOLDOUT_STRIDE == 0


def _prepare_network(
    spec: NetworkSpec, weights: Arrays, design: CrossDesign | int
) -> tuple[Callable[[Any], np.ndarray], list]:
    """Return a function that runs the network of `spec` in the worker, and its cache key."""
    adapter = {
        name.removeprefix(spec.prefix): array
        for name, array in weights.items()
        if name.startswith(spec.prefix)
    }
    adapter_hash = joblib.hash([adapter[name].tobytes() for name in sorted(adapter)])
    key = [NETWORKS_VERSION, design, adapter_hash, is_float32_requested()]
    return partial(run_in_worker, spec.function, design, adapter), key


def compute_embeddings(weights: Arrays, layers: int, documents: Corpus) -> np.ndarray:
    """Compute the bi-encoder's concatenated embeddings u and v, shape (paragraph_count, 128)."""
    encode, key = _prepare_network(ENCODER, weights, layers)
    texts = flatten_paragraphs(normalize_whitespace(documents))
    return load_or_compute_vectors(ENCODER.kind, key, encode, texts, ENCODER.output_dim, CHUNK_SIZE)


def compute_boundary_logits(weights: Arrays, design: CrossDesign, documents: Corpus) -> np.ndarray:
    """Compute the cross-encoder's standalone and residual logits, shape (boundary_count, 2).

    A boundary's logits depend on its document, so they are cached by document hash and index.
    """
    score_documents, key = _prepare_network(CROSS_ENCODER, weights, design)
    texts = [document.paragraphs for document in normalize_whitespace(documents)]
    texts_by_hash = dict(zip(map(hash_json, texts), texts))

    def list_boundary_ids(hashes: Iterable[str]) -> list[str]:
        return [f"{h}/{index}" for h in hashes for index in range(len(texts_by_hash[h]) - 1)]

    def score_chunk(ids: Sequence[str]) -> np.ndarray:
        hashes = dict.fromkeys(id.partition("/")[0] for id in ids)
        logits = score_documents([texts_by_hash[h] for h in hashes])
        logits_by_id = dict(zip(list_boundary_ids(hashes), logits, strict=True))
        return np.array([logits_by_id[id] for id in ids])

    ids, spec = list_boundary_ids(map(hash_json, texts)), CROSS_ENCODER
    return load_or_compute_vectors(spec.kind, key, score_chunk, ids, spec.output_dim, CHUNK_SIZE)


def _fit_adapter(
    spec: NetworkSpec, corpus: Corpus, logits: Sequence[np.ndarray], *parameters: CrossDesign | int
) -> Arrays:
    """Fine-tune the network of `spec`, and return its adapter in float16 and its loss history.

    `parameters` are the design, the epoch count and the seed.
    """
    corpus = normalize_whitespace(corpus)
    samples = flatten_paragraphs(corpus), flatten_authors(corpus), np.concatenate(logits).round(3)
    checkpoint = get_fit_path(spec.kind, [NETWORKS_VERSION, samples, parameters])
    function = "stylechange.joint.finetuning:finetune_adapter"
    adapter, losses = run_in_worker(function, corpus, logits, *parameters, checkpoint)
    weights = {spec.prefix + name: array.astype(np.float16) for name, array in adapter.items()}
    return weights | {spec.losses_key: losses}


@dataclass
class JointNeural(Joint):
    """The joint system, with its logits corrected by transformers fine-tuned with LoRA.

    The *encoder*, a DistilRoBERTa bi-encoder, embeds each paragraph separately. The
    *cross-encoder*, a RoBERTa, encodes both sides of each boundary together. They need the `bert`
    extra, and download 0.3 and 0.5 GB at first use. Interrupted training resumes from a checkpoint
    in the cache. The system takes the arguments of `Joint`, and these.

    Args:
        layers: How many of its 6 pretrained layers the encoder keeps. 0 disables it.
        epochs: The encoder's training epochs.
        cross_layers: How many of its 12 pretrained layers the cross-encoder keeps. 0 disables it.
        cross_epochs: The cross-encoder's training epochs.
        cross_stride: The maximum number of boundaries that one input scores. 1 reads pairs.
        cross_context: How many more paragraphs, up to 2, an input has on each side.
        cross_attention: False stops attention at each boundary, which gives a bi-encoder.
    """

    name: ClassVar[str] = "joint-neural"
    format: ClassVar[int] = 9
    ranges: ClassVar[dict[str, range]] = Joint.ranges | {
        "layers": range(7),
        "epochs": range(1, 101),
        "cross_layers": range(13),
        "cross_epochs": range(1, 101),
        "cross_stride": range(1, 257),
        "cross_context": range(3),
    }
    layers: int = 2
    epochs: int = 1
    cross_layers: int = 0
    cross_epochs: int = 3
    cross_stride: int = 1
    cross_context: int = 0
    cross_attention: bool = True

    def __post_init__(self) -> None:
        require_extra("bert", "torch", "transformers")

    @property
    def cross_design(self) -> CrossDesign:
        """The hyperparameters of the cross-encoder."""
        layout = self.cross_stride, self.cross_context
        return CrossDesign(self.cross_layers, *layout, self.cross_attention)

    def fit(self, corpus: Corpus) -> Self:
        """Fit the joint system, the networks and the blend to `corpus`, and return this system."""
        return self.fit_networks(corpus, *self._fit_stages(corpus))

    def fit_networks(self, corpus: Corpus, weights: Arrays, logits: list[np.ndarray]) -> Self:
        """Fit the networks and the blend, given a `Joint`'s `weights` and out-of-fold `logits`."""
        weights = dict(weights)
        is_held_out = build_holdout_mask(corpus)
        samples = list(compress(corpus, ~is_held_out)), list(compress(logits, ~is_held_out))
        if self.layers:
            weights |= _fit_adapter(ENCODER, *samples, self.layers, self.epochs, self.seed)
        if self.cross_layers:
            parameters = self.cross_design, self.cross_epochs, self.seed
            weights |= _fit_adapter(CROSS_ENCODER, *samples, *parameters)
        held_out = list(compress(corpus, is_held_out)), list(compress(logits, is_held_out))
        self.weights = weights | self.fit_blend(weights, *held_out)
        return self

    def fit_blend(self, weights: Arrays, corpus: Corpus, logits: list[np.ndarray]) -> Arrays:
        """Return the blend of the networks in `weights`, fitted on a held-out `corpus`."""
        return {"blend": blend.fit_blend(self._build_columns(weights, corpus, logits), corpus)}

    def logits(self, documents: Corpus) -> list[np.ndarray]:
        """Blend the `Joint.logits` of `documents` with the networks' outputs."""
        logits, pairs = super().logits(documents), build_pairs(documents)
        if not len(pairs):
            return logits
        X = stack_columns(self._build_columns(self.weights, documents, logits), np.float64)
        return split_pairs_by_document(X @ self.weights["blend"], pairs)

    def _build_columns(self, weights: Arrays, corpus: Corpus, logits: list[np.ndarray]) -> Columns:
        """Build the blend's input for the pairs of `corpus`, given the scorer's `logits`."""
        pairs, columns = build_pairs(corpus), blend.build_scorer_columns(logits)
        if self.layers:
            vectors = compute_embeddings(weights, self.layers, corpus)
            columns |= blend.build_encoder_columns(vectors, pairs)
        if self.cross_layers:
            boundary_logits = compute_boundary_logits(weights, self.cross_design, corpus)
            columns |= blend.build_cross_encoder_columns(boundary_logits, logits, pairs)
        return columns
