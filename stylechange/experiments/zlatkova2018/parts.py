"""Measuring single rows again, and merging them into the stored results.

The whole reproduction takes hours, and a change to one base model touches few of its rows.
"""

from collections.abc import Sequence
from pathlib import Path

from stylechange.experiments.plots import apply_plot_style
from stylechange.experiments.publishing import refresh_docs
from stylechange.experiments.running import PROFILE_FRACTIONS, get_output_directory
from stylechange.experiments.splits import load_run
from stylechange.experiments.zlatkova2018 import reuse, tables
from stylechange.experiments.zlatkova2018.configurations import (
    Configuration,
    build_table4_configurations,
    get_accuracies,
    get_lightgbm_caps,
    score_configurations,
)
from stylechange.experiments.zlatkova2018.surrogate import SURROGATE_SIZE, build_surrogate
from stylechange.pan.corpora import hash_corpus
from stylechange.utils.errors import InputError
from stylechange.utils.files import read_json, write_json

PARTS = [f"table4.{row}" for row in tables.ROW_NAMES]
PARTS += [f"stand_in.{row}" for row in reuse.PAPER_EXTERNAL]


def _update_table4(selected: dict[str, Configuration], data: Path | None, profile: str) -> None:
    path = get_output_directory(profile) / "zlatkova2018.json"
    results = read_json(path)
    train, validation, _ = load_run(data, PROFILE_FRACTIONS[profile])
    if results["corpus"] != {"train": hash_corpus(train), "validation": hash_corpus(validation)}:
        raise InputError(
            "was measured on other documents (corpus hashes differ); give the same DATA", path
        )
    results["scores"] |= score_configurations(selected, train, validation)
    results["table4"] = get_accuracies(results["scores"])
    results["lightgbm_caps"] |= get_lightgbm_caps(selected)
    write_json(path, results)
    tables.publish_results(results, path.with_suffix(""))
    print(tables.build_table4(results))


def _update_surrogate(selected: dict[str, Configuration], pan21: Path | None, profile: str) -> None:
    path = get_output_directory(profile) / "reuse.json"
    results = read_json(path)
    train, validation, _ = load_run(pan21)
    splits = build_surrogate(train + validation, round(SURROGATE_SIZE * PROFILE_FRACTIONS[profile]))
    sizes, expected = [len(split) for split in splits], results["stand_in_sizes"]
    if sizes != expected:
        reason = f"surrogate split sizes are {sizes}; expected {expected}: give the same PAN21"
        raise InputError(reason, path)
    results["stand_in"] |= score_configurations(selected, *splits)
    results["lightgbm_caps"] |= get_lightgbm_caps(selected)
    write_json(path, results, indent=None)
    reuse.publish_results(results, path.with_suffix(""))
    print(reuse.build_surrogate_table(results))


def measure_parts(
    parts: Sequence[str], data: Path | None, pan21: Path | None, profile: str
) -> None:
    """Measure these `PARTS` again, and rewrite their results files and tables.

    Args:
        parts: Rows of Table 4, which need `data`, and of the surrogate's table, which need `pan21`.
        data: PAN 2018.
        pan21: The corpus that the surrogate is drawn from.
        profile: That of the stored results.
    """
    configurations = build_table4_configurations(profile)
    selected: dict[str, dict[str, Configuration]] = {"table4": {}, "stand_in": {}}
    for part in parts:
        if part not in PARTS:
            raise InputError(f"PARTS: there is no {part}; choose from {', '.join(PARTS)}")
        table, _, row = part.partition(".")
        selected[table][row] = configurations[row]
    if selected["stand_in"] and not pan21:
        raise InputError("PAN21 is not set; the stand_in rows need PAN21=directory-or-zip")
    apply_plot_style()
    if selected["table4"]:
        _update_table4(selected["table4"], data, profile)
    if selected["stand_in"]:
        _update_surrogate(selected["stand_in"], pan21, profile)
    if profile == "full":
        refresh_docs()
