"""Mock classes with planted essays: fitting the review of `compare`, and scoring its ranking."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from stylechange.attribution.calibration import Calibration, Tempering
from stylechange.attribution.pipeline import DocumentBatch
from stylechange.attribution.review import (
    REVIEW_PRIORS,
    ReviewReason,
    build_review_features,
    predict_reasons,
)
from stylechange.attribution.rolling import measure_text, score_measurements
from stylechange.experiments.attribution.candidate_sets import (
    CandidateSet,
    Paragraphs,
    Student,
    TextsByAuthor,
    count_words,
    sample_excerpt,
    sample_students,
)
from stylechange.experiments.attribution.languages import read_learner_essays
from stylechange.experiments.attribution.scoring import read_records, read_speeches

OTHER_AUTHOR, PARTLY_OTHER, UNKNOWN_AUTHOR, HONEST = range(len(ReviewReason) + 1)
CLASS_SIZE, KNOWN_TEXT_COUNT, ESSAY_WORDS = 25, 3, 900
# The author count and essay count of each training batch. Small ones give fewer samples each.
CLASS_SHAPES = [(10, 10), (15, 15), (20, 20), (25, 25), (25, 25), (25, 25)]
SMALL_BATCH_SHAPES = [(1, 1), (2, 2), (3, 1), (4, 4), (5, 5), (5, 1), (7, 7), (7, 3), (15, 5)]
TRAINING_ESSAY_WORDS = (250, 500, 500, 900, 900, 1500, 3000)
FOREIGN_ESSAY_COUNT = 2
TOP_RANKS = 3
MIN_OUTSIDE_ESSAY_WORDS = 400
BOOK_PART_COUNT = 5


class ReviewSample(NamedTuple):
    """An essay's features, its index in `REVIEW_PRIORS`, and whether it was scored in a class."""

    features: dict[str, float]
    label: int
    is_class: bool


