"""Cached and parallel computation of the two views.

BERT is by far the longest stage of the reproduction, and must be resumable. Its vectors are cached
by sentence and not by paragraph, so that dropping a paragraph's tail, or averaging where the paper
sums, needs no second pass. Minor releases of torch and transformers change only the last digits of
a vector, so they are not part of the cache key.

torch and LightGBM can crash when loaded in one process, so BERT runs in a worker.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched

import numpy as np

from stylechange.utils.cache import get_versions, load_or_compute_vectors
from stylechange.utils.errors import require_extra
from stylechange.utils.jobs import run_jobs
from stylechange.utils.precision import is_float32_requested
from stylechange.utils.worker import run_in_worker

MODEL = "google-bert/bert-base-cased"
REVISION = "cd5ef92a9fb2f889e972770a36d4ed042daf221e"  # A saved model depends on these weights.
EMBEDDING_DIM = 768

# Increment when a change to the code, or to `REVISION`, alters the vectors.
BERT_CACHE_VERSION = 1

MIN_PARALLEL_PARAGRAPHS = 8192  # Smaller inputs finish before workers could start.
PARAGRAPH_BATCH_SIZE = 512  # Paragraphs per worker job.


def embed_sentences(sentences: Sequence[str]) -> np.ndarray:
    """Run BERT on `sentences` in the worker, uncached; shape (sentence_count, 768)."""
    return run_in_worker("stylechange.strom2021.bert:encode_sentences", sentences)


def load_bert_vectors(sentences: Sequence[str]) -> np.ndarray:
    """Return the cached BERT vectors of `sentences`, computing any that are missing."""
    require_extra("bert", "torch", "transformers")
    major_version = get_versions("transformers")["transformers"].split(".")[0]
    key = [BERT_CACHE_VERSION, MODEL, major_version]
    if is_float32_requested():
        key.append("float32")
    return load_or_compute_vectors("bert", key, embed_sentences, sentences, EMBEDDING_DIM, 1536)


def map_paragraphs(extract: Callable[[str], np.ndarray], paragraphs: Sequence[str]) -> np.ndarray:
    """Stack `extract(paragraph)` for all `paragraphs`, in parallel if there are many."""
    if len(paragraphs) < MIN_PARALLEL_PARAGRAPHS:
        return np.array([extract(paragraph) for paragraph in paragraphs])
    batches = batched(paragraphs, PARAGRAPH_BATCH_SIZE, strict=False)
    jobs = [partial(map_paragraphs, extract, batch) for batch in batches]
    return np.concatenate(run_jobs(jobs, "counting"))
