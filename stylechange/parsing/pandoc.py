"""Convert LaTeX to HTML with the user's own pandoc.

pandoc reads standard input and runs in its sandbox, so a document cannot open a file or URL.
"""

import re
import shutil
import subprocess
import time

from stylechange.utils.errors import InputError

TIMEOUT_SECONDS = 60  # For all the runs on one document.

_OPTIONS = "--from=latex --to=html --sandbox --wrap=none +RTS -M2g -RTS"
_SKIPPED_FILE = re.compile(r"Could not load include file (.+?) at ")


class Pandoc:
    """Runs pandoc under one deadline, and collects the includes that it `skipped`."""

    def __init__(self) -> None:
        program = shutil.which("pandoc")
        if not program:
            raise InputError(
                "LaTeX needs pandoc: install it from https://pandoc.org/installing.html, "
                "or give the PDF"
            )
        self.command = [program, *_OPTIONS.split()]
        self.deadline = time.monotonic() + TIMEOUT_SECONDS
        self.skipped: list[str] = []

    def convert(self, source: str) -> str | None:
        """Return the HTML of the LaTeX `source`, or None if pandoc cannot parse it."""
        content, timeout = source.encode("utf-8", "replace"), self.deadline - time.monotonic()
        try:
            process = subprocess.run(
                self.command, input=content, capture_output=True, timeout=timeout
            )
        except subprocess.TimeoutExpired as error:
            raise InputError(f"pandoc timed out; the limit is {TIMEOUT_SECONDS} s") from error
        messages = process.stderr.decode("utf-8", "replace")
        if "--sandbox" in messages:
            raise InputError("LaTeX needs pandoc 2.15 or later, which has a sandbox")
        if process.returncode:
            return None
        self.skipped += [name for name in _SKIPPED_FILE.findall(messages) if name[-4:] != ".sty"]
        return process.stdout.decode("utf-8", "replace")
