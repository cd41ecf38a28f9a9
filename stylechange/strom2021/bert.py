"""Batched BERT inference. Only the worker process and the embeddings chapter import this.

A batch of one sentence is bound by memory bandwidth, so sentences are batched, sorted by length to
minimize padding. A CPU that supports bfloat16 uses it, at a relative error of a few thousandths.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from threadpoolctl import threadpool_limits

from stylechange.strom2021.stores import EMBEDDING_DIM, MODEL, REVISION
from stylechange.utils.precision import uses_bfloat16
from stylechange.utils.pretrained import load_tokenizer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MAX_TOKENS = 512  # BERT's positional limit. A longer sentence is usually a pasted log.
MAX_BATCH_TOKENS = 16_384 if DEVICE == "cuda" else 1024


@cache
def load_bert() -> tuple[Any, Any]:
    """Load BERT's tokenizer and its frozen model, downloading them on first use."""
    transformers.logging.set_verbosity_error()  # The checkpoint holds heads that we don't use.
    transformers.logging.disable_progress_bar()
    tokenizer = load_tokenizer(transformers.BertTokenizer, MODEL, REVISION)
    model = transformers.BertModel.from_pretrained(
        MODEL, revision=REVISION, add_pooling_layer=False, use_safetensors=True, dtype=torch.float32
    )
    for module in model.modules():
        if type(module) is torch.nn.Linear:
            module.__class__ = NumpyLinear
    return tokenizer, model.to(DEVICE).eval()


def batch_by_length(lengths: Sequence[int]) -> Iterator[np.ndarray]:
    """Yield sentence indices, longest first, in batches of at most `MAX_BATCH_TOKENS` tokens."""
    remaining = np.argsort(lengths, kind="stable")[::-1]
    while len(remaining):
        batch_size = MAX_BATCH_TOKENS // lengths[int(remaining[0])]
        yield remaining[:batch_size]
        remaining = remaining[batch_size:]


class NumpyLinear(torch.nn.Linear):
    """Linear layer that multiplies with NumPy's BLAS, for float32 inference on a CPU.

    torch's x86 builds use MKL, whose kernels on AMD processors reach two thirds of OpenBLAS's rate.
    """

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """Map `inputs` of shape (..., in_features) to shape (..., out_features)."""
        if inputs.is_cuda or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
            return super().forward(inputs)
        outputs = inputs.reshape(-1, self.in_features).numpy() @ self.weight.numpy().T
        outputs += self.bias.numpy()
        return torch.from_numpy(outputs).reshape(*inputs.shape[:-1], self.out_features)


def _embed_batch(token_ids: list[list[int]]) -> np.ndarray:
    """Sum the last four layers over each sentence's tokens; shape (len(token_ids), 768)."""
    tokenizer, model = load_bert()
    inputs = tokenizer.pad({"input_ids": token_ids}, return_tensors="pt").to(DEVICE)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=uses_bfloat16()):
        layers = model(**inputs, output_hidden_states=True).hidden_states
        return (sum(layers[-4:]) * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1).cpu().numpy()


def encode_sentences(sentences: Sequence[str]) -> np.ndarray:
    """Embed `sentences`, one batch per core at a time; shape (len(sentences), 768)."""
    vectors = np.empty((len(sentences), EMBEDDING_DIM), np.float32)
    if not sentences:  # The tokenizer raises on an empty list.
        return vectors
    tokenizer, _ = load_bert()
    token_ids = [ids[:MAX_TOKENS] for ids in tokenizer(list(sentences), verbose=False)["input_ids"]]
    batches = list(batch_by_length([len(ids) for ids in token_ids]))
    thread_count = torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        worker_count = thread_count if DEVICE == "cpu" else 1
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(worker_count) as pool:
            outputs = pool.map(_embed_batch, ([token_ids[i] for i in batch] for batch in batches))
            for batch, batch_vectors in zip(batches, outputs):
                vectors[batch] = batch_vectors
    finally:
        torch.set_num_threads(thread_count)
    return vectors
