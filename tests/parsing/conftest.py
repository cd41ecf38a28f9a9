import shutil
from pathlib import Path

import pytest

from stylechange.parsing.sources import parse_source


@pytest.fixture(scope="session")
def documents():
    """Return the directory that holds one model-written essay in many formats."""
    return Path(__file__).parent / "documents"


@pytest.fixture(scope="session")
def essay(documents):
    """Return the essay's eight paragraphs."""
    return (documents / "clean.txt").read_text("utf-8").strip().split("\n\n")


@pytest.fixture
def parse_file(tmp_path):
    """Return a function that writes text or bytes to a named file and parses it."""

    def write_and_parse(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return parse_source(tmp_path / name)

    return write_and_parse


@pytest.fixture
def pandoc():
    if not shutil.which("pandoc"):
        pytest.skip("needs pandoc")
