"""Read the zip container of a Word, OpenDocument or EPUB file, within size limits."""

import io
import re
import zipfile

from stylechange.utils.errors import InputError

MAX_UNPACKED_BYTES, MAX_MARKUP_BYTES = 500 * 2**20, 50 * 2**20
_MEDIA = re.compile(r"(?i)\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|svg|webp|mp[34]|bin|o?[dt]?ttf|otf)$")
_ENCRYPTED_FLAG = 1


def read_archive(content: bytes) -> dict[str, bytes]:
    """Return the members of a zip file by name, excluding images, audio and fonts."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        markup = [file for file in archive.infolist() if not _MEDIA.search(file.filename)]
        for files, limit in (archive.infolist(), MAX_UNPACKED_BYTES), (markup, MAX_MARKUP_BYTES):
            if (size := sum(file.file_size for file in files)) > limit:
                raise InputError(f"unpacks to {size / 2**20:.1f} MB; the limit is {limit >> 20} MB")
        if any(file.flag_bits & _ENCRYPTED_FLAG for file in markup):
            raise InputError("encrypted zip file; save a copy that has no password")
        return {file.filename: archive.read(file) for file in markup}
    except InputError:
        raise
    except Exception as error:  # zipfile has no common exception type for corrupt data.
        raise InputError("damaged or truncated: not a valid zip file") from error
