"""Scoring a model on documents spliced from texts that it was neither trained nor calibrated on."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

import numpy as np

from stylechange.core.documents import (
    Corpus,
    Document,
    build_labels,
    compute_changes,
    renumber_authors,
)
from stylechange.core.metrics import (
    count_task_confusions,
    summarize_scores,
)
from stylechange.core.predictions import Segmentation
from stylechange.experiments.pooled.texts import AuthoredText
from stylechange.pooled.calibration import GenreScores
from stylechange.pooled.spans import decode_viterbi_segments
from stylechange.pooled.splicing import plan_insertion, plan_takeover, sample_excerpt
from stylechange.pooled.system import JointPooled

# The lengths, in paragraphs, at which each genre is tried.
DEFAULT_LENGTHS = (5, 10, 30)
LENGTHS = {
    "school_essays": (5,),
    "learner_essays": (5,),
    "paired_essays": (5,),
    "speeches": (10, 30),
    "nonfiction": (10, 30, 100),
    "novels": (30, 100, 250),
    "federalist": (10,),
}
KINDS = ("alone", "insertion", "takeover")


def build_trial_documents(
    texts: Sequence[AuthoredText], length: int, count: int, seed: int = 0
) -> Corpus:
    """Build `count` excerpts in each of the three `KINDS`, or none if `texts` are too short.

    An insertion is two to four paragraphs, and a takeover is the second half. Where possible, the
    secondary text has the primary text's prompt and topic.
    """
    rng, documents = random.Random(seed), []
    secondary_texts = [text for text in texts if len(text.paragraphs) >= length // 2]
    primary_texts = [
        text
        for text in secondary_texts
        if text.source == "human" and len(text.paragraphs) >= length
    ]
    if not primary_texts or len({text.author for text in secondary_texts}) < 2:
        return []
    for primary in rng.choices(primary_texts, k=count):
        others = [text for text in secondary_texts if text.author != primary.author]
        same_topic = [
            text for text in others if (text.pair, text.topic) == (primary.pair, primary.topic)
        ]
        secondary = rng.choice(same_topic or others)
        primary_paragraphs = sample_excerpt(primary.paragraphs, length, rng)
        size = rng.randint(2, min(4, length // 2))
        for plan in (
            [0] * length,
            plan_insertion(length, size, rng),
            plan_takeover(length, length // 2),
        ):
            sources = (
                iter(primary_paragraphs),
                iter(sample_excerpt(secondary.paragraphs, sum(plan), rng)),
            )
            paragraphs = [next(sources[author]) for author in plan]
            documents.append(Document("", paragraphs, build_labels(renumber_authors(plan))))
    return documents


def find_boundaries(authors: Sequence[int]) -> list[int]:
    """Return the index of each paragraph that follows a change."""
    return (np.flatnonzero(compute_changes(authors)) + 1).tolist()


def is_detected(predicted: Sequence[int], expected: Sequence[int], tolerance: int) -> bool:
    """Test for a predicted cut within `tolerance` of an expected one, and at most two extra."""
    is_near = any(abs(one - other) <= tolerance for one in predicted for other in expected)
    return is_near and len(predicted) <= len(expected) + 2


def _is_change_detected(segmentation: Segmentation, document: Document, tolerance: int) -> bool:
    return is_detected(
        find_boundaries(segmentation.authors), find_boundaries(document.truth.authors), tolerance
    )


def _is_ranked_first(segmentation: Segmentation, document: Document) -> bool:
    """Test whether the top passage shares an end with the insertion, flagged or not."""
    first = segmentation.passages[0]
    return bool({first.start, first.stop} & set(find_boundaries(document.truth.authors)))


def _is_primary_flagged(segmentation: Segmentation, document: Document) -> bool:
    """Test whether a true change is found, but only the text outside the insertion is flagged."""
    authors, flagged = document.truth.authors, [p for p in segmentation.passages if p.flagged]
    counts = Counter(authors)
    covered = [authors[index] for each in flagged for index in range(each.start, each.stop)]
    is_minority = [counts[author] <= len(authors) / 2 for author in covered]
    return _is_change_detected(segmentation, document, 0) and not any(is_minority)


def is_flagged(segmentation: Segmentation) -> bool:
    """Test whether any passage is flagged, whether of whole paragraphs or inside one."""
    return max(segmentation.authors) > 1 or any(each.flagged for each in segmentation.passages)


def examine_documents(system: JointPooled, documents: Corpus) -> list[Segmentation]:
    """Run `examine` on each of `documents`, extracting a shared paragraph's features once."""
    return list(map(system.examine_scored, documents, system.score_documents(documents)))


def _score_splices(system: JointPooled, documents: Corpus) -> tuple[dict[str, float], GenreScores]:
    """Compute the rates on the `documents` of one row of the trial, and return their log odds."""
    length, predictions, log_odds = len(documents[0].paragraphs), [], []
    for document, scored in zip(documents, system.score_documents(documents)):
        predictions.append((system.examine_scored(document, scored), document))
        cuts = [start for start, _, _ in decode_viterbi_segments(scored.spans, scored.scores)[1:]]
        expected = find_boundaries(document.truth.authors)
        is_missed = expected and not is_detected(cuts, expected, tolerance=1)
        log_odds.append(-np.inf if is_missed else scored.log_odds)
    negatives, insertions, takeovers = (predictions[k :: len(KINDS)] for k in range(len(KINDS)))
    rates = {
        "false_alarms": mean(is_flagged(segmentation) for segmentation, _ in negatives),
        "found": mean(_is_change_detected(*each, tolerance=1) for each in insertions),
        "first": mean(_is_ranked_first(*each) for each in insertions),
        "takeovers": mean(_is_change_detected(*each, max(length // 20, 1)) for each in takeovers),
        "primary_flagged": mean(_is_primary_flagged(*each) for each in insertions),
    }
    by_kind = np.reshape(log_odds, (-1, len(KINDS)))
    return rates, GenreScores(length, by_kind[:, 0], by_kind[:, 1])


def score_genres(
    system: JointPooled, genres: Mapping[str, Sequence[AuthoredText]], count: int
) -> tuple[list[dict[str, Any]], list[GenreScores]]:
    """Compute the rates for each genre and length, and the scores for `tabulate_rate_ranges`."""
    rows, scores = [], []
    for genre, texts in genres.items():
        for length in LENGTHS.get(genre, DEFAULT_LENGTHS):
            size = count if length < 100 else count // 2
            if documents := build_trial_documents(texts, length, size):
                rates, genre_scores = _score_splices(system, documents)
                rows.append({"genre": genre, "length": length, "documents": size} | rates)
                scores.append(genre_scores)
    return rows, scores


def score_corpus(system: JointPooled, corpus: Corpus) -> dict[str, Any]:
    """Compute the macro-F1 of `predict` and of `detect` on the changes of a PAN corpus."""
    verdicts, truth = system.verdicts(corpus), [document.truth for document in corpus]
    predictions = {
        "predict": [verdict.solution for verdict in verdicts],
        "detect": [verdict.consistent for verdict in verdicts],
    }
    return {
        name: summarize_scores(count_task_confusions("task2", truth, labels))
        for name, labels in predictions.items()
    }
