"""Install what a `make` target needs into a virtual environment. Uses the standard library only.

Usage: setup_environment.py ENVIRONMENT_DIRECTORY [GROUP ...], from the root of a checkout.
A group is an extra of the package, or `bench`. requirements.lock constrains every version.
"""

import hashlib
import json
import os
import subprocess
import sys
import venv
from configparser import ConfigParser
from pathlib import Path

STATE_FILENAME = "stylechange-state.json"
LOCK_FILENAME = "requirements.lock"


class SetupError(Exception):
    """The environment cannot be set up. The message names the cause."""


def compute_fingerprint() -> str:
    """Hash the interpreter, the checkout's path, the lock and the package's metadata."""
    contents = [Path(name).read_text("utf-8") for name in (LOCK_FILENAME, "settings.ini")]
    inputs = [sys.version, sys.base_prefix, str(Path.cwd()), *contents]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def read_installed_groups(directory: Path, fingerprint: str) -> set[str] | None:
    """Return the groups installed in `directory`, or None if it is missing, incomplete or stale."""
    try:
        state = json.loads((directory / STATE_FILENAME).read_text("utf-8"))
    except OSError, ValueError:
        return None
    is_current = state.get("fingerprint") == fingerprint and (directory / "bin/python").exists()
    return set(state["groups"]) if is_current else None


def write_state(directory: Path, fingerprint: str, groups: set[str]) -> None:
    """Record that `groups` are installed in `directory` for `fingerprint`."""
    state = {"fingerprint": fingerprint, "groups": sorted(groups)}
    (directory / STATE_FILENAME).write_text(json.dumps(state), "utf-8")


def check_replaceable(directory: Path) -> None:
    """Raise `SetupError` unless `directory` is missing, empty, or this project's environment."""
    if not directory.exists() or (directory.is_dir() and not any(directory.iterdir())):
        return
    advice = "move it, or pass VENV=another-directory to make"
    if not (directory / "pyvenv.cfg").is_file():
        raise SetupError(f"{directory} is not a virtual environment: {advice}")
    if directory != Path.cwd() / ".venv" and not (directory / STATE_FILENAME).exists():
        raise SetupError(f"{directory} is a virtual environment that make did not create: {advice}")


def create_environment(directory: Path) -> None:
    """Create an environment with only pip in `directory`, deleting any previous contents."""
    venv.create(directory, clear=True, symlinks=True, with_pip=True)


def run_pip(directory: Path, *arguments: str) -> None:
    """Run `pip install` with `arguments` in the environment at `directory`."""
    command = [str(directory / "bin/python"), "-I", "-m", "pip", "install", "--quiet"]
    if subprocess.run([*command, "--no-compile", *arguments]).returncode:
        raise SetupError(f"pip install {' '.join(arguments)} failed: see its message above")


def install_groups(directory: Path, groups: set[str]) -> None:
    """Install the package and `groups`. Only `bench` may be compiled from source."""
    wheel_options = ["--only-binary", ":all:", "--constraint", LOCK_FILENAME]
    extras = ",".join(sorted(groups - {"bench"}))
    requirement = f".[{extras}]" if extras else "."
    print(f"Installing {requirement} into {directory}.")
    if "bert" in groups:
        if index_url := os.environ.get("TORCH_INDEX"):
            run_pip(directory, *wheel_options, "--no-deps", "--index-url", index_url, "torch")
        else:
            print("This includes torch: 5.4 GB with CUDA on Linux. README.md has the CPU build.")
    run_pip(directory, *wheel_options, "--editable", requirement)
    if "bench" in groups:
        settings = ConfigParser(delimiters=["="])
        settings.read("settings.ini", encoding="utf-8")
        requirements = settings["DEFAULT"]["bench_requirements"].split()
        print("Building the benchmark's baselines from source: ruptures needs a C compiler.")
        run_pip(directory, "--no-deps", "--ignore-requires-python", *requirements)


def prepare_environment(directory: Path, groups: set[str]) -> None:
    """Rebuild the environment at `directory` if it is stale, and install any missing `groups`."""
    fingerprint = compute_fingerprint()
    installed_groups = read_installed_groups(directory, fingerprint)
    if installed_groups is None:
        check_replaceable(directory)
        if (directory / "pyvenv.cfg").exists():
            print(f"Rebuilding {directory}: it does not match this Python and {LOCK_FILENAME}.")
        create_environment(directory)
        installed_groups = set()
        write_state(directory, fingerprint, installed_groups)
    required_groups = groups | {"core"}
    if missing_groups := required_groups - installed_groups:
        install_groups(directory, missing_groups - {"core"})
        write_state(directory, fingerprint, installed_groups | required_groups)


if __name__ == "__main__":
    try:
        prepare_environment(Path(sys.argv[1]).resolve(), set(sys.argv[2:]))
    except SetupError as error:
        sys.exit(str(error))
