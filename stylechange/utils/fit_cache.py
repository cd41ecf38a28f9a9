"""The cache of fitted models and their predictions, which lets a stopped experiment resume."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import joblib

from stylechange.utils.cache import get_cache_directory
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import AllowedTypes, read_weights, write_weights


def get_fit_path(name: str, inputs: Any) -> Path:
    """Return the cache path for the fit called `name`.

    `inputs` is everything that determines the result: samples, hyperparameters, library versions.
    """
    return get_cache_directory("fits") / f"{name}-{joblib.hash(inputs)}.zip"


def load_or_fit[T](path: Path, fit: Callable[[], T], allowed_types: AllowedTypes = None) -> T:
    """Load the result cached at `path`, or call `fit()` and cache its result there.

    The result is a dictionary of arrays. With `allowed_types` it may also hold estimators. Nothing
    is pickled, so a cache that was copied from elsewhere can't run code.
    """
    with suppress(InputError):  # A missing or corrupt file is a cache miss.
        return read_weights(path, allowed_types)
    result = fit()
    write_weights(path, result, allowed_types)
    return result
