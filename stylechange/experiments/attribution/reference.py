"""The English reference of `compare`: frequent n-grams, their scaler and their reliabilities."""

import random
from collections.abc import Mapping, Sequence

import numpy as np

from stylechange.attribution.calibration import Calibration
from stylechange.attribution.model import REFERENCE_NGRAM_COUNT
from stylechange.attribution.ngrams import TokenizedText, Vocabulary, select_frequent_ngrams
from stylechange.attribution.scaling import DEFAULT_RELIABILITY, RateScaler
from stylechange.experiments.attribution.candidate_sets import (
    MIN_TEXT_WORDS,
    Paragraphs,
    TextsByAuthor,
    count_words,
    sample_excerpt,
)

SAMPLED_TEXTS, SAMPLED_WORDS = 100, 1200  # Per genre, for the scaler; and per text.
MIN_TEXTS_PER_AUTHOR, MIN_TEXTS_PER_GENRE = 5, 400  # Sampled for the reliabilities, if they exist.
NGRAM_COUNT = 16_000
RELIABILITY_PSEUDOCOUNT = 100  # The weight of `DEFAULT_RELIABILITY`, in texts that have the n-gram.
MIN_RELIABILITY = 0.01


def compute_intraclass_correlations(rates: np.ndarray, text_counts: np.ndarray) -> np.ndarray:
    """Return each column's correlation between two texts by one author.

    Args:
        rates: Shape (text_count, ngram_count), with each author's texts adjacent.
        text_counts: Each author's number of texts, at least 2.
    """
    deviations, starts = rates - rates.mean(axis=0), text_counts.cumsum() - text_counts
    sums, squares = (np.add.reduceat(values, starts) for values in (deviations, deviations**2))
    products = ((sums**2 - squares) / (text_counts - 1)[:, None]).sum(axis=0)
    # Centering on the sample's mean lowers the estimate by about 1 / author_count.
    return products / (squares.sum(axis=0) + 1e-9) + 1 / len(text_counts)


def _sample_texts(
    texts: Sequence[Paragraphs], max_count: int, rng: random.Random
) -> list[TokenizedText]:
    """Tokenize excerpts of up to `max_count` of the `texts` that have `MIN_TEXT_WORDS` words."""
    long_enough = [text for text in texts if count_words(text) >= MIN_TEXT_WORDS]
    chosen = rng.sample(long_enough, min(max_count, len(long_enough)))
    return [TokenizedText.from_paragraphs(sample_excerpt(t, SAMPLED_WORDS, rng)) for t in chosen]


def fit_references(
    genres: Mapping[str, Sequence[Paragraphs]], corpora: Mapping[str, TextsByAuthor]
) -> dict[str | None, Calibration]:
    """Fit calibrations with no weights: without each genre of `corpora` and, under None, on all.

    The user's genre will be new to the reference, so the weights are fitted on each genre with a
    reference that has not seen it. Only the list of n-grams is shared.

    Args:
        genres: The texts of each genre, for the scaler.
        corpora: The authors of some of those genres, for the reliabilities.
    """
    rng = random.Random(0)
    samples = {genre: _sample_texts(texts, SAMPLED_TEXTS, rng) for genre, texts in genres.items()}
    ngrams = select_frequent_ngrams([*texts for texts in samples.values()], NGRAM_COUNT)
    correlations, text_frequencies = {}, {}
    for genre, corpus in corpora.items():
        count = max(MIN_TEXTS_PER_AUTHOR, MIN_TEXTS_PER_GENRE // len(corpus))
        authors = [_sample_texts(texts, count, rng) for texts in corpus.values()]
        vocabulary = Vocabulary(ngrams)
        rates = np.stack([vocabulary.vectorize_span(t, 0, len(t)) for a in authors for t in a])
        text_counts = np.array(list(map(len, authors)))
        correlations[genre] = compute_intraclass_correlations(rates, text_counts)
        text_frequencies[genre] = np.count_nonzero(rates, axis=0)

    vocabulary, references = Vocabulary(ngrams[:REFERENCE_NGRAM_COUNT]), {}
    for excluded in [*corpora, None]:
        texts = [*samples[genre] for genre in samples if genre != excluded or len(samples) == 1]
        scaler = RateScaler.fit(texts, [vocabulary.count_ngrams(text) for text in texts])
        weights = np.full(len(ngrams), float(RELIABILITY_PSEUDOCOUNT))
        totals = weights * DEFAULT_RELIABILITY
        for genre in corpora:
            if genre != excluded:
                totals += text_frequencies[genre] * correlations[genre]
                weights += text_frequencies[genre]
        reliabilities = (totals / weights).clip(min=MIN_RELIABILITY).round(3)
        references[excluded] = Calibration(
            ngrams=ngrams, reliabilities=reliabilities, reference_scaler=scaler
        )
    return references
