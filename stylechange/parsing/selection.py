"""The user's corrections: sections to exclude, and the pages to read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Self

from stylechange.parsing.limits import MAX_PAGES
from stylechange.utils.errors import InputError

_PAGE_RANGE = re.compile(r"(\d{1,6})|(\d{1,6})?[-–](\d{1,6})?")


@dataclass(frozen=True)
class Selection:
    """The parts of a document that the user selects.

    Attributes:
        exclude: Glob patterns for the headings of the sections to exclude.
        pages: The PDF pages to read, counted from 1, or None for all.
    """

    exclude: Sequence[str] = ()
    pages: frozenset[int] | None = None

    @classmethod
    def parse(cls, exclude: str | Iterable[str], pages: str | Iterable[int] | None) -> Self:
        """Validate the `exclude` and `pages` arguments of `detect`.

        Raises:
            InputError: A pattern is not a non-empty string, or `pages` is malformed.
        """
        is_single = isinstance(exclude, str) or not isinstance(exclude, Iterable)
        patterns = [exclude] if is_single else list(exclude)
        if not all(isinstance(pattern, str) and pattern.strip() for pattern in patterns):
            raise InputError(f"exclude must be headings, such as 'Appendix*'; got {exclude!r}")
        return cls(list(map(str, patterns)), None if pages is None else _parse_pages(pages))


def _parse_pages(pages: str | Iterable[int]) -> frozenset[int]:
    error = InputError(
        f"pages must be numbers from 1, such as '12-180' or '3,7-'; got {pages!r:.60}"
    )
    if not isinstance(pages, str):
        page_numbers = (
            list(islice(pages, 100 * MAX_PAGES)) if isinstance(pages, Iterable) else [pages]
        )
    else:
        page_numbers = []
        for part in pages.replace(" ", "").split(","):
            if not (match := _PAGE_RANGE.fullmatch(part)):
                raise error
            first = int(match[1] or match[2] or 1)
            last = int(match[1] or match[3] or max(first, MAX_PAGES))
            if last < first:
                raise error
            page_numbers += range(first, max(first, min(last, MAX_PAGES)) + 1)
    if not page_numbers or not all(
        isinstance(page, Integral) and page >= 1 for page in page_numbers
    ):
        raise error
    return frozenset(page_numbers)
