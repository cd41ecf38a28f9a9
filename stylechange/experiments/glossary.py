"""Link each term of the index's glossary to the chapters that define it.

A chapter defines a term by setting it in italics or bold. `make outputs` runs this module.
"""

import re
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nltk.stem.snowball import EnglishStemmer

from stylechange.experiments.publishing import REPOSITORY_ROOT

NOTEBOOK_DIRECTORY = REPOSITORY_ROOT / "nbs"
GLOSSARY_HEADER = "| Term | Meaning | Chapter |\n|---|---|---|\n"
GLOSSARY_ROW = re.compile(r"^\| (?P<term>[^|]+) \| (?P<meaning>[^|]+) \|[^|]*\|$", re.MULTILINE)
EMPHASIS = re.compile(r"(?<![*\w])\*{1,2}(\w[^*\n]*)\*")


def _normalize_term(term: str) -> str:
    """Stem the words of `term`, so that "calibrated" matches "Calibration"."""
    return " ".join(map(EnglishStemmer().stem, re.findall(r"\w+", term)))


def collect_defined_terms() -> dict[Path, set[str]]:
    """Collect each chapter's emphasized terms, by its path relative to the index."""
    terms = {}
    for path in sorted(NOTEBOOK_DIRECTORY.glob("[0-9]*/*.ipynb")):
        cells = nbformat.read(path, 4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        terms[path.relative_to(NOTEBOOK_DIRECTORY)] = set(
            map(_normalize_term, EMPHASIS.findall(text))
        )
    return terms


def link_glossary(text: str, defined_terms: Mapping[Path, set[str]]) -> str:
    """Rewrite the last column of the glossary in `text`. A row may list terms, with commas.

    Raises:
        ValueError: If no chapter defines any term of a row.
    """

    def link_row(row: re.Match[str]) -> str:
        row_terms = set(map(_normalize_term, [row["term"], *row["term"].split(",")]))
        paths = [path for path, terms in defined_terms.items() if terms & row_terms]
        if not paths:
            raise ValueError(f"no chapter sets the glossary term {row['term']!r} in italics")
        links = ", ".join(f"[{int(path.name[:2])}]({path.as_posix()})" for path in paths)
        return f"| {row['term']} | {row['meaning']} | {links} |"

    before, header, rows = text.partition(GLOSSARY_HEADER)
    return before + header + GLOSSARY_ROW.sub(link_row, rows)


def refresh_glossary() -> None:
    """Rewrite the glossary's links in `nbs/index.ipynb`."""
    path = NOTEBOOK_DIRECTORY / "index.ipynb"
    index = nbformat.read(path, 4)
    (cell,) = (cell for cell in index.cells if GLOSSARY_HEADER in cell.source)
    cell.source = link_glossary(cell.source, collect_defined_terms())
    nbformat.write(index, path)


if __name__ == "__main__":
    refresh_glossary()
