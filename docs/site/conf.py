"""Sphinx's settings. build.py gathers the pages, and runs Sphinx with these."""

from typing import Any

from docutils import nodes

from infoclust import __version__
from infoclust.course.equations import STYLE, mathml

project, release = "infoclust", __version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages", "sphinx.ext.napoleon"]
exclude_patterns = ["extra"]
smartquotes = False  # they would turn the options of commands into dashes

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
nb_execution_mode = "off"  # the twins hold their outputs
nb_render_markdown_format = "myst"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
suppress_warnings = ["mystnb.unknown_mime_type"]  # the results that notebooks record

default_role = "literal"
autodoc_default_options = {"members": True, "inherited-members": True, "member-order": "bysource"}
autodoc_typehints = "none"
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "infoclust"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = False


def write_equation(translator: Any, node: nodes.Element) -> None:
    is_displayed = isinstance(node, nodes.math_block)
    translator.body.append(mathml(node.astext(), is_displayed=is_displayed, is_strict=True))
    raise nodes.SkipNode


def add_equation_style(app: Any, page: str, template: str, context: Any, tree: Any) -> None:
    context["metatags"] = f"{context.get('metatags', '')}<style>{STYLE}</style>"


def is_foreign(app: Any, kind: str, name: str, member: Any, *_: Any) -> bool | None:
    """Leave out the methods that come from scikit-learn, whose own manual describes them."""
    function = member.fget if isinstance(member, property) else getattr(member, "func", member)
    return None if str(getattr(function, "__module__", "")).startswith("infoclust") else True


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (write_equation, None), (write_equation, None))
    app.connect("html-page-context", add_equation_style)
    app.connect("autodoc-skip-member", is_foreign)
