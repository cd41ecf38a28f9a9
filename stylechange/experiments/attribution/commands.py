"""`make attribution`: fit the calibrations of `compare`, and score them."""

import math
import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from stylechange.attribution.calibration import (
    CALIBRATION_PATH,
    Calibration,
    load_bundled_calibration,
)
from stylechange.experiments.attribution import tables
from stylechange.experiments.attribution.candidate_sets import (
    MIN_TEXT_WORDS,
    Paragraphs,
    TextsByAuthor,
    count_words,
    group_by_author,
    sample_classes,
)
from stylechange.experiments.attribution.fitting import (
    CLASS_L2_PENALTY,
    DOCUMENT_L2_PENALTY,
    LogitSample,
    fit_weights,
    measure_classes,
    measure_documents,
)
from stylechange.experiments.attribution.languages import (
    TRAINING_LANGUAGES,
    read_learner_essays,
    read_novels,
    score_languages,
)
from stylechange.experiments.attribution.planted import (
    CLASS_SHAPES,
    MIN_OUTSIDE_ESSAY_WORDS,
    SMALL_BATCH_SHAPES,
    ReviewSample,
    fit_review_weights,
    read_planted_settings,
    sample_review_features,
    score_planted_essays,
)
from stylechange.experiments.attribution.reference import fit_references
from stylechange.experiments.attribution.scoring import (
    score_candidate_sets,
    score_federalist,
    score_speeches,
    score_whole_novels,
)
from stylechange.experiments.plots import apply_plot_style
from stylechange.experiments.pooled.texts import AuthoredText, read_genres
from stylechange.experiments.publishing import publish_figure, publish_table, refresh_docs
from stylechange.utils.errors import InputError
from stylechange.utils.files import write_json

# Per calibration, split evenly by genre.
TRAINING_SET_COUNT, TRAINING_CLASS_COUNT, REVIEW_ROUND_COUNT = 200, 96, 8
MIN_AUTHORS = 8
FOREIGN_TEXT_COUNT = 200
CLASS_COUNT, PLANTED_CLASS_COUNT = 20, 50


class Genre(NamedTuple):
    """A training corpus, a calibration whose reference has not seen it, and other genres' texts."""

    corpus: TextsByAuthor
    calibration: Calibration
    foreign_texts: Sequence[Paragraphs]


def attribution(texts: Path | None, trial: Path | None) -> None:
    """Refit the calibrations in the package's data. Run it from the root of a checkout.

    Args:
        texts: A directory of JSON Lines files of texts with known authors, one for each genre. A
            directory `languages` beside it holds the novels and essays in other languages.
        trial: A directory of texts for scoring. With it, `figures/attribution.json` and its
            tables are written.
    """
    if texts is None:
        raise InputError("TEXTS is not set; expected make attribution TEXTS=directory")
    if not (languages := texts.absolute().parent / "languages").is_dir():
        raise InputError("no such directory; expected the texts in other languages", languages)
    genres = read_genres(texts)
    corpora = {genre: group_by_author(records, min_texts=2) for genre, records in genres.items()}
    corpora = {genre: corpus for genre, corpus in corpora.items() if len(corpus) >= MIN_AUTHORS}
    if not corpora:
        expected = f"{MIN_AUTHORS} authors with two texts of {MIN_TEXT_WORDS} words each"
        raise InputError(f"no file has {expected}", texts)
    paragraphs = {genre: [text.paragraphs for text in genres[genre]] for genre in genres}
    references = fit_references(paragraphs, corpora)
    english_genres = {
        name: Genre(corpus, references[name], select_foreign_texts(genres, name))
        for name, corpus in corpora.items()
    }
    other_genres = read_other_genres(languages)
    english, other = fit_logits(english_genres), fit_logits(other_genres)
    samples = sample_reviews(english_genres, english) + sample_reviews(other_genres, other)
    review = {
        "review_weights": fit_review_weights([s for s in samples if not s.is_class]),
        "cohort_review_weights": fit_review_weights([s for s in samples if s.is_class]),
    }
    write_calibrations(references[None], english, other, review)
    print(f"Fitted on {', '.join(corpora)}, and wrote stylechange/{CALIBRATION_PATH}")
    if trial is not None:
        publish_results(score_calibrations(english_genres, trial, languages))


