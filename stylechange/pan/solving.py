"""Solving a dataset's problems, so that each solution is valid for its edition's verifier.

One missing solution voids the score of a whole dataset at PAN. So a problem that the system can't
solve is reported, but still gets a solution without a change, if its units can be counted.
"""

from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from stylechange.core.documents import Corpus, Document, Labels, build_labels
from stylechange.core.predictions import Verdict
from stylechange.core.systems import LocalizingSystem, System
from stylechange.pan.alignment import find_text_indices, realign_labels
from stylechange.pan.datasets import Dataset
from stylechange.pan.editions import Edition
from stylechange.pan.files import extract_paragraphs, read_units
from stylechange.pan.submissions import decode_single_change, write_solutions
from stylechange.utils.errors import InputError

MAX_PROBLEM_UNITS = 100_000


def split_into_windows(document: Document, system: System) -> Corpus:
    """Halve `document` until `system` accepts each part. Neighbouring parts share one unit."""
    try:
        system.check(document)
    except InputError:
        units, middle = document.paragraphs, len(document.paragraphs) // 2
        if len(units) <= 2 or not isinstance(system, LocalizingSystem):
            raise
        halves = [Document(document.id, half) for half in (units[: middle + 1], units[middle:])]
        return [window for half in halves for window in split_into_windows(half, system)]
    return [document]


def merge_window_labels(windows: Sequence[Labels]) -> Labels:
    """Concatenate the labels of `windows`, swapping author ids to agree on each shared unit."""
    authors = windows[0].authors[:1]
    for labels in filter(lambda labels: labels.authors, windows):
        swap = {labels.authors[0]: authors[-1], authors[-1]: labels.authors[0]}
        authors += [swap.get(author, author) for author in labels.authors[1:]]
    changes = list(chain.from_iterable(labels.changes for labels in windows))
    return Labels(any(labels.multi_author for labels in windows), changes, authors)


def _build_solution(
    verdicts: Sequence[Verdict], units: Sequence[str], has_single_change: bool
) -> Labels:
    """Label all `units` from the `verdicts` of their windows, which are absent if unsolved."""
    probabilities = [p for verdict in verdicts for p in verdict.change_probabilities]
    if has_single_change and not probabilities:
        return decode_single_change([0] * (len(units) - 1))
    if not verdicts:
        return build_labels([1] * len(units))
    if has_single_change:
        labels = decode_single_change(probabilities)
    else:
        labels = merge_window_labels([verdict.solution for verdict in verdicts])
    if not probabilities:  # There is one unit with text, or the system answers only Task 1.
        return Labels(labels.multi_author, [0] * (len(units) - 1), [1] * len(units))
    return realign_labels(labels, find_text_indices(units), range(len(units)))


def solve_dataset(
    system: System, dataset: Dataset, edition: Edition, directory: Path
) -> tuple[int, list[InputError]]:
    """Write the solutions of `dataset` into `directory`.

    Returns:
        The number of solutions, and an error for each problem that `system` did not solve.
    """
    problems, windows, errors = [], {}, []
    for id, file in dataset.problems.items():
        try:
            problems.append(Document(id, units := read_units(file, edition)))
            if len(units) > MAX_PROBLEM_UNITS:
                raise InputError(f"{len(units):,} lines; the limit is {MAX_PROBLEM_UNITS:,}", file)
            if paragraphs := extract_paragraphs(units, file):
                windows[id] = split_into_windows(Document(id, paragraphs), system)
        except InputError as error:
            errors.append(error)
    verdicts = iter(system.verdicts(list(chain(*windows.values()))) if windows else [])
    has_single_change = (edition.year, dataset.name) == (2022, "dataset1")
    solutions = []
    for problem in problems:
        window_verdicts = list(islice(verdicts, len(windows.get(problem.id, []))))
        solutions.append(_build_solution(window_verdicts, problem.paragraphs, has_single_change))
    write_solutions(problems, solutions, directory, edition)
    return len(solutions), errors
