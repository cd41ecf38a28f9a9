"""Running an experiment's notebook through papermill, and publishing its outputs."""

import logging
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
import papermill
from traitlets.config import Config

from stylechange.experiments.measuring import measure_cost
from stylechange.experiments.publishing import refresh_docs
from stylechange.experiments.zenodo import PAN21_RECORD, RecordUnavailableError, download_record
from stylechange.pan.corpora import read_corpus
from stylechange.utils.cache import get_cache_directory
from stylechange.utils.errors import InputError

NOTEBOOKS = Path("nbs/experiments")
# The fraction of each split's documents that a profile uses.
PROFILE_FRACTIONS = {"full": 1.0, "quick": 0.1, "sample": 1.0, "stored": 1.0}
USER_ERROR_TYPES = (InputError, OSError, subprocess.CalledProcessError)


def get_output_directory(profile: str) -> Path:
    """Return the output directory of `profile`. Only a full run writes to `figures/` itself."""
    return Path("figures") if profile == "full" else Path("figures", profile)


def find_corpus(data: Path | None, record: int = PAN21_RECORD) -> Path | None:
    """Return `data`, or else the downloaded `record`, or None if it is unavailable."""
    if data:
        return data
    try:
        return download_record(record)
    except RecordUnavailableError as error:
        print(f"\nNo DATA was given, and the corpus can't be downloaded. {error}\n")
        return None


def choose_corpus(
    data: Path | None, profile: str, plans: Mapping[str, str], record: int = PAN21_RECORD
) -> tuple[Path | None, str]:
    """Print the plan, and return a readable corpus and the profile that will run.

    `plans` gives the expected time and downloads of each supported profile. Without a corpus, the
    fallback is "stored" if `plans` has that profile, and otherwise "sample".
    """
    if profile not in plans:
        raise InputError(f"PROFILE={profile} is not supported; expected one of {', '.join(plans)}")
    needs_corpus = profile in ("full", "quick")
    if data and not needs_corpus:
        raise InputError(f"PROFILE={profile} takes no DATA; choose full or quick")
    corpus = find_corpus(data, record) if needs_corpus else None
    if needs_corpus and corpus is None:
        profile = "stored" if "stored" in plans else "sample"
    print(plans[profile], f"The cache is in {get_cache_directory()}", sep="\n", flush=True)
    if corpus is None:
        return None, profile
    for split in ("train", "validation"):
        read_corpus(corpus, split)  # A bad corpus should fail now, with its own message.
    return corpus, profile


def _is_user_error(type_name: str, types: Sequence[type] = USER_ERROR_TYPES) -> bool:
    """Return whether `type_name`, all that a kernel reports of a type, is a subclass of `types`."""
    return any(
        error_type.__name__ == type_name or _is_user_error(type_name, error_type.__subclasses__())
        for error_type in types
    )


def execute_notebook(notebook: Path, parameters: Mapping[str, Any]) -> nbformat.NotebookNode:
    """Execute `notebook` with `parameters`, showing its progress bars in the terminal."""
    if not notebook.is_file():
        raise InputError("not found; run this from the root of a checkout", notebook)
    # papermill only warns of a misspelt parameter, and then runs the default.
    if unknown := parameters.keys() - papermill.inspect_notebook(str(notebook)).keys():
        raise InputError(f"has no parameter {', '.join(sorted(unknown))}", notebook)
    values = {
        name: str(value.absolute()) if isinstance(value, Path) else value
        for name, value in parameters.items()
    }
    print(f"Running {notebook}", flush=True)
    try:
        return papermill.execute_notebook(
            notebook,
            None,
            values,
            kernel_name="python3",
            cwd=notebook.parent,
            progress_bar=False,
            stderr_file=sys.stderr,
            config=Config({"KernelManager": {"transport_encryption": "auto"}}),
        )
    except KeyboardInterrupt:
        logging.getLogger("asyncio").disabled = True  # Or it reports the abandoned cell at length.
        raise
    except papermill.PapermillExecutionError as error:
        if not _is_user_error(error.ename):
            raise
        raise InputError(error.evalue) from error


def run_experiment(name: str, parameters: Mapping[str, Any], profile: str, headline: str) -> None:
    """Run `nbs/experiments/<name>.ipynb`, and print the table in the file `headline`.

    The notebook gets one more parameter, `output`: an empty directory that stands for `figures/`.
    Its contents are published only on success, so an interrupted experiment leaves the previous
    results intact. The executed notebook is kept in `notebooks/`.
    """
    destination = get_output_directory(profile)
    with measure_cost() as cost, tempfile.TemporaryDirectory() as temporary_directory:
        output = Path(temporary_directory, destination.name)
        (output / "notebooks").mkdir(parents=True)
        executed = execute_notebook(NOTEBOOKS / f"{name}.ipynb", {**parameters, "output": output})
        nbformat.write(executed, output / "notebooks" / f"{name}.ipynb")
        shutil.copytree(output, destination, dirs_exist_ok=True)
    if profile == "full":
        refresh_docs()
    print((destination / headline).read_text("utf-8"))
    cost_summary = f"{cost['seconds'] / 60:.1f} minutes, with {cost['peak_gb']:.1f} GB at the peak"
    print(f"Wrote {destination}/ in {cost_summary}.")
