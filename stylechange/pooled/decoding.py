"""Decoding one document's posterior into change probabilities, authors and passages."""

from collections.abc import Sequence

import numpy as np

from stylechange.core.documents import renumber_authors
from stylechange.core.predictions import Passage
from stylechange.pooled.network import compute_sigmoid
from stylechange.pooled.profiles import Profiles
from stylechange.pooled.rates import PooledRates
from stylechange.pooled.spans import PRIMARY, SECONDARY, Segment, Spans, compute_posterior

MIN_PASSAGES = 3
MAX_INSERTION_SIZE = 5  # In paragraphs.
RATE_GAIN_WEIGHT = 4  # Of a least-squares gain, relative to a log score.


class ScoredDocument:
    """One document's scored candidate spans, and the marginals of their posterior.

    Attributes:
        spans: The candidate spans.
        scores: The log score of each span in each role, shape (span_count, 2).
        vectors: The style vectors, shape (paragraph_count, embedding_dim).
        log_odds: The log odds of several authors.
        probability: The probability of several authors.
        change_probabilities: The probability of a change, shape (paragraph_count - 1,).
        secondary_probabilities: The probability of a secondary author, shape (paragraph_count,).
    """

    def __init__(self, spans: Spans, scores: np.ndarray, vectors: np.ndarray) -> None:
        self.spans, self.scores, self.vectors = spans, scores, vectors
        (log_odds,), marginals = compute_posterior(spans, scores)
        self.log_odds, self.probability = float(log_odds), float(compute_sigmoid(log_odds))
        self._secondary_marginals, offset_count = marginals[:, SECONDARY], len(vectors) + 1
        changes = np.bincount(spans.start, marginals.sum(axis=1), offset_count)[1:-1]
        self.change_probabilities = self.probability * changes.clip(0, 1)
        starts = np.bincount(spans.start, self._secondary_marginals, offset_count)
        stops = np.bincount(spans.stop, self._secondary_marginals, offset_count)
        self.secondary_probabilities = self.probability * np.cumsum(starts - stops)[:-1].clip(0, 1)

    def rank_passages(
        self, segments: Sequence[Segment], reversed_segments: Sequence[Segment] = ()
    ) -> list[Passage]:
        """Rank the secondary `segments`, padded to `MIN_PASSAGES` with the likeliest other spans.

        A passage's probability is the mean of its paragraphs' `secondary_probabilities`. In
        `reversed_segments`, whose roles were corrected after decoding, these are complemented.
        """
        start, stop = self.spans.start, self.spans.stop
        probabilities = self.secondary_probabilities.copy()
        for first, last, _ in reversed_segments:
            probabilities[first:last] = self.probability - probabilities[first:last]
        bounds = [(first, last) for first, last, role in segments if role == SECONDARY]
        while len(bounds) < MIN_PASSAGES:
            is_disjoint = np.all([(stop < first) | (start > last) for first, last in bounds], 0)
            if not is_disjoint.any():
                break
            best = np.where(is_disjoint, self._secondary_marginals, -1).argmax()
            bounds.append((int(start[best]), int(stop[best])))
        passages = [Passage(*span, float(probabilities[slice(*span)].mean())) for span in bounds]
        return sorted(passages, key=lambda passage: -passage.probability)

    def assign_authors(self, segments: Sequence[Segment], max_authors: int) -> list[int]:
        """Assign an author to each paragraph, with a change exactly between the `segments`.

        This is greedy online clustering. A secondary segment joins an earlier secondary author if
        their mean cosine is nearer to the within-segment mean than to the across-change mean, or
        if `max_authors` is reached.
        """
        sums = np.array([self.vectors[start:stop].sum(axis=0) for start, stop, _ in segments])
        sizes = np.array([stop - start for start, stop, _ in segments])
        means: np.ndarray = sums / sizes[:, None]
        across: float = np.mean(np.sum(means[1:] * means[:-1], axis=1))
        within: float = (np.sum(sums**2) - sizes.sum() + 1) / (np.sum(sizes * (sizes - 1)) + 1)
        author_sums, author_sizes = np.zeros((max_authors, sums.shape[1])), np.zeros(max_authors)
        authors = [-1]
        for (_, _, role), mean, size in zip(segments, means, sizes):
            cosines: np.ndarray = author_sums @ mean / author_sizes.clip(1)
            cosines[author_sizes == 0] = (within + across) / 2  # The threshold for a new author.
            cosines[PRIMARY] = 2 if role == PRIMARY else -2  # Outside the range of a cosine.
            cosines[np.arange(max_authors) == authors[-1]] = -3
            authors.append(int(cosines.argmax()))
            author_sums[authors[-1]] += mean * size
            author_sizes[authors[-1]] += size
        return renumber_authors(np.repeat(authors[1:], sizes).tolist())


class ScoredProfiles(ScoredDocument):
    """A scored document with its unscaled profiles, `counts`, and its pooled `rates`, if any."""

    def __init__(
        self,
        spans: Spans,
        scores: np.ndarray,
        vectors: np.ndarray,
        counts: Profiles,
        rates: PooledRates | None,
    ) -> None:
        super().__init__(spans, scores, vectors)
        self.counts, self.rates = counts, rates

    def add_rate_gains(self) -> np.ndarray:
        """Return the scores for decoding a known segment count, shape (span_count, 2).

        Where the scorer sees fewer changes than that, its cheapest cuts enclose a few paragraphs.
        The least-squares gains of the pooled rates favor cuts between long spans instead.
        """
        if self.rates is None:
            return self.scores
        gains = self.rates.compute_gains(self.spans.start, self.spans.stop)
        return self.scores + RATE_GAIN_WEIGHT * (gains[:, None] - 1)


def prefer_insertion(segments: Sequence[Segment]) -> list[Segment]:
    """Read three segments with a short primary one in the middle as an insertion.

    One author on both sides of a short passage is far more common than three authors.
    """
    if [role for _, _, role in segments] == [SECONDARY, PRIMARY, SECONDARY]:
        _, (start, stop, _), (_, length, _) = segments
        if stop - start <= min(MAX_INSERTION_SIZE, length / 2):
            return [(0, start, PRIMARY), (start, stop, SECONDARY), (stop, length, PRIMARY)]
    return list(segments)


def correct_roles(segments: Sequence[Segment], authors: Sequence[int]) -> list[Segment]:
    """Give the primary role to the author with the most paragraphs, or leave it on a tie.

    A segment's score can't see the other segments. So the best path may make an insertion primary
    and the text around it secondary, which would flag the wrong side of each change.
    """
    sizes = np.bincount(authors).astype(float)
    sizes[[authors[start] for start, _, role in segments if role == PRIMARY]] += 0.5
    primary = sizes.argmax()
    return [(i, j, PRIMARY if authors[i] == primary else SECONDARY) for i, j, _ in segments]
