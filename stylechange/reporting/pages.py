"""HTML rendering. The templates escape every value, contain no script and load no resource."""

from functools import cache

lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from stylechange.reporting.report import Report
from stylechange.reporting.wording import format_percent
from stylechange.utils.errors import escape_control_characters


def _escape_value(value: object) -> object:
    is_plain_text = type(value) is str  # A macro returns `Markup`, a subclass of `str`.
    return escape_control_characters(str(value), keep="\n\t") if is_plain_text else value


@cache
def _create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("stylechange", "data"),
        autoescape=True,
        finalize=_escape_value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = format_percent
    return environment


def render_template(name: str, **values: object) -> str:
    """Render the bundled template `name` with `values`."""
    return _create_environment().get_template(name).render(**values)


def render_page(report: Report, title: str, index_href: str = "") -> str:
    """Render `report` as a complete HTML page, with a link to `index_href` if it is given."""
    return render_template(
        "report.html", report=report, title=title, index_href=index_href, is_page=True
    )


def render_fragment(report: Report) -> str:
    """Render `report` as an HTML fragment for a notebook."""
    return render_template("report.html", report=report, title="", index_href="", is_page=False)
