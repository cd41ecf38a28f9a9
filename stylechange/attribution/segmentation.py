"""Segmentation of a long document by author.

A sliding window, as in rolling stylometry, gives each chunk a probability for each candidate.
Those are noisy, so Viterbi decoding with a switch penalty smooths them. Each segment is then
classified whole, as a document would be.
"""

from itertools import batched, groupby, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import TokenizedText, average_rows

WINDOW_CHUNKS = 5
SWITCH_PENALTY = 0.5  # In log probability, in addition to log(candidate_count).
WINDOW_BATCH_SIZE = 500  # Bounds the memory that a book takes.


class AttributedSpan(NamedTuple):
    """`paragraphs[start:stop]`, their most probable author (None if unknown), and its posterior."""

    start: int
    stop: int
    name: str | None
    probability: float


def decode_viterbi_path(log_scores: np.ndarray, switch_penalty: float) -> np.ndarray:
    """Return the highest-scoring state sequence (Viterbi with a constant switch penalty).

    Args:
        log_scores: Log score of each state at each step, shape (step_count, state_count).
        switch_penalty: Subtracted from the total at every change of state.

    Returns:
        The state index of each step, shape (step_count,).
    """
    totals = log_scores.astype(float)
    for previous, row in pairwise(totals):
        row += np.maximum(previous, previous.max() - switch_penalty)
    path = [totals[-1].argmax()]
    for row in totals[-2::-1]:
        path.append(path[-1] if row[path[-1]] >= row.max() - switch_penalty else row.argmax())
    return np.array(path[::-1])


def _classify_windows(
    model: AttributionModel, chunks: csr_array, chunk_tokens: float, background: np.ndarray
) -> np.ndarray:
    """Return posteriors of the window around each chunk, shape (chunk_count, candidate_count)."""
    count, offsets = chunks.shape[0], np.arange(WINDOW_CHUNKS) - WINDOW_CHUNKS // 2
    windows = diags_array([1.0] * len(offsets), offsets=offsets, shape=(count, count), format="csr")
    probabilities = []
    for rows in map(list, batched(range(count), WINDOW_BATCH_SIZE, strict=False)):
        sizes = windows[rows].sum(axis=1)
        rates = (windows[rows] @ chunks).toarray() / sizes[:, None] - background
        probabilities.append(model.predict_proba(rates, sizes * chunk_tokens))
    return np.concatenate(probabilities)


def segment_by_author(
    text: TokenizedText, model: AttributionModel, background: np.ndarray
) -> list[AttributedSpan]:
    """Split a document where its most probable author changes.

    Args:
        text: The document.
        model: The known authors.
        background: The document's row of `DocumentBatch.backgrounds`.

    Returns:
        Spans that cover its paragraphs, in order. Adjacent spans have different names.
    """
    chunks = model.vectorize_chunks(text)
    chunk_tokens = len(text) / chunks.shape[0]
    edges = np.append(0, text.paragraph_ends) / chunk_tokens  # Paragraph boundaries, in chunks.

    def classify_span(start: int, stop: int) -> AttributedSpan:
        first = min(round(edges[start]), chunks.shape[0] - 1)
        rows = chunks[first : max(round(edges[stop]), first + 1)]
        rates, token_count = average_rows(rows) - background, rows.shape[0] * chunk_tokens
        (row,) = model.predict_proba(rates[None], np.array([token_count]))
        return AttributedSpan(start, stop, model.candidates[row.argmax()], float(row.max()))

    boundaries = []
    if chunks.shape[0] > WINDOW_CHUNKS:
        posteriors = _classify_windows(model, chunks, chunk_tokens, background)
        likelihoods = posteriors / model.priors  # Else each chunk adds a prior.
        penalty = SWITCH_PENALTY + np.log(len(model.candidates))
        path = decode_viterbi_path(np.log(likelihoods + 1e-6), penalty)
        midpoints = ((edges[:-1] + edges[1:]) / 2).astype(int).clip(max=len(path) - 1)
        boundaries = (np.flatnonzero(np.diff(path[midpoints])) + 1).tolist()
    while True:  # Merge adjacent spans with one name, and classify them again.
        spans = [classify_span(*ends) for ends in pairwise([0, *boundaries, len(edges) - 1])]
        starts = [next(run).start for _, run in groupby(spans, lambda span: span.name)]
        if len(starts) == len(spans):
            return spans
        boundaries = starts[1:]
