"""A Sphinx extension that adapts the notebooks and the tables of `figures/` to static pages."""

import json
import re
from pathlib import Path

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify

from stylechange.experiments.exercises.notebooks import CHECK_CALL

# The sidebar folds each of these groups of pages under its title.
GROUPS = {
    "manual": ("The manual", "docs/*"),
    "part1": ("Part 1. Strøm 2021", "nbs/1_*/*"),
    "part2": ("Part 2. Zlatkova et al. 2018", "nbs/2_*/*"),
    "part3": ("Part 3. Beyond the papers", "nbs/3_*/*"),
    "experiments": ("The experiments", "nbs/experiments/*"),
}
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
WIDGET_PLACEHOLDER = {
    "output_type": "display_data",
    "data": {"text/markdown": "*This widget needs a kernel: run the chapter with `make lab`.*"},
    "metadata": {},
}
ANCHORED_LINK = re.compile(r"(\]\((?:[\w./-]+\.(?:md|ipynb))?#)([^)\s]+)")
TABLE_LINK = re.compile(r"\]\((?:\.\./)*(figures/[\w/]+\.md)\)")


def write_group_pages(app):
    """Write a page of contents for each group into the book's sources."""
    for name, (title, pattern) in GROUPS.items():
        page = f"# {title}\n\n```{{toctree}}\n:glob:\n:maxdepth: 1\n\n{pattern}\n```\n"
        Path(app.srcdir, f"{name}.md").write_text(page, "utf-8")


def include_linked_tables(app, config):
    """Make a page of each Markdown table in `figures/` that another page links to."""
    for pattern in ("*.md", "docs/*.md", "nbs/**/*.ipynb"):
        for path in Path(app.srcdir).glob(pattern):
            config.include_patterns += TABLE_LINK.findall(path.read_text("utf-8"))


def prepare_cell(cell):
    """Remove nbdev directives and interactive outputs, and convert JupyterLab's anchors."""
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown":
        source = ANCHORED_LINK.sub(lambda link: link[1] + default_slugify(link[2]), source)
    elif cell["cell_type"] == "code":
        source = re.sub(r"^#\|.*\n?", "", source, flags=re.MULTILINE)
        if CHECK_CALL.search(source):  # An exercise's output only asks for an answer.
            cell["outputs"] = []
        cell["outputs"] = [
            WIDGET_PLACEHOLDER if WIDGET_MIME_TYPE in output.get("data", {}) else output
            for output in cell["outputs"]
        ]
    return cell | {"source": source}


def prepare_source(app, name, source):
    """Rewrite `source[0]`, the text of the page `name`, before it is parsed."""
    if name.startswith("figures/"):
        source[0] = f"---\norphan: true\n---\n# `{Path(name).name}`\n\n{source[0]}"
    elif name.startswith("nbs/"):
        notebook = json.loads(source[0])
        # With widget state in the metadata, MyST-NB loads two scripts from CDNs.
        notebook["metadata"].pop("widgets", None)
        cells = map(prepare_cell, notebook["cells"])
        notebook["cells"] = [cell for cell in cells if cell["source"]]
        source[0] = json.dumps(notebook)


def link_images(app, doctree, name):
    """Give each image a width, so that Sphinx links it to its full size; book.css undoes it."""
    for image in doctree.findall(nodes.image):
        image["width"] = "100%"


def setup(app):
    app.connect("config-inited", include_linked_tables)
    app.connect("builder-inited", write_group_pages)
    app.connect("source-read", prepare_source)
    app.connect("doctree-resolved", link_images)
