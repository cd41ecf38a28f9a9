"""The command behind the `make` targets. Run it from the root of a checkout."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from stylechange.cli.main import run_command


class Command(NamedTuple):
    """A function in this package, which is imported only if it is run, and the options it takes."""

    function: str
    options: str
    help: str


COMMANDS = {
    "reproduce": Command(
        "strom2021.commands:reproduce_paper",
        "data test profile settings",
        "regenerate the tables and figures of Strøm 2021",
    ),
    "locate-corpus": Command(
        "strom2021.commands:locate_corpus", "", "download PAN 2021, or exit with status 3"
    ),
    "tune": Command(
        "strom2021.commands:run_model_selection",
        "data profile minutes",
        "try the paper's candidate classifiers, and search for LightGBM's settings",
    ),
    "claims": Command(
        "strom2021.commands:evaluate_claims", "data profile", "test the paper's claims"
    ),
    "reproduce-2018": Command(
        "zlatkova2018.commands:reproduce_2018",
        "data profile cnn pan21 pan24 pan25 parts",
        "regenerate the tables and figures of Zlatkova et al. 2018",
    ),
    "leaderboard": Command(
        "joint.commands:run_leaderboard", "data profile", "score the bundled models on PAN 2021"
    ),
    "comparisons": Command(
        "joint.comparisons:run_comparisons", "data profile", "compare encodings of a pair's rates"
    ),
    "editions": Command(
        "joint.commands:run_editions",
        "pan24 pan25 neural pairs",
        "train and score the joint models on later editions",
    ),
    "pan21-neural": Command(
        "joint.commands:rebuild_pan21_neural", "data", "rebuild that bundled model"
    ),
    "pan25": Command(
        "joint.pan25:rebuild_pan25",
        "pan25 texts trial model",
        "rebuild and score the sentence-level model",
    ),
    "general": Command(
        "pooled.commands:rebuild_general",
        "texts trial pan21 pan24",
        "rebuild and score the default model",
    ),
    "attribution": Command(
        "attribution.commands:attribution", "texts trial", "refit and score compare's calibration"
    ),
    "forms": Command("forms:run_forms", "trial", "score detect on documents saved in many forms"),
    "course-data": Command(
        "course_data:write_course_data", "data model", "rewrite the chapters' real numbers"
    ),
    "bench": Command(
        "bench.commands:run_benchmark_parts", "data trial parts", "measure speed and memory"
    ),
    "assignments": Command(
        "exercises.assignments:write_assignments", "", "write notebooks that nbgrader can mark"
    ),
    "docs": Command("publishing:refresh_docs", "", "copy the current tables into the docs"),
}


def parse_path(argument: str) -> Path:
    """Convert `argument` to a path, expanding `~`."""
    return Path(argument).expanduser()


def parse_minutes(argument: str) -> int:
    """Convert `argument` to a positive integer."""
    if int(argument) < 1:
        raise ValueError(argument)
    return int(argument)


def parse_flag(argument: str) -> bool:
    """Convert "0" to False, and any other `argument` to True."""
    return argument != "0"


OPTIONS: dict[str, dict[str, Any]] = {
    "data": {
        "type": parse_path,
        "help": "the corpus, as a directory or zip; by default it is downloaded",
    },
    "test": {"type": parse_path, "help": "a directory of labelled test documents, for Table 3"},
    "profile": {
        "choices": ("full", "quick", "stored", "sample"),
        "default": "full",
        "help": "all of the corpus (the default), a tenth of it, the full run's stored "
        "probabilities (reproduce only), or the bundled sample",
    },
    "model": {
        "type": parse_path,
        "help": "for course-data, a fitted strom2021 (default: that of the full reproduction); "
        "for pan25, the model to compare with (default: general)",
    },
    "settings": {"type": parse_path, "help": "LightGBM's settings, from tune"},
    "minutes": {
        "type": parse_minutes,
        "default": 6,
        "help": "the budget of each search (default: 6)",
    },
    "cnn": {"type": parse_flag, "default": True, "help": "0 leaves out the slow rows with a CNN"},
    "neural": {"type": parse_flag, "default": False, "help": "1 trains joint-neural"},
    "pairs": {"type": parse_flag, "default": False, "help": "1 trains it on pairs of 2024 hard"},
    "pan21": {"type": parse_path, "help": "PAN 2021, as a directory or zip"},
    "pan24": {"type": parse_path, "help": "PAN 2024, as a directory or zip"},
    "pan25": {"type": parse_path, "help": "PAN 2025, as a directory or zip"},
    "texts": {
        "type": parse_path,
        "help": "a directory of JSON Lines texts with known authors, to train on",
    },
    "trial": {"type": parse_path, "help": "a directory of other such texts, to score on"},
    "parts": {"help": "the parts to run, with commas between them (default: all)"},
}


def main(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name, and return its exit status."""
    parser = argparse.ArgumentParser(prog="python -m stylechange.experiments", description=__doc__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.help, description=command.help)
        subparser.set_defaults(function=command.function)
        for option in command.options.split():
            subparser.add_argument(f"--{option}", **OPTIONS[option])
    options = vars(parser.parse_args(arguments))
    function = resolve_name(f"stylechange.experiments.{options.pop('function')}")
    return run_command(function, **options)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
