"""Relative links resolve: the notebooks' in a Jupyter server, and the manual's on disk."""

import json
import os
import posixpath
import re
import secrets
import shlex
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import lxml.html
import pytest
import requests
from markdown_it import MarkdownIt
from myst_parser.mdit_to_docutils.base import default_slugify
from requests.adapters import HTTPAdapter, Retry

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted([*ROOT.glob("nbs/*.ipynb"), *ROOT.glob("nbs/[!.]*/*.ipynb")])
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
STARTUP_TIMEOUT_SECONDS = 120
MARKDOWN = MarkdownIt().enable("table")


@cache
def parse_markdown(text):
    return lxml.html.fromstring(f"<div>{MARKDOWN.render(text)}</div>")


def find_relative_links(markdown):
    """Return the path and the fragment of each relative link or image in `markdown`."""
    urls = map(urlsplit, parse_markdown(markdown).xpath("//a/@href | //img/@src"))
    return [(unquote(url.path), unquote(url.fragment)) for url in urls if not url.scheme]


def find_headings(markdown):
    headings = parse_markdown(markdown).xpath("//h1 | //h2 | //h3 | //h4")
    return [heading.text_content() for heading in headings]


def join_markdown_cells(notebook):
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    return "\n\n".join("".join(cell["source"]) for cell in cells)


def read_lab_options():
    """Return the arguments that `make lab` passes to `jupyter lab`."""
    (options,) = re.findall(r'/jupyter" lab (.*)', (ROOT / "Makefile").read_text("utf-8"))
    return shlex.split(options)


class JupyterClient:
    """A client of the contents API, from which JupyterLab loads the target of a link."""

    def __init__(self, server_info):
        self.root_directory = Path(server_info["root_dir"]).resolve()
        self.url = f"http://127.0.0.1:{server_info['port']}/api/contents/"
        self.session = requests.Session()
        self.session.trust_env = False  # A proxy must not get requests for loopback.
        self.session.headers["Authorization"] = f"token {server_info['token']}"
        # The server writes its port before it listens on it.
        self.session.mount("http://", HTTPAdapter(max_retries=Retry(8, backoff_factor=0.1)))
        self.fetch_markdown = cache(self._fetch_markdown)

    def _fetch_markdown(self, path):
        """Return the Markdown in the file at `path`, or None if the server can't open it."""
        response = self.session.get(self.url + quote(path), timeout=60)
        if not response.ok:
            return None
        content = response.json()["content"]
        if path.endswith(".ipynb"):
            return join_markdown_cells(content)
        return content if path.endswith(".md") else ""

    def find_broken_links(self, path, markdown):
        """Return the links of `markdown`, in the file at `path`, that JupyterLab can't follow."""
        broken = []
        for link, fragment in find_relative_links(markdown):
            target = posixpath.join(posixpath.dirname(path), link) if link else path
            target = posixpath.normpath(target)
            content = None if target.startswith("..") else self.fetch_markdown(target)
            # JupyterLab's anchor is the heading with hyphens for spaces, and is case-sensitive.
            anchors = [heading.replace(" ", "-") for heading in find_headings(content or "")]
            if content is None or fragment not in ["", *anchors]:
                broken.append(f"{link}#{fragment}".rstrip("#"))
        return broken


def wait_for_server_info(process, runtime_directory):
    """Return the port, token and root directory that the server writes once it has started."""
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for path in runtime_directory.glob("jpserver-*.json"):
            if (text := path.read_text("utf-8")).endswith("}"):
                return json.loads(text)
        time.sleep(0.1)
    pytest.fail(f"jupyter lab did not start; exit status {process.poll()}")


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Start JupyterLab as `make lab` does, on a free loopback port and with no user settings."""
    directory = tmp_path_factory.mktemp("jupyter")
    environment = {f"JUPYTER_{name}_DIR": str(directory) for name in ("CONFIG", "DATA", "RUNTIME")}
    environment["JUPYTER_TOKEN"] = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", *read_lab_options()]
    command += ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root"]
    command += ["--LabApp.extension_manager=readonly"]  # The default one queries PyPI.
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | environment) as process:
        try:
            yield JupyterClient(wait_for_server_info(process, directory))
        finally:
            process.kill()


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_links_open_in_jupyter(jupyter, notebook):
    path = notebook.relative_to(jupyter.root_directory).as_posix()
    assert jupyter.find_broken_links(path, jupyter.fetch_markdown(path)) == []


def test_link_check_reports_missing_files_and_anchors(jupyter):
    valid = ["../docs/developing.md#Checks", "../figures/results.json", "../figures/figure1.png"]
    broken = ["../docs/missing.md", "../docs/developing.md#checks", "#Missing", "../../README.md"]
    markdown = " ".join(f"[link]({url})" for url in valid + broken)
    assert jupyter.find_broken_links("nbs/index.ipynb", markdown) == broken


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_manual_links_resolve_to_files_and_headings(page):
    for link, fragment in find_relative_links(page.read_text("utf-8")):
        target = page.parent / link if link else page
        assert target.exists(), link
        if fragment:
            markdown = target.read_text("utf-8")
            if target.suffix == ".ipynb":
                markdown = join_markdown_cells(json.loads(markdown))
            assert fragment in [default_slugify(text) for text in find_headings(markdown)], link
