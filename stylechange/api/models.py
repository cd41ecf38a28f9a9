"""The registry of systems and bundled models.

`SYSTEMS` is an allowlist: a manifest selects an entry and cannot name an arbitrary class. A system
is imported on first use, which keeps `stylechange --help` fast.
"""

from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name

from stylechange.utils.errors import InputError
from stylechange.utils.manifests import MANIFEST, read_manifest
lazy from stylechange.core.systems import System

SYSTEMS = {
    "strom2021": "stylechange.strom2021.system:Strom2021",
    "zlatkova2018": "stylechange.zlatkova2018.system:Zlatkova2018",
    "joint": "stylechange.joint.system:Joint",
    "joint-neural": "stylechange.joint.neural:JointNeural",
    "joint-pooled": "stylechange.pooled.system:JointPooled",
    "joint-windowed": "stylechange.joint.windowed:JointWindowed",
}
BUNDLED_MODELS = ("general", "pan21", "pan21-neural", "pan25")


def get_bundled_directory(name: str) -> Path:
    """Return the directory of the bundled model `name`."""
    return Path(str(files("stylechange")), "data", "models", name)


def resolve_model_directory(model: str | Path) -> Path:
    """Return the directory of `model`. A local model shadows a bundled one of the same name."""
    if model in BUNDLED_MODELS and not Path(model, MANIFEST).exists():
        return get_bundled_directory(str(model))
    if not Path(model).exists():
        names = ", ".join(BUNDLED_MODELS)
        raise InputError(f"no such directory, and not a bundled model ({names})", model)
    return Path(model)


def load_model(model: str | Path) -> System:
    """Load a fitted system, without executing code from the model's files.

    Args:
        model: A directory that `stylechange train` or `System.save` wrote, or the name of a
            bundled model: `"general"`, `"pan21"`, `"pan21-neural"` or `"pan25"`.

    Returns:
        The system, ready to `predict`.

    Raises:
        InputError: The model is missing or corrupt, or requires a newer release.
    """
    directory = resolve_model_directory(model)
    name = read_manifest(directory)["system"]
    if name not in SYSTEMS:
        raise InputError(f"unknown system {name!r}; it may need a newer stylechange", directory)
    return resolve_name(SYSTEMS[name]).load(directory)


def create_system(name: str, **settings: object) -> System:
    """Return an unfitted system of type `name`, constructed with `settings`."""
    return resolve_name(SYSTEMS[name])(**settings)