def select_foreign_texts(genres: Mapping[str, list[AuthoredText]], name: str) -> list[Paragraphs]:
    """Sample texts of the genres other than `name`, up to half of them by language models."""
    human, generated = list[Paragraphs](), list[Paragraphs]()
    for text in (*records for genre, records in genres.items() if genre != name):
        if count_words(text.paragraphs) >= MIN_OUTSIDE_ESSAY_WORDS:
            (human if text.source == "human" else generated).append(text.paragraphs)
    count, rng = FOREIGN_TEXT_COUNT // 2, random.Random(name)
    return [*rng.sample(texts, min(count, len(texts))) for texts in (human, generated)]


def read_other_genres(directory: Path) -> dict[str, Genre]:
    """Read the novels in `TRAINING_LANGUAGES`, and half of the learners of Spanish."""
    corpora = {language: read_novels(directory, language) for language in TRAINING_LANGUAGES}
    corpora["learners"], _ = read_learner_essays(directory)
    return {name: Genre(corpus, Calibration(), []) for name, corpus in corpora.items()}


def fit_logits(genres: Mapping[str, Genre]) -> dict[str, Any]:
    """Return the `weights` and `cohort_weights` of a `Calibration`, fitted on `genres`."""
    documents, classes = list[LogitSample](), list[LogitSample]()
    set_count = math.ceil(TRAINING_SET_COUNT / len(genres))
    class_count = math.ceil(TRAINING_CLASS_COUNT / len(genres))
    for name, (corpus, calibration, _) in genres.items():
        documents += measure_documents(corpus, calibration, set_count, random.Random(name))
        classes += measure_classes(corpus, calibration, class_count, random.Random(name))
    return {
        "weights": fit_weights(documents, DOCUMENT_L2_PENALTY),
        "cohort_weights": fit_weights(classes, CLASS_L2_PENALTY),
    }


def sample_reviews(genres: Mapping[str, Genre], logits: Mapping[str, Any]) -> list[ReviewSample]:
    """Return the review's training samples from mock classes of `genres`, scored by `logits`."""
    samples, rng = list[ReviewSample](), random.Random(0)
    shapes = CLASS_SHAPES + 3 * SMALL_BATCH_SHAPES
    for corpus, reference, foreign_texts in genres.values():
        calibration = replace(reference, **logits)
        for shape in shapes * math.ceil(REVIEW_ROUND_COUNT / len(genres)):
            with suppress(InputError):  # The corpus has the only known text twice.
                samples += sample_review_features(corpus, calibration, foreign_texts, shape, rng)
    return samples


def write_calibrations(
    reference: Calibration,
    english: Mapping[str, Any],
    other: Mapping[str, Any],
    review: Mapping[str, Any],
) -> None:
    """Replace the bundled calibrations. The mappings hold fields of `Calibration`."""
    stored: dict[str, Any] = {"english": english, "other": other, "review": review}
    stored["reliabilities"] = reference.reliabilities.tolist()
    stored["ngrams"] = reference.ngrams.tolist()
    for name, row in vars(reference.reference_scaler).items():
        stored[name] = row.astype(float).round(3).tolist()
    write_json(Path("stylechange", CALIBRATION_PATH), stored, indent=None)
    load_bundled_calibration.cache_clear()


def score_calibrations(genres: Mapping[str, Genre], trial: Path, languages: Path) -> dict[str, Any]:
    """Score the bundled calibrations, and return the contents of `figures/attribution.json`."""
    english, other = load_bundled_calibration(), load_bundled_calibration(is_english=False)
    prolific = max(genres.values(), key=lambda genre: min(map(len, genre.corpus.values())))
    mock_classes = sample_classes(prolific.corpus, CLASS_COUNT, random.Random(0))
    held_out = replace(english, reliabilities=prolific.calibration.reliabilities)
    return {
        "fitted_on": {name: len(genre.corpus) for name, genre in genres.items()},
        "classes": score_candidate_sets(mock_classes, held_out),
        "speeches": score_speeches(trial, english),
        "federalist": score_federalist(trial, english),
        "novels": score_whole_novels(trial, english),
        "languages": score_languages(languages, other),
        "planted": {
            name: score_planted_essays(
                corpus, essays, other if name == "learners" else english, PLANTED_CLASS_COUNT
            )
            for name, (corpus, essays) in read_planted_settings(trial, languages).items()
        },
    }


def publish_results(results: Mapping[str, Any]) -> None:
    """Write `results`, with their tables and plot, to `figures/` and the docs."""
    write_json(Path("figures/attribution.json"), results)
    output_directory = Path("figures/attribution")
    for name in ("federalist", "speeches", "classes", "novels", "languages", "planted"):
        table = getattr(tables, f"build_{name}_table")(results)
        publish_table(table, output_directory / name)
        print(table)
    apply_plot_style()
    publish_figure(tables.plot_federalist(results), output_directory / "federalist")
    refresh_docs()
