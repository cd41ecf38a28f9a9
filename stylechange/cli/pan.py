"""The commands for PAN's file formats: `stylechange train`, `predict` and `evaluate`."""

import os
from functools import cache
from pathlib import Path

from stylechange.api.models import (
    create_system,
    get_bundled_directory,
    load_model,
    resolve_model_directory,
)
from stylechange.core.systems import LocalizingSystem
from stylechange.joint.sizes import choose_size
from stylechange.pan.corpora import read_corpus
from stylechange.pan.datasets import (
    find_datasets,
    infer_labelled_edition,
    infer_unlabelled_edition,
)
from stylechange.pan.editions import EDITIONS, infer_dataset_name
from stylechange.pan.files import format_evaluation
from stylechange.pan.solving import solve_dataset
from stylechange.pan.submissions import score_submission
from stylechange.utils.errors import InputError, escape_control_characters
from stylechange.utils.files import read_json, write_bytes, write_json
from stylechange.utils.manifests import MANIFEST, read_manifest


def get_default_model(year: int) -> str:
    """Return the best bundled model for the edition of `year`, among those without torch.

    `pan21` was trained on StackExchange, the source of every edition up to 2022, and leads even on
    its single sentences. Reddit's paragraphs suit `general`, and `pan25` was trained on sentences.
    `tests/api/test_default_models.py` checks the choice on each available corpus.
    """
    if EDITIONS[year].is_sentence_level:
        return "pan25"
    return "pan21" if year <= 2022 else "general"


def _print_line(text: str) -> None:
    print(escape_control_characters(text), flush=True)


def _require_writable_directory(directory: Path) -> None:
    """Raise `InputError` if `directory` cannot be written, before hours of work start."""
    existing = next(path for path in (directory, *directory.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{existing} is not a writable directory", directory)


def train(
    data: Path,
    system: str,
    output: Path,
    edition: int | None,
    size: str | None = None,
    **settings: object,
) -> None:
    """Fit the named `system` on the training split of `data`, and save it in `output`.

    `joint-neural` uses the preset `size`, unless constructor `settings` are given.
    """
    if size and system != "joint-neural":
        raise InputError(f"--size is for joint-neural, but --system is {system}")
    _require_writable_directory(output)
    first_dataset, *_ = find_datasets(data, "problems", "train").values()
    trained_on = infer_labelled_edition(first_dataset, edition)
    corpus = read_corpus(data, "train", edition)
    if system == "joint-neural" and not settings:
        settings, description = choose_size(size, corpus, trained_on.is_sentence_level)
        print(description, flush=True)
    model = create_system(system, **settings)
    if isinstance(model, LocalizingSystem):
        max_authors = max(len(set(document.truth.authors)) for document in corpus)
        model.max_authors = max(trained_on.max_authors, max_authors)
    model.fit(corpus).save(output)
    write_json(output / MANIFEST, read_json(output / MANIFEST) | {"edition": trained_on.year})
    _print_line(f"Trained {system} on {len(corpus):,} documents; saved in {output}")


def predict(
    input: Path, output: Path, model: str | Path | None, split: str | None, edition: int | None
) -> None:
    """Write a solution for each problem under `input`.

    Errors of single problems are raised together at the end. A dataset in a subdirectory of `input`
    is written to the same subdirectory of `output`, as PAN expects.
    """
    _require_writable_directory(output)
    datasets = find_datasets(input, "problems", split)
    trained_on = read_manifest(resolve_model_directory(model)).get("edition") if model else None
    # Infer all editions first, so that an ambiguous one leaves no partial submission.
    editions = {
        name: EDITIONS[edition] if edition else infer_unlabelled_edition(dataset, trained_on)
        for name, dataset in datasets.items()
    }
    load_cached_model, errors = cache(load_model), []
    for name, dataset in datasets.items():
        year = editions[name].year
        default = get_default_model(year)
        system = load_cached_model(model or get_bundled_directory(default))
        if year != 2018 and not isinstance(system, LocalizingSystem):
            raise InputError(
                f"can't place changes, as PAN {year} requires; --edition 2018 does not", model
            )
        title = f"PAN {year} {name}".strip()
        _print_line(f"Solving {title} with the model {model or default}")
        directory = output if name == infer_dataset_name(input.absolute()) else output / name
        count, dataset_errors = solve_dataset(system, dataset, editions[name], directory)
        _print_line(f"Wrote {count:,} of {len(dataset.problems):,} solutions to {directory}")
        errors += dataset_errors
    if errors:
        raise ExceptionGroup("unusable problems", errors)


def evaluate(
    predictions: Path, truth: Path, output: Path | None, split: str | None, edition: int | None
) -> None:
    """Print PAN's scores, and write them to the edition's score file in `output`."""
    scores, scored_as = score_submission(predictions, truth, split, edition)
    text = format_evaluation(scores)
    print(text, end="")
    if output:
        write_bytes(output / scored_as.scores_file, text.encode())
