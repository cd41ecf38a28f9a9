"""The bundled word lists: function words, spellings, contractions and the like.

Each is a text file whose entries are separated by commas or line ends. A pair is `left/right`.
"""

import re
from functools import cache
from importlib.resources import files


@cache
def load_word_list(name: str) -> tuple[str, ...]:
    """Load the entries of the bundled list `name`."""
    text = files("stylechange").joinpath(f"data/{name}.txt").read_text("utf-8")
    return tuple(re.split(r",\s*|\n", text.strip()))


def load_word_pairs(name: str) -> tuple[tuple[str, ...], ...]:
    """Load the bundled list of pairs `name`, as its left sides and its right sides."""
    return tuple(zip(*(entry.split("/") for entry in load_word_list(name)), strict=True))
