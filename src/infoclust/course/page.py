"""An executed notebook as one HTML page that fetches nothing."""

from typing import Any
from urllib.parse import urlsplit

from jinja2 import DictLoader, pass_context
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from infoclust.course.editions import is_solution
from infoclust.course.equations import STYLE, mathml

# nbconvert's page loads three scripts from the web, ignores the cells that JupyterLab collapses,
# and drops a figure's alternative text.
_TEMPLATE = """{% extends "index.html.j2" %}
{% block html_head_js %}{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}<style>{{ resources.equation_style }}
.fold { margin: 0.5em 0 0.5em 6em; font-family: sans-serif; cursor: pointer; }
</style>{% endblock %}

{% block any_cell %}{% set solutions = resources.solutions %}
{% if cell.id in solutions[:1] %}<details><summary class="fold">Solutions</summary>{% endif %}
{{ super() }}
{% if cell.id in solutions[-1:] %}</details>{% endif %}
{% endblock %}

{% block input_group %}{% if cell.metadata.get("jupyter", {}).get("source_hidden") %}
<details><summary class="fold">Show the code</summary>{{ super() }}</details>
{% else %}{{ super() }}{% endif %}{% endblock %}

{% block data_png scoped %}{% set alt = output | get_metadata("alt", "image/png") %}
{{ super() | replace("<img", '<img alt="%s"' % (alt | e), 1) if alt else super() }}
{% endblock %}"""


class _Renderer(IPythonRenderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        """Keep only the text of a link to a file: the page is not in the notebook's folder."""
        address = urlsplit(url)
        is_local = address.path and not (address.scheme or address.netloc)
        return text if is_local else str(super().link(text, url, title))

    def inline_math(self, body: str) -> str:
        return mathml(body, is_displayed=False)

    def block_math(self, body: str) -> str:
        return mathml(body, is_displayed=True)

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")


class _Exporter(HTMLExporter):
    @pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        attachments = context.get("cell", {}).get("attachments", {})
        renderer = _Renderer(escape=False, attachments=attachments, **self.lexer_options)
        return str(MarkdownWithMath(renderer=renderer).render(source))


def notebook_page(notebook: Any, title: str) -> str:
    """Return the HTML of `notebook`, with its solutions folded away."""
    exporter = _Exporter(extra_loaders=[DictLoader({"page": _TEMPLATE})], template_file="page")
    resources: dict[str, Any] = {"metadata": {"name": title}, "equation_style": STYLE}
    resources["solutions"] = [cell.id for cell in notebook.cells if is_solution(cell)]
    page: str = exporter.from_notebook_node(notebook, resources)[0]
    return page
