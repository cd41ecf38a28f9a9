"""Downloading a PAN corpus from Zenodo, since we may not redistribute it.

The record's files are listed rather than guessed, and each zip is verified against the checksum
that Zenodo gives. `ZENODO_URL` points the code at a mirror.

If Zenodo is unreachable or denies access, an experiment falls back to stored probabilities or the
sample. A transient failure is an error instead, so that a retry gives the requested full run.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ConnectTimeoutError, ProxyError
from urllib3.util import Retry

from stylechange import __version__
from stylechange.utils.cache import get_cache_directory
from stylechange.utils.errors import InputError
from stylechange.utils.files import write_bytes

PAN21_RECORD = 4589145
TIMEOUT_SECONDS = 30
# urllib3 waits as long as a `Retry-After` header asks, and otherwise twice as long each time.
RETRY = Retry(
    total=5,
    connect=2,
    backoff_factor=1,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
)
ACCESS_DENIED_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.GONE)


class RecordUnavailableError(InputError):
    """Zenodo is unreachable, or denies access to the record."""


class ListedZip(NamedTuple):
    """A zip in a Zenodo record."""

    name: str
    url: str
    checksum: str  # Such as `md5:0123...`.


def _format_advice(record: int) -> str:
    page = f"https://zenodo.org/records/{record}"
    return f"Request the corpus at {page} and pass it as DATA=directory-or-zip."


@contextmanager
def _open_response(url: str, record: int) -> Iterator[requests.Response]:
    """Yield a successful response from `url`, after as many retries as `RETRY` allows."""
    with requests.Session() as session:
        session.headers["User-Agent"] = f"stylechange/{__version__}"
        for scheme in ("https://", "http://"):
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        with session.get(url, timeout=TIMEOUT_SECONDS, stream=True) as response:
            status = response.status_code
            if status in ACCESS_DENIED_STATUSES:
                raise RecordUnavailableError(
                    f"Zenodo refused (HTTP {status}). {_format_advice(record)}"
                )
            if not response.ok:
                raise InputError(
                    f"Zenodo failed (HTTP {status}). Try again. {_format_advice(record)}"
                )
            yield response


def _is_connection_failure(error: Exception) -> bool:
    """Return whether `error` is a DNS failure, a refused connection or a connect timeout.

    requests raises its `ConnectionError` for a slow answer too, so ask urllib3 for the reason.
    """
    reason = getattr(error.args[0], "reason", None) if error.args else None
    return isinstance(reason, ConnectTimeoutError | ProxyError)


def list_zips(record: int) -> list[ListedZip]:
    """List the zips of a Zenodo `record`. A restricted record lists none."""
    server = os.environ.get("ZENODO_URL", "https://zenodo.org")
    try:
        with _open_response(f"{server}/api/records/{record}", record) as response:
            zips = [
                ListedZip(Path(file["key"]).name, file["links"]["self"], file["checksum"])
                for file in response.json().get("files") or []
                if file["key"].endswith(".zip")
            ]
    except (requests.RequestException, AttributeError, KeyError, TypeError) as error:
        if _is_connection_failure(error):
            raise RecordUnavailableError(
                f"Zenodo can't be reached. {_format_advice(record)}"
            ) from error
        cause = f"Zenodo gave no usable answer ({type(error).__name__})"
        raise InputError(f"{cause}. Try again. {_format_advice(record)}") from error
    if not zips:
        cause = "The record lists no zip; it may need an access request"
        raise RecordUnavailableError(f"{cause}. {_format_advice(record)}")
    return zips


def _download_zip(file: ListedZip, record: int, directory: Path) -> None:
    cause = "the download was cut off, or fails its checksum"
    download_error = InputError(f"{cause}. Try again. {_format_advice(record)}", file.name)
    try:
        with _open_response(file.url, record) as response:
            content = response.content
    except requests.RequestException as error:
        raise download_error from error
    algorithm, _, expected = file.checksum.partition(":")
    if hashlib.new(algorithm, content, usedforsecurity=False).hexdigest() != expected:
        raise download_error
    write_bytes(directory / file.name, content)


def get_download_directory(record: int = PAN21_RECORD) -> Path:
    """Return the directory of the `record`'s zips, which exists only once it is complete."""
    return get_cache_directory("corpora") / f"zenodo-{record}"


def download_record(record: int = PAN21_RECORD) -> Path:
    """Download the `record`'s zips unless they are cached, and return their directory."""
    directory = get_download_directory(record)
    if not directory.exists():
        with tempfile.TemporaryDirectory(dir=directory.parent) as temporary_directory:
            for file in list_zips(record):
                print(f"Downloading {file.name} from Zenodo", flush=True)
                _download_zip(file, record, Path(temporary_directory, directory.name))
            Path(temporary_directory, directory.name).rename(directory)
    return directory
