"""Running a `joint-pooled` model of format 1, as releases 0.2 to 0.4 saved it.

That model compared each paragraph with the ten before it, pooled the comparisons over spans of up
to five paragraphs, and scored spans and boundaries with trees. Nothing trains one any more. The
trees know their columns by position, so nothing here may be reordered.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NoReturn

import numpy as np
from scipy import sparse
from scipy.ndimage import maximum_filter1d
from scipy.special import expit
from sklearn.preprocessing import normalize

from stylechange.core.documents import Corpus, Document, Labels, build_labels
from stylechange.core.predictions import Verdict
from stylechange.features.normalization import classify_quote_style, normalize_typography
from stylechange.features.tfidf import compute_tfidf
from stylechange.joint.features import compare_pairs, extract_features
from stylechange.joint.metric import compare_vectors, project_style_vectors
from stylechange.joint.pairs import stack_columns
from stylechange.joint.trees import predict_logits
from stylechange.pooled.base import PooledSystem
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays

MAX_DISTANCE, MAX_SPAN, CONTEXT = 10, 5, 6  # In paragraphs.
INVALID_LOGIT = -20.0  # The logit of a span that doesn't fit in the document.
TOPIC_KINDS = ("stems", "character fours")


class Format1Pooled(PooledSystem):
    """A `joint-pooled` model of format 1, which can predict and be saved but not be fitted."""

    format = 1

    def fit(self, corpus: Corpus) -> NoReturn:
        raise InputError("a joint-pooled model of format 1 can't be refitted; use JointPooled()")

    def _compute_verdicts(self, documents: Corpus) -> Iterator[Verdict]:
        for document in documents:
            sums = PooledSums(self.weights, document, self.habits)
            yield _compute_verdict(self.weights, sums, self.max_authors)


class PooledSums:
    """Prefix sums of one document's pair similarities and paragraph profiles.

    Attributes:
        logits: The same-author logit of each pair, shape (pair_count,).
        vectors: Three sparse matrices with a row for each paragraph, used to link authors.
    """

    def __init__(self, weights: Arrays, document: Document, stylometry: Callable) -> None:
        paragraphs = list(map(normalize_typography, document.paragraphs))
        features = extract_features(
            [replace(document, paragraphs=paragraphs)], stylometry, MAX_DISTANCE
        )
        pairs, counts, self.length = features.pairs, features.counts, len(paragraphs)
        groups, inputs = compare_pairs(features, weights)
        vectors = project_style_vectors(inputs, weights["metric"])
        quotes = np.array(list(map(classify_quote_style, document.paragraphs)))
        learned = compare_vectors(vectors, pairs)
        cosines = groups["cosines"] | {"quotes": quotes[pairs.later] * quotes[pairs.earlier]}
        others = groups["context"] | groups["habits"] | {"gap": groups["position"]["gap"]}
        table = stack_columns(learned | cosines | others)
        self.logits = predict_logits(weights["pair trees"], table)
        channels = np.column_stack([self.logits, table[:, :2], stack_columns(cosines)])

        # Prefix sums by distance and index, padded at both ends. The last channel counts pairs.
        self.mean, self.std = channels.mean(axis=0), channels.std(axis=0) + 1e-4
        totals = np.zeros(
            (MAX_DISTANCE + 1, self.length + 3 * MAX_DISTANCE, channels.shape[1] + 1), np.float32
        )
        centered = np.c_[channels - self.mean, np.ones(len(pairs))]
        totals[pairs.later - pairs.earlier, pairs.later + MAX_DISTANCE] = centered
        self.totals, self.sizes = totals.cumsum(axis=0), np.r_[0, features.sizes.cumsum()]

        topical = [compute_tfidf(counts[k], weights[f"rarity of {k}"]) for k in TOPIC_KINDS]
        self.vectors = [sparse.csr_array(normalize(vectors)), *topical]
        top_words = weights["rarity of words"].argsort(kind="stable")[:150]
        rates = counts["words"][:, top_words].toarray() / counts["words"].sum(1).clip(1)[:, None]
        z_scores = (np.sqrt(abs(features.rates)) - weights["habit mean"]) / weights["habit spread"]
        self._pool_profiles(
            [normalize(vectors), z_scores.clip(-4, 4), np.sqrt(rates)], features.sizes
        )

    def _pool_profiles(self, kinds: Sequence[np.ndarray], sizes: np.ndarray) -> None:
        """Store prefix sums of the profiles, and the variance of consecutive differences."""
        profiles, weight = np.hstack(kinds, dtype="f4"), sizes.clip(20, 800)[:, None] / 400
        dims = np.array([kind.shape[1] for kind in kinds])
        self.kinds = dims.cumsum() - dims  # The first column of each kind of profile.
        steps = (np.diff(profiles, axis=0) ** 2 / (1 / weight[1:] + 1 / weight[:-1])).mean(axis=0)
        floor = np.repeat(np.add.reduceat(steps, self.kinds) / dims, dims)
        self.noise = (steps + 0.3 * floor + 1e-6).astype("f4")
        self.profiles = np.insert(np.c_[profiles * weight, weight].cumsum(axis=0), 0, 0, axis=0)

    def sum_pairs(self, start: np.ndarray, later: range, earlier: range) -> np.ndarray:
        """Sum the pairs between two offset ranges from each `start`, with their count last."""
        total = np.zeros((len(start), self.totals.shape[2]), np.float32)
        for offset in later:
            near, far = np.clip([offset - earlier.stop, offset - earlier.start], 0, MAX_DISTANCE)
            index = start + offset + MAX_DISTANCE
            total += self.totals[far, index] - self.totals[near, index]
        return total

    def sum_ranges(self, prefix_sums: np.ndarray, start: np.ndarray, *ranges: range) -> np.ndarray:
        """Sum the values behind `prefix_sums` over the offset `ranges` from each `start`."""
        ends = [np.add.outer([r.start, r.stop], start).clip(0, self.length) for r in ranges]
        return np.sum([prefix_sums[last] - prefix_sums[first] for first, last in ends], axis=0)

    def compare_profiles(self, start: np.ndarray, one: range, *other: range) -> np.ndarray:
        """Compute the profile distances between `one` and `other` offsets, and their weight."""
        first, second = (self.sum_ranges(self.profiles, start, *side) for side in ([one], other))
        inverse_weight = 1 / first[:, -1:] + 1 / second[:, -1:]
        squares = (first[:, :-1] / first[:, -1:] - second[:, :-1] / second[:, -1:]) ** 2
        noise = self.noise * inverse_weight
        sums = [np.add.reduceat(s, self.kinds, axis=1) for s in (squares / noise, squares - noise)]
        return np.hstack([*sums, 1 / inverse_weight], dtype="f4")


def _average_sums(total: np.ndarray) -> np.ndarray:
    return total[:, :-1] / np.where(total[:, -1:] > 0, total[:, -1:], np.nan)


def _describe_spans(sums: PooledSums, size: int) -> np.ndarray:
    """Compute the features of each span of `size` paragraphs, shape (span_count, feature_count)."""
    start = np.arange(sums.length - size + 1)
    left, span, right = range(-CONTEXT, 0), range(size), range(size, size + CONTEXT)
    before, after = sums.sum_pairs(start, span, left), sums.sum_pairs(start, right, span)
    sides = sums.sum_pairs(start, left, left) + sums.sum_pairs(start, right, right)
    others = [sums.sum_pairs(start, span, span), sides, sums.sum_pairs(start, right, left)]
    across = _average_sums(before + after)
    members = [
        _average_sums(sums.sum_pairs(start, one, left) + sums.sum_pairs(start, right, one))
        for one in (range(offset, offset + 1) for offset in span)
    ]
    gaps = [-across, *(_average_sums(other) - across for other in others)]
    gaps += [np.fmax(_average_sums(before), _average_sums(after)), np.fmax.reduce(members)]
    columns = [gap / sums.std for gap in gaps]
    columns += [across + sums.mean, *(gap[:, 0] for gap in gaps)]
    columns += [before[:, -1] + after[:, -1], np.minimum(before[:, -1], after[:, -1])]
    columns += [sums.sum_ranges(sums.sizes, start, *ranges) for ranges in ([span], [left, right])]
    columns.append(np.full(len(start), size))
    columns.append(sums.compare_profiles(start, span, range(-10, 0), range(size, size + 10)))
    return np.column_stack(columns).astype("f4")


def _describe_boundaries(sums: PooledSums, spans: np.ndarray) -> np.ndarray:
    """Compute the features of each boundary, given span logits of shape (MAX_SPAN, length)."""
    start, columns = np.arange(1, sums.length), []
    for window in (1, 3, 8):
        left, right = range(-window, 0), range(window)
        total = sums.sum_pairs(start, right, left)
        across = _average_sums(total)
        within = [_average_sums(sums.sum_pairs(start, r, r)) - across for r in (left, right)]
        gaps = [across, np.fmin(*within), np.fmax(*within)] if window > 1 else [across]
        sizes = np.sort([sums.sum_ranges(sums.sizes, start, r) for r in (left, right)], axis=0)
        columns += [across + sums.mean, *(gap / sums.std for gap in gaps), total[:, -1], *sizes]
    for later, earlier in [(range(1), range(-4, -1)), (range(1, 4), range(-1, 0))]:
        columns.append((_average_sums(sums.sum_pairs(start, later, earlier)) + sums.mean)[:, :3])
    for window in (3, 8, 25):
        table = sums.compare_profiles(start, range(-window, 0), range(window))
        ratios = table[:, : len(sums.kinds)]
        columns += [table, ratios / (maximum_filter1d(ratios, 9, axis=0) + 1e-6)]
    ending = np.array([np.roll(row, size) for size, row in enumerate(spans, start=1)])
    crossing = np.max([np.roll(spans[k:].max(axis=0), k) for k in range(1, MAX_SPAN)], axis=0)
    weaker, stronger = np.sort([spans.max(axis=0), ending.max(axis=0)], axis=0)
    longer = np.maximum(spans, ending)[1:].max(axis=0)
    columns += [logits[1:] for logits in (weaker, stronger, longer, crossing, stronger - crossing)]
    return np.column_stack(columns).astype("f4")


def _force_changes(spans: np.ndarray, boundaries: np.ndarray) -> list[int]:
    """Decode the changes of a flagged document, which has at least one."""
    is_cut, best = np.r_[True, boundaries > 0, True], boundaries.argmax() + 1
    is_cut[best] = True
    row, start = np.unravel_index(spans.argmax(), spans.shape)
    ends = [start, start + row + 1]
    if best in ends and spans.max() > min(boundaries.max(), 0) - 1.5:
        is_cut[ends] = True
    return is_cut[1:-1].astype(int).tolist()


def _assign_authors(weights: Arrays, sums: PooledSums, changes: list[int], limit: int) -> list[int]:
    """Assign up to `limit` authors to the segments, greedily, by a logistic regression."""
    segment = np.cumsum([0, *changes])
    sizes, indices = np.bincount(segment), np.arange(len(segment))
    membership = sparse.csr_array((np.ones(len(segment)), (segment, indices)))
    kinds = [membership @ vectors for vectors in sums.vectors]
    kinds = [vectors[:, np.unique(vectors.indices)] for vectors in kinds]
    author_sums = [np.zeros((limit, vectors.shape[1])) for vectors in kinds]
    author_sizes, authors = np.zeros(limit), [0]
    for index in range(1, len(sizes)):
        last, cosines = authors[-1], np.zeros((limit, len(kinds)))
        author_sizes[last] += sizes[index - 1]
        for kind, (vectors, by_author) in enumerate(zip(kinds, author_sums)):
            previous, current = vectors[index - 1 : index + 1].toarray()
            by_author[last] += previous
            squares = np.einsum("ij,ij->i", by_author, by_author) * (current @ current)
            cosines[:, kind] = by_author @ current / np.sqrt(squares + 1e-9)
        earlier = [author for author in np.flatnonzero(author_sizes).tolist() if author != last]
        counts = np.array([author_sizes[last], sizes[index], sizes[index - 1], len(earlier)])
        logits = []
        for author in earlier:
            log_counts = np.log(np.append(author_sizes[author], counts))
            row = [cosines[author], cosines[author] - cosines[last], log_counts, np.ones(1)]
            logits.append(np.concatenate(row) @ weights["returns"])
        recurs = earlier and (max(logits) > 0 or len(earlier) + 1 == limit)
        authors.append(earlier[int(np.argmax(logits))] if recurs else len(earlier) + 1)
    return (np.array(authors)[segment] + 1).tolist()


def _compute_verdict(weights: Arrays, sums: PooledSums, max_authors: int) -> Verdict:
    """Compute the verdict on a document of two paragraphs or more."""
    spans = np.full((MAX_SPAN, sums.length), INVALID_LOGIT, np.float32)
    for size in range(1, min(MAX_SPAN + 1, sums.length)):
        logits = predict_logits(weights["run trees"], _describe_spans(sums, size))
        spans[size - 1, : len(logits)] = logits
    boundaries = predict_logits(weights["boundary trees"], _describe_boundaries(sums, spans))

    log_length, parts = np.log(sums.length), (spans[:1], spans[1:], boundaries)
    totals = np.array(
        [np.logaddexp.reduce(sum_ranges, axis=None, dtype=float) for sum_ranges in parts]
    )
    odds: np.ndarray = (totals - log_length).clip(-9, 4)
    summary = np.concatenate([odds, [log_length], odds * min(log_length, np.log(500)), [1]])
    probability = float(expit(summary @ weights["flag weights"]))

    changes, authors = (boundaries > 0).astype(int).tolist(), [1] * sums.length
    if probability > weights["bar"]:
        authors = _assign_authors(weights, sums, _force_changes(spans, boundaries), max_authors)
    pan_authors = _assign_authors(weights, sums, changes, max_authors)
    solution = Labels(probability > 0.5, changes, pan_authors)
    change_probabilities = expit(boundaries.astype(float)).clip(max=probability).tolist()
    return Verdict(probability, change_probabilities, build_labels(authors), solution)
