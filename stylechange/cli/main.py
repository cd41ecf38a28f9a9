"""The `stylechange` command: argument parsing and error reporting.

Each subcommand imports its dependencies lazily, so `--help` does not load even NumPy.
"""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from stylechange import __version__
from stylechange.api.models import BUNDLED_MODELS, SYSTEMS
from stylechange.cli import compare as compare_command
from stylechange.cli import detect as detect_command
from stylechange.pan.editions import EDITIONS, SPLIT_NAMES
from stylechange.utils.errors import InputError, escape_control_characters

EXIT_INTERRUPTED = 130  # 128 + SIGINT, as in shells.
USER_ERRORS = (InputError, OSError, ModuleNotFoundError)


def _run_pan_command(name: str, **arguments: object) -> None:
    resolve_name(f"stylechange.cli.pan:{name}")(**arguments)


def _add_pan_parser(subparsers: Any, name: str, description: str) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(name, help=description, description=description)
    parser.set_defaults(run=partial(_run_pan_command, name))
    parser.add_argument(
        "--edition",
        type=int,
        choices=EDITIONS,
        metavar="YEAR",
        help=f"if it cannot be inferred: {', '.join(map(str, EDITIONS))}",
    )
    return parser


def _add_pan_parsers(subparsers: Any) -> None:
    """Add `train`, `predict` and `evaluate`, with the short flags that PAN prescribes."""
    train = _add_pan_parser(subparsers, "train", "Fit a system on a PAN corpus, and save it.")
    train.add_argument("data", metavar="DATA", type=Path, help="a PAN directory or zip")
    train.add_argument("--system", required=True, choices=SYSTEMS)
    train.add_argument("-o", "--output", required=True, type=Path, help="the model directory")
    train.add_argument(
        "--size",
        choices=("small", "large"),
        help="of joint-neural (default: large on a GPU, and otherwise small)",
    )

    predict = _add_pan_parser(subparsers, "predict", "Write a solution for each PAN problem.")
    predict.add_argument("-i", "--input", required=True, type=Path, help="holds problem-N.txt")
    predict.add_argument("-o", "--output", required=True, type=Path, help="for the solutions")
    predict.add_argument(
        "--model",
        help=f"{', '.join(BUNDLED_MODELS)} or a directory from `train` "
        "(default: the bundled model without torch that does best on that edition)",
    )

    evaluate = _add_pan_parser(subparsers, "evaluate", "Score solutions as PAN's evaluator does.")
    evaluate.add_argument(
        "-p", "--predictions", required=True, type=Path, help="holds solution-problem-N.json"
    )
    evaluate.add_argument(
        "-t", "--truth", required=True, type=Path, help="holds truth-problem-N.json"
    )
    evaluate.add_argument("-o", "--output", type=Path, help="the directory for the score file")

    for parser in (predict, evaluate):
        parser.add_argument("--split", choices=SPLIT_NAMES, help="if there are several")


def build_parser() -> argparse.ArgumentParser:
    description = "Find where the author of a text changes."
    parser = argparse.ArgumentParser(prog="stylechange", description=description)
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    detect_command.add_parser(subparsers)
    compare_command.add_parser(subparsers)
    _add_pan_parsers(subparsers)
    return parser


def run_command(run: Callable[..., object], **arguments: object) -> int:
    """Call `run`, and return an exit status.

    Each error in the user's files or installation becomes a line on standard error. Any other
    exception is a bug, and keeps its traceback.
    """
    try:
        run(**arguments)
    except BrokenPipeError:  # The reading process, such as `head`, has exited.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (*USER_ERRORS, ExceptionGroup) as raised:
        for error in raised.exceptions if isinstance(raised, ExceptionGroup) else [raised]:
            if not isinstance(error, USER_ERRORS):
                raise
            message = str(error)
            if isinstance(error, OSError) and error.filename:
                message = f"{error.filename}: {error.strerror}"
            print(f"stylechange: {escape_control_characters(message)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("stylechange: interrupted; run the same command to resume", file=sys.stderr)
        return EXIT_INTERRUPTED
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the subcommand in `arguments`, and return its exit status."""
    # Limit OpenMP's busy-waiting, which makes LightGBM very slow on a loaded machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    # Skip the garbage collection at interpreter exit, which is a tenth of a short run.
    atexit.register(gc.freeze)
    return run_command(**vars(build_parser().parse_args(arguments)))
