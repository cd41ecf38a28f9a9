"""A Sphinx extension that renders TeX as MathML, which needs no script and no network."""

import re

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.util import logging

logger = logging.getLogger(__name__)

# Patterns that JupyterLab's MathJax renders and latex2mathml does not, each with an equivalent.
REWRITES = {
    r"\\arg\s*\\(max|min)": r"\\operatorname*{arg\1}",
    r"\{arg\\,(max|min)\}": r"{arg\1}",
    r"\\(begin|end)\{aligned\}": r"\\\1{align*}",
    r"\\(log|ln|exp|cos|tanh)(?![a-z])": r"\\operatorname{\1}",  # Else `\log p` has no space.
}


def convert_to_mathml(tex, display):
    """Convert `tex` to a `<math>` element, whose `display` is "block" or "inline"."""
    for pattern, replacement in REWRITES.items():
        tex = re.sub(pattern, replacement, tex)
    return convert(tex, display=display)


def find_raw_tex(mathml):
    """Return the commands and alignment marks that latex2mathml copied into `mathml` as text."""
    return re.findall(r"\\[A-Za-z]+|&(?=<)", mathml)


def write_mathml(translator, node):
    """Append the MathML of the equation `node` to the page, and warn of any unconverted TeX."""
    is_block = isinstance(node, nodes.math_block)
    mathml = convert_to_mathml(node.astext(), "block" if is_block else "inline")
    if raw_tex := find_raw_tex(mathml):
        logger.warning("unsupported TeX: %s", " ".join(raw_tex), location=node)
    translator.body.append(f'<div class="equation">{mathml}</div>' if is_block else mathml)
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
