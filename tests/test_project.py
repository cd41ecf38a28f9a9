"""Rules of the repository that no single module can check."""

import inspect
import json
import re
import subprocess
import sys

import pytest

import stylechange
from stylechange.experiments.publishing import include_tables


@pytest.fixture(scope="module")
def pages(root):
    return [root / "README.md", *root.glob("docs/*.md")]


@pytest.mark.parametrize("name", stylechange.__all__)
def test_public_name_documents_its_arguments(name):
    value = getattr(stylechange, name)
    assert name in dir(stylechange)
    assert "\n" in inspect.getdoc(value)
    if inspect.isfunction(value):
        signature = inspect.signature(value)
        for word in [*signature.parameters, *["Returns"] * bool(signature.return_annotation)]:
            assert word in inspect.getdoc(value)


def test_package_import_loads_no_library():
    program = "import sys, stylechange; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_docs_include_committed_results(root, pages):
    for page in pages:
        text = page.read_text("utf-8")
        assert include_tables(text, root) == text, f"{page.name}: run make docs"
    assert json.loads((root / "figures/results.json").read_text("utf-8"))["profile"] == "full"


def test_file_links_resolve(root, pages):
    for page in [*pages, *root.glob("nbs/*.ipynb"), *root.glob("nbs/*/*.ipynb")]:
        text = page.read_text("utf-8")
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|ipynb|png|json|py|cff))[#)]", text):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
