"""Author profiles, and the similarity of a document to each.

The method is the Cosine Delta of `delta`, under two standardizations. Z-scores fitted on the known
texts cancel whatever those share, which discriminates best between the authors. But they are
relative, and a single author's profile is zero. Z-scores of a reference corpus discriminate less,
and show whether the nearest author is near at all. A plain cosine would fail there: a whole genre
is offset from the reference corpus, and the larger the offset, the more similar all its authors.
For languages other than English, the known texts are also the reference corpus.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from stylechange.attribution.calibration import (
    Calibration,
    Similarities,
    Tempering,
    compute_posteriors,
    compute_priors,
)
from stylechange.attribution.cohort import Cohort
from stylechange.attribution.delta import compute_cosines, compute_discriminants
from stylechange.attribution.ngrams import (
    CHUNK_TOKENS,
    TokenizedText,
    Vocabulary,
    compute_root_rates,
    select_frequent_ngrams,
)
from stylechange.attribution.scaling import RateScaler

VOCABULARY_SIZE_PER_TYPE = 3000  # Times the number of n-grams that start at each token.
REFERENCE_NGRAM_COUNT = 1000
MIN_CHUNK_VARIANCE = 0.25  # Per n-gram, in z-scores. It matters only with very few chunks.
TARGET_BLOCKS, MAX_BLOCKS = 1000, 1500  # The discriminants take time quadratic in this count.
SHRINKAGE_PSEUDOCOUNT = 3  # Shrinks the mean of a small batch, which is mostly sampling noise.
MIN_DISTANCE_RATIO = 0.5  # Of the expected distance. Only a copy of a known text is nearer.
# Lengths are clipped to the range on which the calibration was fitted.
MAX_TOKENS, MAX_KNOWN_TOKENS = 4_000, 40_000


def _pool_chunks(chunks: csr_array, chunk_texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Average adjacent chunks of each text into about `TARGET_BLOCKS` blocks.

    Sampling chunks instead would leave part of each profile outside their span, and so unshrunk.

    Returns:
        The blocks' root rates, shape (block_count, ngram_count), and each one's text index.
    """
    sizes = np.bincount(chunk_texts)
    counts = np.maximum(np.round(sizes * min(TARGET_BLOCKS / len(chunk_texts), 1)), 1).astype(int)
    blocks = np.concatenate([np.arange(size) * count // size for size, count in zip(sizes, counts)])
    blocks += (counts.cumsum() - counts)[chunk_texts]
    weights = (1 / np.bincount(blocks)[blocks]).astype(np.float32)
    pooled = csr_array((weights, (blocks, np.arange(len(blocks))))) @ chunks
    step = (pooled.shape[0] - 1) // MAX_BLOCKS + 1
    return pooled[::step].toarray(), np.repeat(range(len(sizes)), counts)[::step]


class AttributionModel:
    """Profiles of some authors, fitted on their known texts.

    The methods take documents as `rates`, the mean root rates of their chunks, shape
    (document_count, ngram_count), and `token_counts`, shape (document_count,).

    Args:
        texts: Each author's texts, by name.
        calibration: Usually `load_bundled_calibration()`.

    Attributes:
        names: The authors, in the order of every matrix's author axis.
        candidates: `names`, then None for an unknown author.
        vocabulary: The calibration's n-grams, then the known texts' other frequent ones.
        scaler: Fitted on the known texts.
        profiles: Each author's mean root rates, shape (author_count, ngram_count).
        ngram_counts: Each author's n-gram counts, shape (author_count, ngram_count).
        token_counts: Each author's total length, shape (author_count,).
        noise_variance: The expected squared distance between a text and its own author's profile,
            in reference z-scores, times the text's token count.
        chunk_counts: Each author's number of chunks, shape (author_count,).
        blocks: Z-scores of the pooled chunks that fit `discriminants`, (block_count, ngram_count).
        text_authors, block_texts: The author index of each of `texts`, and the text index of
            each row of `blocks`.
        tempering, cohort: Start as no correction and None; `DocumentBatch` sets them on a copy.
        discriminants: Each author's linear discriminant, shape (author_count, ngram_count).
    """

    def __init__(
        self, texts: Mapping[str, Sequence[TokenizedText]], calibration: Calibration
    ) -> None:
        self.names = list(texts)
        self.candidates = [*self.names, None]
        self.calibration = calibration
        self.texts = [text for name in self.names for text in texts[name]]
        size = VOCABULARY_SIZE_PER_TYPE * self.texts[0].ngrams.shape[1]
        frequent = select_frequent_ngrams(self.texts, size)
        reference = calibration.ngrams[:REFERENCE_NGRAM_COUNT]
        additional = frequent[~np.isin(frequent, reference)]
        self.vocabulary = Vocabulary(np.concatenate([reference, additional]))

        counts = [self.vocabulary.count_ngrams(text) for text in self.texts]
        self.scaler = RateScaler.fit(self.texts, counts).apply_reliabilities(
            calibration.get_reliabilities(self.vocabulary)
        )
        chunks = vstack(list(map(compute_root_rates, counts, self.texts)), format="csr")
        self.text_authors = np.repeat(range(len(texts)), [len(texts[name]) for name in self.names])
        chunk_texts = np.repeat(range(len(counts)), [rows.shape[0] for rows in counts])
        chunk_authors = self.text_authors[chunk_texts]
        membership = np.equal.outer(range(len(texts)), chunk_authors).astype(np.float32)
        self.chunk_counts = membership.sum(axis=1)
        self.profiles = membership @ chunks / self.chunk_counts[:, None]
        self.ngram_counts = membership @ vstack(counts)
        self.token_counts = np.bincount(self.text_authors, [len(text) for text in self.texts])

        step = len(chunk_authors) // MAX_BLOCKS + 1
        sample = chunks[::step, :REFERENCE_NGRAM_COUNT].toarray()
        self.noise_variance = self._estimate_noise(sample, chunk_authors[::step])
        variances = chunks.power(2).mean(axis=0) - self.scaler.mean**2
        self._chunk_variance = float(variances @ self.scaler.scale**2)
        blocks, self.block_texts = _pool_chunks(chunks, chunk_texts)
        self.blocks = self.scaler.transform(blocks)
        self.discriminants = np.zeros_like(self.profiles)  # Zero for a single author.
        if len(self.names) > 1:
            profiles = self.scaler.transform(self.profiles)
            self.discriminants = compute_discriminants(profiles, self.blocks)
        self.tempering = Tempering()
        self.cohort: Cohort | None = None

    @property
    def priors(self) -> np.ndarray:
        """The prior of each of `candidates`."""
        return compute_priors(len(self.names), is_class=self.cohort is not None)

    @property
    def reference_scaler(self) -> RateScaler:
        """The scaler of the reference corpus, or else of the known texts' most frequent n-grams."""
        return self.calibration.reference_scaler or self.scaler.truncate(REFERENCE_NGRAM_COUNT)

    def _estimate_noise(self, sample: np.ndarray, authors: np.ndarray) -> float:
        """Pool the within-author variance of the chunks in `sample`, which are by `authors`."""
        scaler = self.reference_scaler
        chunks, means = (
            scaler.transform(sample),
            scaler.transform(self.profiles[authors, : sample.shape[1]]),
        )
        degrees_of_freedom = np.sum(1 - 1 / self.chunk_counts[authors])
        # One pseudo-observation about the reference mean covers authors who have one chunk each.
        pseudo_square = max(np.mean(chunks**2), MIN_CHUNK_VARIANCE) * chunks.shape[1]
        variance = (np.sum((chunks - means) ** 2) + pseudo_square) / (degrees_of_freedom + 1)
        return float(variance * self.token_counts.sum() / self.chunk_counts.sum())

    @cached_property
    def spellings(self) -> dict[int, str]:
        """The string of each unigram and bigram that occurs in a known text, by column."""
        return self.vocabulary.find_spellings(self.texts)

    def vectorize_chunks(self, text: TokenizedText) -> csr_array:
        """Return the root rates of `text`, shape (chunk_count, ngram_count)."""
        return compute_root_rates(self.vocabulary.count_ngrams(text), text)

    def vectorize_texts(self, texts: Sequence[TokenizedText]) -> tuple[np.ndarray, np.ndarray]:
        """Return the `rates` and `token_counts` of `texts`."""
        rates = np.stack([self.vocabulary.vectorize_span(text, 0, len(text)) for text in texts])
        return rates, np.array([len(text) for text in texts])

    def compute_similarities(self, rates: np.ndarray, token_counts: np.ndarray) -> Similarities:
        """Compare each document with each author's profile."""
        scaler, noise = self.reference_scaler, self.noise_variance
        documents, profiles = scaler.transform(rates), scaler.transform(self.profiles)
        products, norms = documents @ profiles.T, np.linalg.norm(profiles, axis=1)
        squares = np.sum(documents**2, axis=1, keepdims=True) - 2 * products + norms**2
        # Sampling noise inflates a profile's norm, and no new text shares that component.
        projection = (products + noise / self.token_counts) / norms.clip(min=1) - norms
        projection[:, norms < 1e-3] = 0  # A single author is the mean of the known texts.
        # A longer text gets the noise that it would have at the limit. Without it, a whole book
        # would be nearer to every author than any training document was.
        lengths = token_counts.clip(max=MAX_TOKENS)
        known_lengths = self.token_counts.clip(max=MAX_KNOWN_TOKENS)
        expected_squares = noise * np.add.outer(1 / lengths, 1 / known_lengths)
        squares += expected_squares - noise * np.add.outer(1 / token_counts, 1 / self.token_counts)
        log_distance = np.log(np.maximum(squares / expected_squares, MIN_DISTANCE_RATIO))
        z_scores = self.scaler.transform(rates)
        z_squares = np.vecdot(z_scores, z_scores) + 1e-6
        missing_noise = self._chunk_variance * CHUNK_TOKENS * (1 / lengths - 1 / token_counts)
        attenuation = np.sqrt(z_squares / (z_squares + missing_noise))
        cosine = compute_cosines(z_scores, self.discriminants) * attenuation[:, None]
        return Similarities(cosine, projection, log_distance, lengths, known_lengths)

    def compute_log_ratios(self, similarities: Similarities) -> np.ndarray:
        """Return untempered log likelihood ratios, shape (document_count, author_count)."""
        return self.calibration.compute_log_ratios(similarities, self.cohort)

    def compute_posteriors(self, log_ratios: np.ndarray) -> np.ndarray:
        """Temper `log_ratios`, and return the posterior of each of `candidates`."""
        return compute_posteriors(self.tempering.temper_scores(log_ratios), self.priors)

    def predict_proba(self, rates: np.ndarray, token_counts: np.ndarray) -> np.ndarray:
        """Return the posterior of each of `candidates`, shape (document_count, candidate_count)."""
        similarities = self.compute_similarities(rates, token_counts)
        return self.compute_posteriors(self.compute_log_ratios(similarities))
