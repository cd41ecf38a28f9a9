"""The entry point for `api.analysis`: the wording of each result type, and the renderers."""

from dataclasses import replace
from types import ModuleType

from stylechange.api.analysis import Analysis
from stylechange.api.result import Result
from stylechange.reporting.explanations import explain_detection
from stylechange.reporting.pages import render_fragment, render_page
from stylechange.reporting.report import Report
from stylechange.reporting.text import render_text
lazy from stylechange.reporting import comparison, detection
lazy from stylechange.reporting.plots import Figure, plot_report

__all__ = ["Figure", "Report", "plot_report", "render_fragment", "render_page", "render_text"]


def _select_wording(analysis: Analysis) -> ModuleType:
    return detection if isinstance(analysis, Result) else comparison


def build_verdict(analysis: Analysis) -> tuple[str, str]:
    """Return the headline and summary of a `Result` or a `Match`."""
    return _select_wording(analysis).build_verdict(analysis)


def build_report(analysis: Analysis) -> Report:
    """Return the report of a `Result` or a `Match`."""
    report = _select_wording(analysis).build_report(analysis)
    if isinstance(analysis, Result) and analysis.status == "ok":
        return replace(report, explanations=explain_detection(analysis))
    return report
