"""Decode a text file."""

lazy from charset_normalizer import from_bytes
lazy from charset_normalizer.utils import any_specified_encoding

from stylechange.utils.errors import InputError


def decode_text(content: bytes) -> str:
    """Decode `content` as UTF-8, UTF-16, the encoding that its markup declares, or Windows-1252."""
    declared = any_specified_encoding(content) if content.lstrip().startswith(b"<") else None
    # Browsers read a declared Latin-1 as Windows-1252.
    encodings = ["utf_8", "utf_16", *{declared or "latin_1"} - {"latin_1"}, "cp1252"]
    matches = from_bytes(content, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
    # The first that fits is right. The library's own ranking prefers cp1252 for some valid UTF-8.
    for encoding in encodings:
        for match in matches:
            if encoding in match.could_be_from_charset:
                return str(match)
    raise InputError("binary, or not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
