"""Writing a submission, and scoring it as each edition's evaluator does.

A submission has a solution file for each problem, in a directory for each dataset. PAN's evaluators
skip a solution that is missing or of the wrong length, some silently. This module computes the same
scores, but raises `InputError` instead.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from stylechange.core.documents import Corpus, Labels, build_labels
from stylechange.core.metrics import (
    compute_accuracy,
    compute_macro_f1,
    count_confusions_by_document,
    count_task_confusions,
    pan_scores,
)
from stylechange.pan.alignment import realign_labels
from stylechange.pan.corpora import check_file_pairs
from stylechange.pan.datasets import Dataset, find_datasets, infer_labelled_edition
from stylechange.pan.editions import AUTHORS, CHANGES, EDITIONS, Edition
from stylechange.pan.files import (
    read_aligned_truth,
    read_labels,
    read_truth,
    read_units,
    write_labels,
)
from stylechange.utils.errors import InputError
from stylechange.utils.files import File, read_json, write_json

# From 2022 a score's key has the task number of its dataset.
TASK_BY_DATASET = {"easy": 1, "medium": 2, "hard": 3, "dataset1": 1, "dataset2": 2, "dataset3": 3}


def decode_single_change(change_probabilities: Sequence[float]) -> Labels:
    """Label two authors split at the most probable boundary, for PAN 2022's dataset 1."""
    boundary = int(np.argmax(change_probabilities)) if len(change_probabilities) else 0
    return build_labels([1] * (boundary + 1) + [2] * (len(change_probabilities) - boundary))


def write_solutions(
    documents: Corpus,
    predictions: Sequence[Labels],
    directory: str | Path,
    edition: Edition = EDITIONS[2021],
) -> None:
    """Write each prediction under its document's id.

    From 2020 the evaluators ignore keys that they don't need, so one kind of file serves them all.
    A solution of 2018 has the same name as its truth file, which must not be replaced.
    """
    if edition.year == 2018:
        existing_files = Path(directory).glob("problem-*.truth")
        if any("positions" in read_json(file) for file in existing_files):
            raise InputError("holds truth files of 2018, which solutions would replace", directory)
    for document, labels in zip(documents, predictions, strict=True):
        path = Path(directory, edition.format_file_name("solution", document.id))
        if edition.year == 2018:
            write_json(path, {CHANGES: labels.multi_author}, indent=None)
        else:
            write_labels(path, labels)


def compute_diarization_scores(truth: list[int], predicted: list[int]) -> tuple[float, float]:
    """Compute one document's `der` and `jer`, the extra scores of 2022. Higher is better in both.

    Predicted authors are matched to true authors by maximum-overlap linear assignment. `der` is
    then the fraction of correct paragraphs, and `jer` the mean Jaccard index of the matches. When
    too few authors are predicted, PAN's `jer` pairs them with the first true authors, regardless
    of the assignment. This function reproduces that bug, so that its scores equal PAN's.
    """
    in_true = np.equal.outer(np.unique(truth), truth).astype(int)
    in_predicted = np.equal.outer(np.unique(predicted), predicted).astype(int)
    intersections = in_true @ in_predicted.T
    unions = in_true.sum(axis=1, keepdims=True) + in_predicted.sum(axis=1) - intersections
    rows, columns = linear_sum_assignment(intersections, maximize=True)
    der = intersections[rows, columns].sum() / len(truth)
    jer = (intersections / unions)[range(len(columns)), columns].sum() / len(in_true)
    return round(float(der), 4), round(float(jer), 4)


def _score_2022_authors(truth: Sequence[Labels], predicted: Sequence[Labels]) -> dict[str, float]:
    true_authors = [labels.authors for labels in truth]
    predicted_authors = [labels.authors for labels in predicted]
    classes = range(1, EDITIONS[2022].max_authors + 1)
    counts = count_confusions_by_document(true_authors, predicted_authors, classes).sum(axis=0)
    document_scores = list(map(compute_diarization_scores, true_authors, predicted_authors))
    der, jer = np.mean(document_scores, axis=0).tolist()
    return {"task2_f1_score": compute_macro_f1(counts).item(), "task2_der": der, "task2_jer": jer}


