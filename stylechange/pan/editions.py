"""PAN's editions, and inferring the dataset, split and year from a path.

The question, the unit of text and the files changed from year to year, and no file states its
year. We call every unit a paragraph, even where it is a sentence. A *dataset* is one of the parts
that an edition scores separately, such as `hard`.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

MULTI_AUTHOR, CHANGES, AUTHORS = "multi-author", "changes", "paragraph-authors"
LEVELS = ("easy", "medium", "hard")


@dataclass(frozen=True)
class Edition:
    """The file format and limits of one year's task."""

    year: int
    keys: tuple[str, ...]  # The JSON keys in its truth files.
    separator: str = "\n"  # The paragraph separator.
    max_authors: int = 4
    scores_file: str = "evaluation.prototext"

    @property
    def counts_blank_units(self) -> bool:
        """Whether its verifier counts separators. 2018 has none, and that of 2021 is faulty."""
        return self.year not in (2018, 2021)

    @property
    def is_sentence_level(self) -> bool:
        """Whether the unit of all its datasets is the sentence."""
        return self.year >= 2025

    def format_file_name(self, kind: str, id: str) -> str:
        """Return the file name of a `"truth"` or `"solution"`. In 2018 they are the same."""
        return f"problem-{id}.truth" if self.year == 2018 else f"{kind}-problem-{id}.json"


EDITIONS = {
    2018: Edition(2018, (CHANGES,)),
    2020: Edition(
        2020, (MULTI_AUTHOR, CHANGES), "\n\n", max_authors=3, scores_file="evaluation.txt"
    ),
    2021: Edition(2021, (MULTI_AUTHOR, CHANGES, AUTHORS), scores_file="evaluation.txt"),
    2022: Edition(2022, (CHANGES, AUTHORS), max_authors=5),
    **{year: Edition(year, (CHANGES,)) for year in (2023, 2024, 2025, 2026)},
}

SPLIT_NAMES = {"train": "train(ing)?", "validation": "val(id(ation)?)?|dev", "test": "test(ing)?"}

_DATASET_PATTERN = re.compile(
    rf"""
    (?: ^ | / | \d\d[-_] | [-_](?=dataset) )  # A directory's whole name, or its end.
    ( easy | medium | hard | dataset(?:[123]|-narrow|-wide) )
    (?: [-_/] (?:{"|".join(SPLIT_NAMES.values())}) )? $  # Only a split's name may follow.
    """,
    re.VERBOSE,
)
_YEAR_PATTERN = re.compile(r"(?<![a-z])pan[-_ ]?(?:20)?(\d\d)(?!\d)")


def infer_dataset_name(directory: PurePath) -> str:
    """Infer the dataset name from the path `directory`, or return an empty string."""
    match = _DATASET_PATTERN.search(directory.as_posix().lower().replace(".zip", ""))
    return match[1] if match else ""


def infer_split(directory: PurePath) -> str | None:
    """Infer the split from the last component of `directory` that names one."""
    for part in reversed(directory.parts):
        for split, names in SPLIT_NAMES.items():
            if re.search(f"(?<![a-z])({names})(?![a-z])", part.lower()):
                return split
    return None


def infer_year(directory: PurePath, candidate_years: Collection[int]) -> int | None:
    """Infer one of `candidate_years` from the last name such as `pan22` in `directory`."""
    years = [2000 + int(digits) for digits in _YEAR_PATTERN.findall(directory.as_posix().lower())]
    return next((year for year in reversed(years) if year in candidate_years), None)
