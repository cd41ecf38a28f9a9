"""Sphinx settings for `make book`, which renders the stored outputs and runs nothing."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "stylechange"
extensions = ["myst_nb", "book_pages", "book_math", "book_api"]
html_theme = "furo"
html_show_copyright = html_copy_source = False
html_static_path = ["static"]
html_css_files = ["book.css"]
html_math_renderer = "mathml"
include_patterns = ["*.md", "*.rst", "docs/*.md", "nbs/**"]
exclude_patterns = ["**/.ipynb_checkpoints"]

nb_execution_mode = "off"
nb_render_markdown_format = "myst"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "code"  # Docstrings put names in single backticks.
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
add_module_names = False
python_use_unqualified_type_names = True
