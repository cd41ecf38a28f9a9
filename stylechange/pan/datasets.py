"""Finding PAN's files in a directory or zip, and inferring their edition.

Copies of a corpus differ in the depth and names of their directories, so directories are found by
their contents. Ids restart in every split and dataset, so two are never merged.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath

from stylechange.pan.editions import (
    AUTHORS,
    EDITIONS,
    LEVELS,
    MULTI_AUTHOR,
    Edition,
    infer_dataset_name,
    infer_split,
    infer_year,
)
from stylechange.pan.files import is_2018_file, read_paragraphs
from stylechange.utils.errors import InputError
from stylechange.utils.files import File, list_files, read_json

_ID = r"(\w[\w-]*)"
_FILE_NAME_PATTERNS = {
    "problems": re.compile(rf"problem-{_ID}\.txt", re.IGNORECASE),
    "truths": re.compile(rf"truth-problem-{_ID}\.json|problem-{_ID}\.truth", re.IGNORECASE),
    "solutions": re.compile(rf"solution-problem-{_ID}\.json|problem-{_ID}\.truth", re.IGNORECASE),
}

# The edition is inferred from many files, so that one with a missing key is reported as invalid
# instead of being attributed to another year.
SAMPLED_FILE_COUNT = 50
# A line holds several sentences if this occurs in it: in 1% of the lines of 2025, and in 63% or
# more of those of 2018, 2021 and 2024.
_SENTENCE_BREAK = re.compile(r"""[.?!…]["'”’)]{0,3}\s+["'“‘(]{0,3}[A-Z]""")
MAX_MULTI_SENTENCE_FRACTION = 0.3
# Where no name suggests a sentence-level edition, it is inferred only from this many lines or more.
MIN_UNNAMED_LINE_COUNT = 20


@dataclass
class Dataset:
    """One directory's files of each kind, by id in numerical order. Ids keep leading zeros."""

    name: str
    directory: Path
    problems: dict[str, File] = field(default_factory=dict)
    truths: dict[str, File] = field(default_factory=dict)
    solutions: dict[str, File] = field(default_factory=dict)


def _index_datasets(path: str | Path) -> dict[PurePosixPath, Dataset]:
    """Group the PAN files under `path` by directory."""
    files, datasets = list_files(path), {}
    for name in sorted(files, key=lambda name: (len(name.name), name.name)):
        if name.parent not in datasets:
            directory = Path(str(files[name])).parent
            datasets[name.parent] = Dataset(infer_dataset_name(directory.absolute()), directory)
        for kind, pattern in _FILE_NAME_PATTERNS.items():
            if match := pattern.fullmatch(name.name):
                getattr(datasets[name.parent], kind)[match[1] or match[2]] = files[name]
    return dict(sorted(datasets.items()))


def find_datasets(path: str | Path, kind: str, split: str | None = None) -> dict[str, Dataset]:
    """Find the datasets of `split` under `path` that have files of `kind`, by dataset name.

    `kind` is `"problems"`, `"truths"` or `"solutions"`.
    """
    datasets = {
        name: dataset for name, dataset in _index_datasets(path).items() if getattr(dataset, kind)
    }
    if not datasets:
        raise InputError(f"holds no PAN {kind}", path)
    selected = [dataset for name, dataset in datasets.items() if split in (None, infer_split(name))]
    if split == "train" and not any(map(infer_split, datasets)):
        selected = list(datasets.values())  # With no named split, all data is training data.
    by_name = {dataset.name: dataset for dataset in selected}
    if selected and len(by_name) == len(selected):
        return by_name
    paths = ", ".join(map(str, datasets))
    if split:
        raise InputError(f"expected one {split} directory of {kind}; found {paths}", path)
    raise InputError(f"holds {kind} in several directories ({paths}); name one, or a split", path)


def is_2018(dataset: Dataset) -> bool:
    """Return whether `dataset` has `.truth` files."""
    return any(map(is_2018_file, dataset.truths.values()))


def _has_sentence_lines(dataset: Dataset, min_line_count: int = 1) -> bool:
    """Return whether the problems have one sentence per line, and `min_line_count` lines."""
    lines = []
    for file in islice(dataset.problems.values(), SAMPLED_FILE_COUNT):
        with suppress(InputError):  # An invalid file is reported when the corpus is read.
            lines += read_paragraphs(file)
    multi_sentence_count = sum(bool(_SENTENCE_BREAK.search(line)) for line in lines)
    is_sentence_level = multi_sentence_count <= MAX_MULTI_SENTENCE_FRACTION * len(lines)
    return is_sentence_level and len(lines) >= min_line_count


def _infer_level_year(dataset: Dataset) -> int:
    """Infer 2024, 2025 or 2026: a line is a paragraph in 2024, and a sentence from 2025."""
    year = infer_year(dataset.directory.absolute(), (2024, 2025, 2026))
    return year or (2025 if _has_sentence_lines(dataset) else 2024)


def _infer_labeled_year(dataset: Dataset) -> int:
    if is_2018(dataset):
        return 2018
    truths = islice(dataset.truths.values(), SAMPLED_FILE_COUNT)
    keys = {key for file in truths for key in read_json(file)}
    if AUTHORS in keys:
        return 2022 if dataset.name.startswith("dataset") or MULTI_AUTHOR not in keys else 2021
    if MULTI_AUTHOR in keys or dataset.name.startswith("dataset-"):
        return 2020
    if dataset.name in LEVELS:
        return _infer_level_year(dataset)
    if dataset.name:
        return 2023
    year = infer_year(dataset.directory.absolute(), (2023, 2025, 2026))
    return year or (2025 if _has_sentence_lines(dataset, MIN_UNNAMED_LINE_COUNT) else 2023)


def infer_labelled_edition(dataset: Dataset, year: int | None = None) -> Edition:
    """Return the edition of `year`, or infer it from the dataset's truth files and name."""
    if year and year not in EDITIONS:
        raise InputError(f"year={year} is not supported; expected one of {list(EDITIONS)}")
    return EDITIONS[year or _infer_labeled_year(dataset)]


def infer_unlabelled_edition(dataset: Dataset, trained_on: int | None = None) -> Edition:
    """Infer the edition of problems that may have no labels.

    In order of precedence: the truth files, the dataset's name, a year in the path,
    `trained_on`, which is the edition of the user's model, and the sentences per line.
    """
    if dataset.truths or dataset.name in (*LEVELS, "dataset-narrow", "dataset-wide"):
        return infer_labelled_edition(dataset)
    candidate_years = (2022, 2023) if dataset.name else tuple(EDITIONS)
    year = infer_year(dataset.directory.absolute(), candidate_years) or trained_on
    if year in candidate_years:
        return EDITIONS[year]
    if dataset.name:
        raise InputError(
            f"ambiguous edition of {dataset.name}; add --edition 2022 or --edition 2023",
            dataset.directory,
        )
    return EDITIONS[2025 if _has_sentence_lines(dataset, MIN_UNNAMED_LINE_COUNT) else 2021]
