"""Error reporting and start-up of the command."""

import subprocess
import sys

import pytest

from stylechange.cli.main import main, run_command
from stylechange.utils.errors import InputError


def test_main_escapes_control_characters(capsys):
    assert main(["evaluate", "-p", "x", "-t", "\x1b[2J"]) == 1
    assert capsys.readouterr().err == "stylechange: \\x1b[2J: no such directory or zip\n"


def test_run_command_prints_one_line_per_grouped_error(capsys):
    def raise_group(errors):
        raise ExceptionGroup("batch", errors)

    assert run_command(raise_group, errors=[InputError("empty", "a\nb"), InputError("other")]) == 1
    assert capsys.readouterr().err == "stylechange: a\\nb: empty\nstylechange: other\n"
    with pytest.raises(ExceptionGroup):
        run_command(raise_group, errors=[KeyError("bug")])


@pytest.mark.parametrize(
    "modules, needs_numpy",
    [
        ("cli.main", False),
        ("utils.serialization utils.cache core.systems features.word_lists", True),
    ],
)
def test_main_starts_without_heavy_imports(modules, needs_numpy):
    imports = "".join(f"import stylechange.{module}; " for module in modules.split())
    program = imports + "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"scipy", "sklearn", "lightgbm", "torch", "nltk", "skops", "joblib"} & set(loaded)
    assert ("numpy" in loaded) == needs_numpy


def test_detect_imports_nothing_that_only_compare_needs():
    program = (
        "import sys; from stylechange.cli.main import main; "
        "main(['detect', '--example']); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "stylechange.pooled" in loaded
    assert not {"stylechange.attribution", "scipy.cluster", "jinja2", "matplotlib"} & loaded
