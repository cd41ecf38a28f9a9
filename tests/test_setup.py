"""The Makefile's environment set-up. pip and the experiments are replaced by stubs."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
requires_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for name in ("Makefile", ".python-version", "settings.ini", "requirements.lock"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TORCH_INDEX", raising=False)
    return tmp_path


@pytest.fixture
def installer(checkout, monkeypatch):
    spec = importlib.util.spec_from_file_location(
        "installer", ROOT / "stylechange/experiments/setup_environment.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.pip_calls = []
    module.run_pip = lambda directory, *arguments: module.pip_calls.append(arguments)
    create = module.venv.create
    monkeypatch.setattr(
        module.venv, "create", lambda path, **options: create(path, **options | {"with_pip": False})
    )
    return module


def run_make(*arguments):
    command = ["make", f"PYTHON={sys.executable}", *arguments]
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_each_group_is_installed_once_from_wheels(installer, checkout):
    for groups in ({"experiments"}, {"experiments"}, {"experiments", "bert"}, {"bert"}):
        installer.prepare_environment(checkout / ".venv", groups)
    assert [call[-1] for call in installer.pip_calls] == [".[experiments]", ".[bert]"]
    assert all(call[:2] == ("--only-binary", ":all:") for call in installer.pip_calls)


def test_torch_is_installed_first_from_torch_index(installer, checkout, monkeypatch):
    monkeypatch.setenv("TORCH_INDEX", checkout.as_uri())
    installer.prepare_environment(checkout / ".venv", {"bert"})
    assert installer.pip_calls[0][-3:] == ("--index-url", checkout.as_uri(), "torch")


@pytest.mark.parametrize("change", ["lock", "python", "state"])
def test_stale_environment_is_rebuilt(installer, checkout, monkeypatch, change):
    directory = checkout / ".venv"
    installer.prepare_environment(directory, set())
    (directory / "stale-package").touch()
    if change == "lock":
        Path("requirements.lock").write_text("numpy==1.0\n", "utf-8")
    elif change == "python":
        monkeypatch.setattr(sys, "version", f"{sys.version} rebuilt")
    else:
        (directory / installer.STATE_FILENAME).unlink()
    installer.prepare_environment(directory, set())
    assert not (directory / "stale-package").exists()
    assert len(installer.pip_calls) == 2


@pytest.mark.parametrize("filename", [".venv/thesis.txt", "personal/pyvenv.cfg"])
def test_unrelated_directory_is_not_deleted(installer, checkout, filename):
    path = checkout / filename
    path.parent.mkdir()
    path.touch()
    with pytest.raises(installer.SetupError, match="VENV="):
        installer.prepare_environment(path.parent, set())
    assert list(path.parent.iterdir()) == [path]


def test_lock_has_only_exact_versions_and_no_gpu_library():
    for line in (ROOT / "requirements.lock").read_text("utf-8").splitlines():
        assert re.fullmatch(r"(?!nvidia-|cuda-|triton)[\w.-]+==[\w.]+", line)


@requires_make
def test_wrong_python_fails_before_setup(checkout):
    Path(".python-version").write_text("3.99\n", "utf-8")
    result = run_make("test")
    assert result.returncode and result.stderr.startswith("Python 3.99 is required")
    assert not Path(".venv").exists()


@requires_make
@pytest.mark.parametrize(
    ("variables", "locate_status", "expected_calls", "expected_success"),
    [
        ([], 0, ["locate-corpus", "install bert", "reproduce"], True),
        ([], 3, ["locate-corpus", "reproduce --profile=stored"], True),
        ([], 1, ["locate-corpus"], False),
        (["PROFILE=quick"], 3, ["locate-corpus", "reproduce --profile=stored"], True),
        (["PROFILE=stored"], 0, ["reproduce --profile=stored"], True),
        (["PROFILE=sample"], 3, ["install bert", "reproduce --profile=sample"], True),
        (["DATA=a b.zip"], 3, ["install bert", "reproduce --data=a b.zip"], True),
    ],
)
def test_reproduce_installs_torch_only_with_a_corpus(
    checkout, variables, locate_status, expected_calls, expected_success
):
    Path("stylechange/experiments").mkdir(parents=True)
    Path("stylechange/experiments/setup_environment.py").write_text(
        "import sys; print('install', *sys.argv[2:])"
    )
    stub = Path(".venv/bin/python")
    stub.parent.mkdir(parents=True)
    stub.write_text(f'#!/bin/sh\nshift 2; echo "$@"; [ $1 = reproduce ] || exit {locate_status}\n')
    stub.chmod(0o755)
    result = run_make("reproduce", *variables)
    assert result.stdout.splitlines() == ["install experiments", *expected_calls]
    assert (result.returncode == 0) == expected_success
