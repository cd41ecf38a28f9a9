"""Writing the tables and plots of the joint models' results.

The leaderboard and the ablation each take a row from Strøm's `results.json`, so a full
reproduction writes them again.
"""

from pathlib import Path

import matplotlib.pyplot as plt

from stylechange.experiments.joint import plots, tables
from stylechange.experiments.plots import apply_plot_style
from stylechange.experiments.publishing import (
    REPOSITORY_ROOT,
    load_results,
    publish_figure,
    publish_table,
    refresh_docs,
)

TABLES = {
    "leaderboard": tables.build_leaderboard_table,
    "ablation": tables.build_ablation_table,
    "variants": tables.build_variants_table,
    "calibration": tables.build_calibration_table,
    "joint_cost": tables.build_cost_table,
}
EDITIONS_TABLES = {
    "editions": tables.build_editions_table,
    "control": tables.build_control_table,
    "layouts": tables.build_layouts_table,
}
PLOTS = {
    "ablation": plots.plot_ablation,
    "reliability": plots.plot_reliability,
    "errors": plots.plot_error_rates,
    "finetuning": plots.plot_encoder_losses,
}


def publish_leaderboard(results: tables.Results, output_directory: Path) -> None:
    """Write `leaderboard/` under `output_directory` from the contents of `joint.json`."""
    apply_plot_style()
    for name, build_table in TABLES.items():
        publish_table(build_table(results), output_directory / "leaderboard" / name)
    for name, plot_results in PLOTS.items():
        figure = plot_results(results)
        publish_figure(figure, output_directory / "leaderboard" / name)
        plt.close(figure)


def publish_editions(results: tables.Results, output_directory: Path) -> None:
    """Write `editions/` under `output_directory` from the contents of `editions.json`."""
    for name, build_table in EDITIONS_TABLES.items():
        publish_table(build_table(results), output_directory / "editions" / name)


def publish_committed_results() -> None:
    """Rewrite both directories of `figures/`, and the docs' tables, from the committed results."""
    publish_leaderboard(load_results("joint"), REPOSITORY_ROOT / "figures")
    publish_editions(load_results("editions"), REPOSITORY_ROOT / "figures")
    refresh_docs(REPOSITORY_ROOT)