def splice_essays(
    own: Paragraphs, other: Paragraphs, fraction: float, rng: random.Random
) -> Paragraphs:
    """Replace `fraction` of `own`, at its start, its end or inside, with that part of `other`."""
    start = rng.choice([0, 1, rng.random()]) * (1 - fraction)
    words, other_words = " ".join(own).split(), " ".join(other).split()
    replaced, inserted = (
        slice(round(start * count), round((start + fraction) * count))
        for count in (len(words), len(other_words))
    )
    words[replaced] = other_words[inserted]
    return [" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])]


def _build_candidate_set(
    students: Sequence[Student], planted: Sequence[Paragraphs]
) -> CandidateSet:
    """Return the students' known texts, with their essays and then `planted` as the documents."""
    documents = [*(student.essay for student in students), *planted]
    return CandidateSet({student.name: student.known for student in students}, documents, [])


def sample_review_features(
    corpus: TextsByAuthor,
    calibration: Calibration,
    foreign_texts: Sequence[Paragraphs],
    shape: tuple[int, int],
    rng: random.Random,
) -> Iterator[ReviewSample]:
    """Yield honest essays and planted ones of each kind, from one batch.

    `shape` is the batch's maximum author count and essay count. An unknown author is one of
    `corpus`, or the author of one of `foreign_texts`, if there are any.
    """
    size, essay_count = (min(count, len(corpus) - 3) for count in shape)
    word_count = rng.choice(TRAINING_ESSAY_WORDS)
    authors = sample_students(corpus, size + 3, rng.randint(1, 4), word_count, rng)
    students, outsiders = authors[:size], authors[size:]
    planted = [
        (rng.randrange(essay_count), UNKNOWN_AUTHOR, outsider.essay) for outsider in outsiders
    ]
    for foreign in rng.sample(foreign_texts, min(len(foreign_texts), FOREIGN_ESSAY_COUNT)):
        excerpt = sample_excerpt(foreign, word_count, rng)
        planted.append((rng.randrange(essay_count), UNKNOWN_AUTHOR, excerpt))
    for index in range(0, essay_count, 3):
        other = students[index - 1] if size > 1 and rng.random() < 0.7 else rng.choice(outsiders)
        spliced = splice_essays(
            students[index].essay, other.ghostwritten, rng.uniform(0.3, 0.6), rng
        )
        planted.append((index, PARTLY_OTHER, spliced))
    model, texts = _build_candidate_set(students, [p[2] for p in planted]).fit_model(calibration)
    if len(model.names) < size:
        return
    batch = DocumentBatch.fit(texts[:essay_count], model)
    model = batch.model
    measurements = [measure_text(t, model, row) for t, row in zip(texts, batch.backgrounds)]
    essays, is_class = score_measurements(measurements, model), model.cohort is not None
    for index, essay in enumerate(essays):
        yield ReviewSample(build_review_features(essay, index), HONEST, is_class)
        if size > 1:
            yield ReviewSample(build_review_features(essay, index - 1), OTHER_AUTHOR, is_class)
    for (index, label, _), text in zip(planted, texts[size:]):
        replaced = measurements.copy()
        replaced[index] = measure_text(text, model, batch.backgrounds[index])
        scores = score_measurements(replaced, model)[index]
        yield ReviewSample(build_review_features(scores, index), label, is_class)
        if label == PARTLY_OTHER and rng.random() < 1 / 2:
            # A mock splice changes the topic too. A real one may not, so half are also given the
            # cohesion of the student's own essay.
            same_topic = replace(scores, cohesion=essays[index].cohesion)
            yield ReviewSample(build_review_features(same_topic, index), label, is_class)


def fit_review_weights(samples: Sequence[ReviewSample]) -> dict[str, list[float]]:
    """Fit each reason's log likelihood ratio to an honest essay, by multinomial regression."""
    features = np.array([list(sample.features.values()) for sample in samples])
    labels = np.array([sample.label for sample in samples])
    class_weights = REVIEW_PRIORS / np.bincount(labels) * len(labels)
    regression = LogisticRegression(max_iter=1000).fit(
        features[:, 1:], labels, class_weights[labels]
    )
    weights = np.column_stack([regression.intercept_ - np.log(REVIEW_PRIORS), regression.coef_])
    return dict(zip(samples[0].features, (weights[:HONEST] - weights[HONEST]).T.round(4).tolist()))


def score_planted_essays(
    corpus: TextsByAuthor,
    outside_essays: Mapping[str, Sequence[Paragraphs]],
    calibration: Calibration,
    class_count: int,
) -> dict[str, Any]:
    """Measure how often one planted essay is in the top `TOP_RANKS` of its class.

    Args:
        corpus: The authors to sample students from.
        outside_essays: More kinds of planted essay, by name, besides a classmate's and half of one.
        calibration: The calibration under test.
        class_count: The number of classes, which are seeded 0, 1, and so on.

    Returns:
        The fraction for each kind, when ranked by `review` and, as a baseline, by the claimed
        author's untempered probability; and the fraction of honest essays that `review` puts
        above 50%.
    """
    hits: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    honest_probabilities = []
    for seed in range(class_count):
        students, planted = sample_planted_class(corpus, outside_essays, random.Random(seed))
        model, texts = _build_candidate_set(students, [*planted.values()]).fit_model(calibration)
        for kind, text in zip(planted, texts[CLASS_SIZE:]):
            essays = DocumentBatch.fit([text, *texts[1:CLASS_SIZE]], model)
            batch = list(enumerate(essays.attribute_texts(Tempering())))
            doubts = {
                "review": [predict_reasons(a.scores, i, a.model).sum() for i, a in batch],
                "claimed_author": [-a.probabilities[i] for i, a in batch],
            }
            for rule, values in doubts.items():
                hits[rule][kind].append(bool(np.sum(np.array(values) >= values[0]) <= TOP_RANKS))
        honest_probabilities += doubts["review"][1:]
    return {
        "class_count": class_count,
        **{rule: {kind: float(np.mean(x)) for kind, x in hits[rule].items()} for rule in hits},
        "honest_above_half": float(np.mean(np.array(honest_probabilities) > 0.5)),
    }


def sample_planted_class(
    corpus: TextsByAuthor, outside_essays: Mapping[str, Sequence[Paragraphs]], rng: random.Random
) -> tuple[list[Student], dict[str, Paragraphs]]:
    """Sample a class, and an essay of each kind for its first student to hand in."""
    students = sample_students(corpus, CLASS_SIZE, KNOWN_TEXT_COUNT, ESSAY_WORDS, rng)
    return students, {
        "classmate": students[1].ghostwritten,
        "half": splice_essays(students[0].essay, students[1].ghostwritten, 1 / 2, rng),
        **{kind: rng.choice(essays) for kind, essays in outside_essays.items()},
    }


def read_planted_settings(
    trial: Path, languages: Path
) -> dict[str, tuple[TextsByAuthor, dict[str, list[Paragraphs]]]]:
    """Return, by name, the first two arguments of `score_planted_essays`.

    The generated essays are on other topics than any class. A pupil's essay on one of the same
    prompts is the control: it shows how much is due to the topic alone.
    """
    outside_essays: dict[str, list[Paragraphs]] = {"generated": [], "pupil": []}
    for record in read_records(trial, "paired_essays"):
        if count_words(record["paragraphs"]) >= MIN_OUTSIDE_ESSAY_WORDS:
            kind = "pupil" if record["source"] == "human" else "generated"
            outside_essays[kind].append(record["paragraphs"])
    books = {}
    for record in read_records(trial, "novels"):
        paragraphs = record["paragraphs"]
        part_size = math.ceil(len(paragraphs) / BOOK_PART_COUNT)
        books[record["author"]] = list(map(list, batched(paragraphs, part_size, strict=False)))
    return {
        "novels": (books, outside_essays),
        "speeches": (read_speeches(trial), outside_essays),
        "learners": (read_learner_essays(languages)[1], {}),
    }
