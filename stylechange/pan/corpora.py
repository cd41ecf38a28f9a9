"""Reading PAN's corpora as lists of documents, and writing documents as PAN's files."""

from dataclasses import replace
from pathlib import Path

from stylechange.core.documents import Corpus, Document
from stylechange.pan.alignment import find_text_indices, realign_labels
from stylechange.pan.datasets import Dataset, find_datasets, infer_labelled_edition
from stylechange.pan.editions import Edition
from stylechange.pan.files import (
    extract_paragraphs,
    read_2018_document,
    read_aligned_truth,
    read_units,
    write_labels,
)
from stylechange.utils.cache import hash_json
from stylechange.utils.errors import InputError
from stylechange.utils.files import write_bytes


def write_corpus(corpus: Corpus, folder: str | Path) -> None:
    """Write documents as PAN 2021 files, which `stylechange train` and `read_corpus` can read.

    Args:
        corpus: The documents. One without labels gets no truth file, as in a test set.
        folder: Where `problem-N.txt` and `truth-problem-N.json` go. It is created if need be.

    Raises:
        InputError: If PAN's format can't hold one of the documents. Nothing is written then.
    """
    for document in corpus:
        name = f"problem-{document.id}"
        if any("\n" in paragraph or not paragraph.strip() for paragraph in document.paragraphs):
            raise InputError("a paragraph is blank or multiline; expected one line of text", name)
        if document.labels and not document.labels.authors:
            raise InputError("labels.authors is empty; PAN 2021 requires one per paragraph", name)
    for document in corpus:
        text = "\n".join(document.paragraphs)
        write_bytes(Path(folder, f"problem-{document.id}.txt"), text.encode())
        if document.labels:
            write_labels(Path(folder, f"truth-problem-{document.id}.json"), document.labels)


def check_file_pairs(dataset: Dataset, edition: Edition) -> None:
    """Raise `InputError` for a text without a truth file, or the reverse.

    Skipping it would change the scores.
    """
    for id, truth_file in dataset.truths.items():
        if id not in dataset.problems:
            raise InputError(f"problem-{id}.txt is missing", truth_file)
    for id, text_file in dataset.problems.items():
        if id not in dataset.truths:
            raise InputError(f"{edition.format_file_name('truth', id)} is missing", text_file)


def _read_document(id: str, dataset: Dataset, edition: Edition) -> Document:
    """Read one labelled document, without its blank units."""
    text_file, truth_file = dataset.problems[id], dataset.truths[id]
    if edition.year == 2018:
        return read_2018_document(id, text_file, truth_file)
    units = read_units(text_file, edition)
    if not (paragraphs := extract_paragraphs(units, text_file)):
        raise InputError("the file is empty", text_file)
    labels, indices = read_aligned_truth(truth_file, units, edition.keys)
    if len(indices) > len(paragraphs):
        labels = realign_labels(labels, indices, find_text_indices(units))
    return Document(id, paragraphs, labels)


def read_dataset(dataset: Dataset, edition: Edition) -> Corpus:
    """Read the labelled documents of `dataset`."""
    check_file_pairs(dataset, edition)
    return [_read_document(id, dataset, edition) for id in dataset.problems]


def read_corpus(path: str | Path, split: str | None = None, year: int | None = None) -> Corpus:
    """Read the labelled documents of a PAN corpus.

    Args:
        path: A directory, a zip, a directory of zips, or a path in a zip, like `pan24.zip/hard`.
        split: `"train"`, `"validation"` or `"test"`. It can be left out if there is only one.
        year: The edition, if the truth files don't tell it.

    Returns:
        A list of `Document`, in the order of their ids. Several datasets are read as one list,
        with the dataset's name before each id.

    Raises:
        InputError: If a file is missing or damaged, or its labels don't fit its text.
    """
    datasets = find_datasets(path, "problems", split)
    return [
        replace(document, id=f"{name}-{document.id}") if len(datasets) > 1 else document
        for name, dataset in datasets.items()
        for document in read_dataset(dataset, infer_labelled_edition(dataset, year))
    ]


def read_level(path: str | Path, level: str, split: str) -> Corpus:
    """Read one difficulty `level` of PAN 2024 or a later edition."""
    datasets = find_datasets(path, "problems", split)
    if level not in datasets:
        raise InputError(f"has no {split} directory for the level {level}", path)
    return read_dataset(datasets[level], infer_labelled_edition(datasets[level]))


def hash_corpus(corpus: Corpus) -> str:
    """Hash the texts and labels of `corpus`, independently of its ids and file layout."""
    labels = [document.truth.authors or document.truth.changes for document in corpus]
    return hash_json(list(zip([document.paragraphs for document in corpus], labels)))
