"""LightGBM's hyperparameters for each task and view.

The published values come from the released code. `make tune` writes alternatives to a file, which
is used only on request.
"""

from pathlib import Path

from stylechange.utils.errors import InputError
from stylechange.utils.files import read_json

# The keys that a file may set. Some other LightGBM parameters name files to read or write.
TUNABLE = (
    "num_leaves",
    "feature_fraction",
    "bagging_fraction",
    "bagging_freq",
    "lambda_l1",
    "lambda_l2",
    "is_unbalance",
    "min_child_samples",  # Not published.
)
_PUBLISHED = {
    ("task1", "embeddings"): (31, 0.6, 0.724291, 2, 1.38590e-4, 7.77736e-6, True),
    ("task1", "text"): (31, 0.984, 1.0, 0, 6.08202e-6, 0.0344505, True),
    ("task2", "embeddings"): (31, 0.716, 1.0, 0, 0.0, 0.0, True),
    ("task2", "text"): (155, 0.748, 0.971417, 2, 6.70022, 1.00134e-8, True),
    ("task3_binary", "embeddings"): (7, 0.5, 0.924696, 3, 2.51098e-6, 1.69100e-3, False),
    ("task3_binary", "text"): (55, 1.0, 1.0, 0, 2.55636, 1.50240e-6, False),
}
LIGHTGBM_SETTINGS = {key: dict(zip(TUNABLE, values)) for key, values in _PUBLISHED.items()}


def read_settings(file: Path) -> dict[tuple[str, str], dict]:
    """Read the hyperparameters that `make tune` wrote.

    Args:
        file: JSON that holds hyperparameters by task and then by view.

    Returns:
        Hyperparameters for each (task, view): those of `file`, or else the published ones.
    """
    settings = dict(LIGHTGBM_SETTINGS)
    for task, views in read_json(file).items():
        if not isinstance(views, dict):
            raise InputError(f"{task} holds no settings: expected an object, got {views!r}", file)
        for view, values in views.items():
            if (task, view) not in settings or not _is_tunable(values):
                expected = f"expected a task and view of Table 1 with numeric {TUNABLE}"
                raise InputError(f"{task} {view} holds no settings: {expected}, got {values}", file)
            settings[task, view] = values
    return settings


def _is_tunable(settings: object) -> bool:
    return isinstance(settings, dict) and all(
        name in TUNABLE and isinstance(value, int | float) for name, value in settings.items()
    )
