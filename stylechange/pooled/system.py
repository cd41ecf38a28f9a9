"""`joint-pooled`, the system for users' own documents, of any length.

Paragraphs become `profiles` and style `vectors`, and nearby ones are compared (`similarity`). The
similarities, the shared `vocabulary` and token `rates` are pooled over candidate spans
(`features`), and a `network` scores each span. The scores define a semi-Markov CRF over
segmentations (`spans`), from which `decoding` derives the passages that stand apart. `authorship`
then weighs another author against a change of subject, and `generated` scans for a language
model's sentences.

Prediction needs only numpy and scipy. The dependencies of training are imported lazily.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, NoReturn, Self, cast

import numpy as np

from stylechange.core.batching import batch_documents
from stylechange.core.documents import Corpus, Document, Labels, build_labels
from stylechange.core.predictions import Passage, Segmentation, Verdict
from stylechange.core.systems import Manifest
from stylechange.pooled.authorship import add_style_evidence
from stylechange.pooled.base import PooledSystem
from stylechange.pooled.calibration import (
    DEFAULT_FALSE_ALARMS,
    find_operating_point,
    find_rate_range,
)
from stylechange.pooled.decoding import (
    ScoredDocument,
    ScoredProfiles,
    correct_roles,
    prefer_insertion,
)
from stylechange.pooled.features import extract_span_features
from stylechange.pooled.generated import add_generated_passages
from stylechange.pooled.network import HIDDEN_SIZES, score_spans
from stylechange.pooled.profiles import (
    Profiles,
    deduplicate_paragraphs,
    extract_profiles,
    scale_profiles,
)
from stylechange.pooled.rates import PooledRates
from stylechange.pooled.spans import PRIMARY, SECONDARY, Segment, decode_viterbi_segments
from stylechange.pooled.vectors import build_inputs, project_inputs
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays
lazy from stylechange.pooled.authorship_training import fit_evidence_weights, index_contrasts
lazy from stylechange.pooled.format1 import Format1Pooled
lazy from stylechange.pooled.splicing import Contrast
lazy from stylechange.pooled.training import fit_weights, prepare_documents

PARAGRAPH_BATCH_SIZE = 4000
DEFAULT_SCAN_FRACTION = 0.2  # Of the false positives, in a model with no "generated fraction".
PAN_THRESHOLD = 0.45  # PAN's documents have more changes than users' documents.


@dataclass
class JointPooled(PooledSystem):
    """Finds other authors' passages in a document, from one paragraph to half of a book.

    Attributes:
        max_authors: The maximum number of authors, from 1 to 20. It can be changed after fitting.
        keep_spacing: Has no effect, since whitespace is always normalized.
        folds: The number of cross-validation folds, unless `fit` is given `fold`.
        seed: The random seed of training.
        habits: The stylometric feature extractor: a function from paragraphs to rows of numbers.
        weights: The fitted arrays, by name.
    """

    format: ClassVar[int] = 6

    def fit(
        self,
        corpus: Corpus,
        genres: Sequence[str] | None = None,
        fold: Sequence[int] | None = None,
        measured_on: Collection[str] | None = None,
    ) -> Self:
        """Fit the system to the labelled documents of `corpus`.

        Args:
            corpus: The documents. Thresholds are fitted on those that have one author. If there
                are too few, as in PAN's later editions, the others' longest segments are added.
            genres: The genre of each document. Authors are only contrasted within a genre.
            fold: The fold of each document. Documents that share text belong in the same one.
            measured_on: The genres on which the thresholds are fitted. By default, all of them.

        Returns:
            This system.
        """
        self._check_inputs(corpus)
        if fold is None:
            fold = (np.random.default_rng(self.seed).permutation(len(corpus)) % self.folds).tolist()
        genres = [""] * len(corpus) if genres is None else genres
        paragraphs, documents = prepare_documents(corpus, genres, fold)
        counts = extract_profiles(paragraphs, self.habits)
        self.weights = fit_weights(counts, documents, set(measured_on or genres), self.seed)
        return self

    def fit_style_evidence(self, groups: Sequence[Sequence[Contrast]]) -> Self:
        """Fit `Passage.style_evidence`, after `fit`.

        Args:
            groups: Two or more results of `build_contrasts` that share no author, such as one for
                each genre. The evidence is calibrated on held-out groups.

        Returns:
            This system.
        """
        self._check_fitted()
        paragraphs, contrasts = index_contrasts(groups, self.folds)
        counts = extract_profiles(paragraphs, self.habits)

        def select_passage(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            scored = self._score_profiles(counts[rows])
            path = decode_viterbi_segments(scored.spans, scored.scores)
            _, path, (top, *_) = self._describe_path(scored, path)
            return rows[top.start : top.stop], rows[_list_primary_indices(path)]

        arrays = fit_evidence_weights(counts, contrasts, select_passage, self.weights, self.seed)
        self.weights = self.weights | arrays
        return self

    def score_documents(self, documents: Corpus) -> Iterator[ScoredProfiles]:
        """Score the candidate spans of each of `documents`, which have two paragraphs or more."""
        for batch in batch_documents(documents, PARAGRAPH_BATCH_SIZE):
            # Spliced documents share paragraphs, and each is extracted once.
            paragraphs, indices = deduplicate_paragraphs(batch)
            counts = extract_profiles(paragraphs, self.habits)
            vectors = self._embed_profiles(counts)
            for rows in indices:
                yield self._score_profiles(counts[rows], vectors[rows])

    def _embed_profiles(self, counts: Profiles) -> np.ndarray:
        return project_inputs(build_inputs(counts, self.weights), self.weights["style map"])

    def _score_profiles(
        self, counts: Profiles, vectors: np.ndarray | None = None
    ) -> ScoredProfiles:
        weights, rates = self.weights, self._pool_rates(counts)
        vectors = self._embed_profiles(counts) if vectors is None else vectors
        layers_by_depth = [weights[f"layer {depth}"] for depth in range(len(HIDDEN_SIZES) + 1)]
        networks = [list(layers) for layers in zip(*layers_by_depth)]
        spans, features = extract_span_features(
            scale_profiles(counts, weights), vectors, rates, weights
        )
        return ScoredProfiles(spans, score_spans(networks, spans, features), vectors, counts, rates)

    def _pool_rates(self, counts: Profiles) -> PooledRates | None:
        return PooledRates(counts)

    def _segment_document(
        self, document: Document, false_alarms: float | None, segments: int | None
    ) -> Segmentation:
        (scored,) = self.score_documents([document])
        return self.examine_scored(document, scored, false_alarms, segments)

    def examine_scored(
        self,
        document: Document,
        scored: ScoredProfiles,
        false_alarms: float | None = None,
        segments: int | None = None,
    ) -> Segmentation:
        """Return what `examine` does, for a `document` that is already `scored`."""
        rate = DEFAULT_FALSE_ALARMS if false_alarms is None else false_alarms
        paragraph_rate = self.get_paragraph_rate(rate)
        segmentation = self.decode_segmentation(scored, paragraph_rate, segments)
        if segments is not None or paragraph_rate == rate:
            return segmentation
        scan_rate = rate - paragraph_rate
        return add_generated_passages(segmentation, document.paragraphs, self.weights, scan_rate)

    def get_paragraph_rate(self, false_alarms: float = DEFAULT_FALSE_ALARMS) -> float:
        """Return the part of `false_alarms` that the scan for generated sentences leaves."""
        if "generated thresholds" not in self.weights:
            return false_alarms
        fraction = self.weights.get("generated fraction", DEFAULT_SCAN_FRACTION)
        return false_alarms * (1 - float(fraction))

    def decode_segmentation(
        self, scored: ScoredProfiles, false_alarms: float | None = None, segments: int | None = None
    ) -> Segmentation:
        """Threshold and decode whole paragraphs; `examine` describes the arguments."""
        length = len(scored.vectors)
        rate = self.get_paragraph_rate() if false_alarms is None else false_alarms
        threshold, *error_rates = find_operating_point(self.weights, length, rate)
        is_mixed = scored.log_odds > threshold if segments is None else segments > 1
        path = decode_viterbi_segments(scored.spans, scored.scores)
        if segments and is_mixed and (len(path) != segments or scored.log_odds <= threshold):
            path = decode_viterbi_segments(scored.spans, scored.add_rate_gains(), segments)
        authors, path, passages = self._describe_path(scored, path)
        flagged = {(i, j) for i, j, role in path if is_mixed and role == SECONDARY}
        segmentation = Segmentation(
            scored.probability,
            scored.change_probabilities.tolist(),
            authors if is_mixed else [1] * length,
            [replace(each, flagged=(each.start, each.stop) in flagged) for each in passages],
        )
        if "evidence weights" in self.weights:
            primary = _list_primary_indices(path)
            segmentation = add_style_evidence(segmentation, scored, primary, self.weights)
        if segments is not None:
            return segmentation
        return replace(
            segmentation,
            false_alarm_rate=error_rates[0],
            miss_rate=error_rates[1],
            false_alarm_range=find_rate_range(self.weights, "false alarm range", length, rate),
            miss_range=find_rate_range(self.weights, "miss range", length, rate),
        )

    def _describe_path(
        self, scored: ScoredDocument, path: list[Segment]
    ) -> tuple[list[int], list[Segment], list[Passage]]:
        """Return the authors of `path`, the path with its final roles, and the ranked passages."""
        authors = scored.assign_authors(prefer_insertion(path), self.max_authors)
        corrected = correct_roles(prefer_insertion(path), authors)
        reversed_segments = [new for old, new in zip(path, corrected) if old != new]
        return authors, corrected, scored.rank_passages(corrected, reversed_segments)

    def _compute_verdicts(self, documents: Corpus) -> Iterator[Verdict]:
        # A logit adjustment, for a model whose training segments were longer than PAN's.
        bonus = self.weights.get("segment bonus", 0.0)
        for scored in self.score_documents(documents):
            length = len(scored.vectors)
            threshold, _, _ = find_operating_point(self.weights, length, self.get_paragraph_rate())
            consistent = [1] * length
            if scored.log_odds > threshold:
                path = decode_viterbi_segments(scored.spans, scored.scores)
                consistent, _, _ = self._describe_path(scored, path)
            adjusted = ScoredDocument(scored.spans, scored.scores + bonus, scored.vectors)
            probabilities = adjusted.probability, adjusted.change_probabilities.tolist()
            yield Verdict(*probabilities, build_labels(consistent), self._solve_tasks(adjusted))

    def _solve_tasks(self, scored: ScoredDocument) -> Labels:
        """Threshold each marginal, since PAN scores each task separately."""
        changes = (scored.change_probabilities > PAN_THRESHOLD).astype(int).tolist()
        cuts = [0, *(np.flatnonzero(changes) + 1).tolist(), len(changes) + 1]
        probability, secondary = scored.probability, scored.secondary_probabilities
        path = [
            (i, j, SECONDARY if secondary[i:j].mean() > probability / 2 else PRIMARY)
            for i, j in pairwise(cuts)
        ]
        authors = scored.assign_authors(path, self.max_authors) if cuts[2:] else [1] * cuts[-1]
        return Labels(probability > 0.5, changes, authors)

    @classmethod
    def _restore_state(cls, manifest: Manifest, weights: Arrays) -> Self:
        if manifest["format"] == 1:  # Its module is slow to import.
            return cast(Self, Format1Pooled._restore_state(manifest, weights))
        system_class = Format3Pooled if manifest["format"] == 3 else cls
        return cast(Self, system_class(**manifest["settings"], habits=cls.habits, weights=weights))

    def _validate_weights(self) -> None:
        """Examine a short document, which uses the arrays that `verdicts` does not."""
        self.examine(Document("probe", ["One.", "Two."]))


class Format3Pooled(JointPooled):
    """A `joint-pooled` model of format 3, as release 0.5 saved it. It can't be fitted again.

    It has no pooled rates and no style evidence, and it keeps the roles of the Viterbi path.
    """

    format = 3

    def fit(self, *args: object, **kwargs: object) -> NoReturn:
        raise InputError("a joint-pooled model of format 3 can't be refitted; use JointPooled()")

    fit_style_evidence = fit

    def _pool_rates(self, counts: Profiles) -> None:
        return None

    def _describe_path(
        self, scored: ScoredDocument, path: list[Segment]
    ) -> tuple[list[int], list[Segment], list[Passage]]:
        return scored.assign_authors(path, self.max_authors), path, scored.rank_passages(path)


def _list_primary_indices(path: Sequence[Segment]) -> np.ndarray:
    return np.concatenate([np.arange(start, stop) for start, stop, role in path if role == PRIMARY])
