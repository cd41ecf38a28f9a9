"""Serializing fitted models so that loading one can't run code.

Unpickling can execute arbitrary code, so pickle is not used. Estimators are stored by skops, which
rebuilds only plain data, scikit-learn's estimators, and the `allowed_types`. That list is fixed in
the caller's code and never read from the file. A model that consists only of arrays uses NumPy's
format, which loads much faster.
"""

import sys
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
lazy import uuid

import numpy as np
lazy from sklearn.exceptions import InconsistentVersionWarning

from stylechange import __version__
from stylechange.utils.errors import InputError
from stylechange.utils.files import open_zip, write_atomically, write_json
from stylechange.utils.manifests import MANIFEST
lazy from stylechange.utils.forests import pack_forests, restore_forests
lazy from stylechange.utils.migration import convert_archive

Arrays = dict[str, np.ndarray]
# The types that weights may hold besides scikit-learn's estimators, or None for plain arrays.
type AllowedTypes = Sequence[str] | None


@cache
def _import_skops() -> Any:
    # Importing skops takes seconds and imports all of scikit-learn. That includes this
    # module, which imports torch, and torch must stay out of LightGBM's process.
    torch_shim = "sklearn.externals.array_api_compat.torch"
    sys.modules.setdefault(torch_shim, None)  # type: ignore[arg-type]
    try:
        return import_module("skops.io")
    finally:
        if sys.modules[torch_shim] is None:
            del sys.modules[torch_shim]


def write_weights(path: Path, weights: Any, allowed: AllowedTypes) -> None:
    """Write estimators, or arrays if `allowed` is None, unless loading would reject them."""
    if allowed is None:
        return write_arrays(path, weights)
    skops = _import_skops()
    with write_atomically(path) as temporary_path, pack_forests(weights):
        skops.dump(weights, temporary_path, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
        if untrusted := set(skops.get_untrusted_types(file=temporary_path)) - set(allowed):
            names = ", ".join(sorted(untrusted))
            raise InputError(f"can't save {names}, since loading it would run code", path.parent)


@contextmanager
def _wrap_load_errors(path: Path) -> Iterator[None]:
    """Check the file's unpacked size, and turn any failure to read it into an `InputError`."""
    try:
        open_zip(path).close()
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged file can fail in any of the libraries that read it.
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"can't be loaded ({cause})", path) from error


def read_weights(path: Path, allowed_types: AllowedTypes) -> Any:
    """Load what `write_weights` stored."""
    if allowed_types is None:
        return read_arrays(path)
    with _wrap_load_errors(path):
        skops = _import_skops()
        # `restore_forests` migrates the estimators that this warning is about.
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            weights = skops.load(convert_archive(path), trusted=list(allowed_types))
        restore_forests(weights)
        return weights


def write_arrays(path: Path, arrays: Arrays) -> None:
    """Store named arrays."""
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as stream:
        np.savez_compressed(stream, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> Arrays:
    """Load what `write_arrays` stored."""
    with _wrap_load_errors(path), np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


def write_model(
    directory: str | Path, manifest: dict[str, Any], weights: Any, allowed_types: AllowedTypes
) -> None:
    """Write a model into `directory`, replacing an existing model and no other file.

    `weights` get a new file name and the manifest is written last, so a failed save keeps the
    previous model.
    """
    suffix = ".npz" if allowed_types is None else ".skops"
    path = Path(directory, f"stylechange-{uuid.uuid4().hex[:8]}{suffix}")
    header = {"format": manifest["format"], "stylechange": __version__, "weights": path.name}
    try:
        write_weights(path, weights, allowed_types)
        write_json(Path(directory, MANIFEST), header | manifest)
    except OSError as error:
        with suppress(OSError):
            path.unlink()
        raise OSError(error.errno, error.strerror, str(directory)) from None
    for previous in path.parent.glob(f"stylechange-{'[0-9a-f]' * 8}.*"):
        if previous != path and previous.suffix in (".skops", ".npz"):
            previous.unlink()