def compute_edition_scores(
    truth: Sequence[Labels], predicted: Sequence[Labels], year: int, dataset: str
) -> dict[str, float]:
    """Compute the scores of one `dataset`, under the keys of that `year`'s evaluator."""
    if year == 2021:
        return pan_scores(truth, predicted)
    if (year, dataset) == (2022, "dataset2"):
        return _score_2022_authors(truth, predicted)
    task1_counts = count_task_confusions("task1", truth, predicted).sum(axis=0)
    task1_accuracy = compute_accuracy(task1_counts).item()
    if year == 2018:
        return {"accuracy": task1_accuracy, "accuracy_solved": task1_accuracy}
    task2_counts = count_task_confusions("task2", truth, predicted).sum(axis=0)
    if year == 2020:
        return {"task1_score": task1_accuracy, "task2_score": compute_accuracy(task2_counts).item()}
    if year == 2023 or dataset not in TASK_BY_DATASET:
        return {"f1_score": compute_macro_f1(task2_counts).item()}
    return {f"task{TASK_BY_DATASET[dataset]}_f1_score": compute_macro_f1(task2_counts).item()}


def _read_label_pair(
    id: str, dataset: Dataset, solution_file: File, edition: Edition
) -> tuple[Labels, Labels]:
    """Read the truth and the solution of one problem, for the units that the truth labels.

    If the text is present, the truth is checked against it. The solution may then also label all
    its units, as the verifier requires, where the truth leaves out blank ones.
    """
    keys = edition.keys
    if edition.year == 2022:
        keys = (AUTHORS,) if dataset.name == "dataset2" else (CHANGES,)
    if edition.year == 2018 or not dataset.problems:
        truth = read_truth(dataset.truths[id], edition.keys)
    else:
        units = read_units(dataset.problems[id], edition)
        truth, indices = read_aligned_truth(dataset.truths[id], units, edition.keys)
        if len(indices) < len(units):
            with suppress(InputError):  # An invalid solution is reported below.
                solution = read_labels(solution_file, len(units), keys)
                return truth, realign_labels(solution, range(len(units)), indices)
    return truth, read_labels(solution_file, len(truth.changes) + 1, keys)


def _score_dataset(solutions: Dataset, dataset: Dataset, edition: Edition) -> dict[str, float]:
    if dataset.problems:
        check_file_pairs(dataset, edition)
    pairs = []
    for id in dataset.truths:
        if id not in solutions.solutions:
            file_name = edition.format_file_name("solution", id)
            raise InputError(f"{file_name} is missing", solutions.directory)
        pairs.append(_read_label_pair(id, dataset, solutions.solutions[id], edition))
    truth, predicted = zip(*pairs)
    return compute_edition_scores(truth, predicted, edition.year, dataset.name)


def score_submission(
    predictions: str | Path, truth: str | Path, split: str | None = None, year: int | None = None
) -> tuple[dict[str, float], Edition]:
    """Score the solutions in `predictions`, and return the scores with their edition.

    Only 2020 gives two datasets the same key, and it takes their mean.
    """
    truths = find_datasets(truth, "truths", split)
    solutions = find_datasets(predictions, "solutions")
    if len(truths) == len(solutions) == 1 and "" in (*truths, *solutions):
        solutions = dict(zip(truths, solutions.values()))  # A single directory may be unnamed.
    scores = defaultdict(list)
    for name, dataset in truths.items():
        edition = infer_labelled_edition(dataset, year)
        if edition.year == 2022 and not name:
            raise InputError("a PAN 2022 directory must be named dataset1, 2 or 3", truth)
        if edition.year in (2018, 2021, 2023) and len(truths) > 1:
            raise InputError(f"PAN {edition.year} scores one dataset at a time; name one", truth)
        if name not in solutions:
            raise InputError(f"has no directory of solutions for {name or truth}", predictions)
        for key, value in _score_dataset(solutions[name], dataset, edition).items():
            scores[key].append(value)
    return {key: sum(values) / len(values) for key, values in scores.items()}, edition
