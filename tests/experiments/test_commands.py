import inspect
from pkgutil import resolve_name

import pytest

from stylechange.experiments.__main__ import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_command_resolves_and_accepts_its_options(name):
    command = COMMANDS[name]
    function = resolve_name(f"stylechange.experiments.{command.function}")
    assert set(command.options.split()) <= inspect.signature(function).parameters.keys()
