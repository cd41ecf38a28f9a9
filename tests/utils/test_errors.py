import pickle
import sys
from pathlib import Path

import pytest

from stylechange.utils.errors import InputError, escape_control_characters, require_extra


def test_require_extra_names_missing_modules_and_install_commands():
    with pytest.raises(ModuleNotFoundError, match="this needs no_such_library:") as raised:
        require_extra("bert", "json", "no_such_library")
    assert "`pip install no_such_library`" in str(raised.value)
    assert 'pip install ".[bert]"' in str(raised.value)


def test_require_extra_imports_nothing():
    require_extra("notebooks", "this")
    assert "this" not in sys.modules


def test_escape_control_characters_preserves_spaces_and_joiners():
    assert escape_control_characters("a\x1b[2J\nb\u202e", keep="\n") == "a\\x1b[2J\nb\\u202e"
    assert escape_control_characters("a\u2002b\u00a0c\u200d\n") == "a\u2002b\u00a0c\u200d\\n"


@pytest.mark.parametrize(
    "source, expected_source, message",
    [(None, None, "got: 3"), (Path("a.txt"), "a.txt", "a.txt: got: 3"), (0, "0", "0: got: 3")],
)
def test_input_error_keeps_reason_and_source_when_pickled(source, expected_source, message):
    original = InputError("got: 3", source)
    for error in original, pickle.loads(pickle.dumps(original)):
        assert type(error) is InputError
        assert (error.reason, error.source, str(error)) == ("got: 3", expected_source, message)


def test_input_error_is_value_error_without_source_by_default():
    error = InputError("empty")
    assert isinstance(error, ValueError) and error.source is None
