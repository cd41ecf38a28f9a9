"""The size limits that several parsers share."""

from stylechange.utils.errors import InputError

MAX_LINES = 200_000
MAX_TAGS = 4_000_000  # XML tags or RTF control words. A 1,000-page book has about a million.
MAX_PAGES = 2_000


def check_limit(count: int, limit: int, unit: str) -> None:
    """Raise `InputError` if `count`, measured in `unit`, exceeds `limit`."""
    if count > limit:
        raise InputError(f"{count:,} {unit}, past the limit of {limit:,} {unit}")
