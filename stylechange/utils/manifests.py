"""The JSON manifest of a model directory, which is read before any weights.

It names the system, the format version and the weights file. A release opens every earlier format,
and rejects a later one.
"""

from pathlib import Path
from typing import Any

from stylechange.utils.errors import InputError
from stylechange.utils.files import read_json

MANIFEST = "stylechange.json"
FORMAT = 9  # The newest that this release opens.


def read_manifest(directory: str | Path) -> dict[str, Any]:
    """Read and validate a manifest. Its `weights` becomes a path confined to `directory`."""
    path = Path(directory, MANIFEST)
    if not path.is_file():
        raise InputError(
            f"not a model directory (no {MANIFEST}); run `stylechange train`", directory
        )
    manifest = read_json(path)
    for key, value_type in {"format": int, "system": str, "weights": str}.items():
        if not isinstance(value := manifest.get(key), value_type):
            expected = value_type.__name__
            raise InputError(f'damaged: "{key}" is {value!r:.30}; expected {expected}', path)
    if (version := manifest["format"]) > FORMAT:
        raise InputError(f"format {version} is newer than this release; upgrade stylechange", path)
    return manifest | {"weights": Path(directory, Path(manifest["weights"]).name)}
