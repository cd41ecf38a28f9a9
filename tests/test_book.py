"""The book: its Sphinx extensions on a miniature project, and the real notebooks as its input."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import lxml.html
import nbformat
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import stylechange

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted([*ROOT.glob("nbs/*.ipynb"), *ROOT.glob("nbs/[!.]*/*.ipynb")])
MATH = runpy.run_path(str(ROOT / "docs/book/book_math.py"))
ABSOLUTE_PATH = re.compile(r"(?<![\w.:/~])/(?:home|Users|root|work|opt|tmp|var)/\S*")
EXTERNAL_RESOURCE = re.compile(
    r"""(?:\bsrc=|<link[^>]*\bhref=|url\(|@import )["']?(?:https?:)?//[^\s"')]*"""
)
CHAPTER = r"""# A chapter

$\arg\max_k p_k$, [a section](../../docs/page.md#The-paper's-limits), [a table](../../figures/a.md).

$$\begin{aligned} a &= \log b \\ c &= d \end{aligned}$$
"""


def build_chapter():
    widget_type = "application/vnd.jupyter.widget-{}+json"
    view = {widget_type.format("view"): {"model_id": "0"}, "text/plain": "IntSlider()"}
    cell = new_code_cell("#| export\nslider", outputs=[new_output("display_data", view)])
    prompt = new_output("stream", text="Exercise 1.1 is waiting for your answer.")
    exercise = new_code_cell('check_answer("1.1", ...)', outputs=[prompt])
    state = {widget_type.format("state"): {"state": {"0": {"model_name": "IntSliderModel"}}}}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"widgets": state, "kernelspec": kernel}
    return new_notebook(cells=[new_markdown_cell(CHAPTER), cell, exercise], metadata=metadata)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Build a book with one chapter in each part, failing on any warning; return its directory."""
    source = tmp_path_factory.mktemp("book")
    contents = (ROOT / "docs/book/contents.txt").read_text("utf-8")
    files = {
        "index.md": f"# Home\n{contents}",
        "docs/page.md": "# A page\n\n## The paper's limits\n",
        "figures/a.md": "| Score |\n|---|\n| 0.5 |\n",
    }
    for name in ("index", "project", "1_a/chapter", "2_b/chapter", "3_c/chapter", "experiments/a"):
        notebook = build_chapter()
        if name != "1_a/chapter":
            notebook.cells = [new_markdown_cell("# A title")]
        files[f"nbs/{name}.ipynb"] = nbformat.writes(notebook)
    for name, text in files.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text, "utf-8")
    options = ["-q", "-W", "-c", ROOT / "docs/book", source, source / "_site"]
    subprocess.run([sys.executable, "-m", "sphinx", *options], check=True)
    return source / "_site"


def read_article(path):
    return lxml.html.fromstring(path.read_text("utf-8")).find(".//article")


def test_book_has_no_external_resource_or_absolute_path(site):
    for path in [*site.rglob("*.html"), *site.rglob("*.css")]:
        text = path.read_text("utf-8")
        assert not EXTERNAL_RESOURCE.findall(text), path.name
        assert not ABSOLUTE_PATH.findall(text), path.name
        assert f"{ROOT}/" not in text, path.name


def test_book_renders_math_and_drops_interactive_outputs(site):
    article = read_article(site / "nbs/1_a/chapter.html")
    assert len(article.findall(".//math")) == 2
    assert len(article.findall(".//mtr")) == 2
    assert not re.findall(r"[\\&$]|#\||IntSlider|waiting", article.text_content())
    assert "needs a kernel" in article.text_content()


def test_book_links_to_jupyter_anchors_and_tables(site):
    links = read_article(site / "nbs/1_a/chapter.html").xpath(".//a/@href")
    section_id = read_article(site / "docs/page.html").find(".//section/section").get("id")
    assert f"../../docs/page.html#{section_id}" in links
    assert "../../figures/a.html" in links
    assert read_article(site / "figures/a.html").find(".//td").text_content() == "0.5"


def test_api_page_documents_public_names_and_result_members(site):
    members = ["Result.html", "Result.plot", "Match.html", "Match.plot"]
    members += ["Match.distances", "Match.cross_validation", "Passage.text", "Passage.flagged"]
    members += ["Passage.generated_text_evidence", "Passage.style_evidence"]
    entries = read_article(site / "api.html").xpath(".//dt/@id")
    assert {f"stylechange.{name}" for name in [*stylechange.__all__, *members]} <= set(entries)
    assert any(entry.endswith(".CrossValidation.accuracy") for entry in entries)


def test_find_raw_tex_reports_unsupported_command():
    assert MATH["find_raw_tex"](MATH["convert_to_mathml"](r"\unknown x", "inline")) == [r"\unknown"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_has_no_unsupported_tex_absolute_path_or_external_resource(path):
    parser = MarkdownIt().enable("table").use(dollarmath_plugin)
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "markdown":
            for block in parser.parse(cell.source):
                for token in [block, *(block.children or [])]:
                    if token.type.startswith("math_"):
                        mathml = MATH["convert_to_mathml"](token.content, "block")
                        assert not MATH["find_raw_tex"](mathml), token.content
                    elif token.type == "text":  # TeX that the parser did not take for math.
                        assert not re.findall(r"\\[a-zA-Z]{2,}|\$\$", token.content), token.content
            assert not EXTERNAL_RESOURCE.findall(parser.render(cell.source))
        for output in cell.get("outputs", []):
            data = output.get("data", {"text/plain": output.get("text", "")})
            text = "\n".join(data[mime_type] for mime_type in data if mime_type.startswith("text/"))
            assert not ABSOLUTE_PATH.findall(text), cell.source
            assert not EXTERNAL_RESOURCE.findall(text), cell.source
