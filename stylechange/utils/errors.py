"""The two errors that a user can fix: invalid input, and a missing optional dependency.

The command prints each as one line, and reserves tracebacks for bugs.
"""

import unicodedata
from importlib.util import find_spec

_JOINERS = "\u00ad\u200c\u200d"  # The soft hyphen and the zero-width joiners are part of words.


class InputError(ValueError):
    """Unusable input: a missing or damaged file, invalid labels, or a text past a limit.

    Catch it to skip one bad file among many; any other `ValueError` is a bug.

    Attributes:
        reason: The cause, with the actual and the expected value.
        source: The file, directory or document at fault, or None. The message starts with it.
    """

    def __init__(self, reason: str, source: object = None) -> None:
        self.reason, self.source = reason, None if source is None else str(source)
        super().__init__(reason, self.source)

    def __str__(self) -> str:
        return self.reason if self.source is None else f"{self.source}: {self.reason}"


def require_extra(extra: str, *modules: str) -> None:
    """Raise `ModuleNotFoundError` unless all `modules` are installed, without importing them.

    The message names `extra`, the package's optional dependency group that provides them.
    """
    if missing := [module for module in modules if find_spec(module) is None]:
        raise ModuleNotFoundError(
            f"this needs {' and '.join(missing)}: run `pip install {' '.join(missing)}`, "
            f'or `pip install ".[{extra}]"` in a clone of stylechange'
        )


def escape_control_characters(text: str, keep: str = "") -> str:
    """Replace each control character in `text`, except those in `keep`, by its escape sequence.

    File names and documents can contain sequences that a terminal would interpret.
    """
    if text.isprintable():
        return text

    def escape_character(character: str) -> str:
        is_space = unicodedata.category(character) == "Zs"
        is_safe = character.isprintable() or is_space or character in keep + _JOINERS
        return character if is_safe else ascii(character).strip("'")

    return "".join(map(escape_character, text))
