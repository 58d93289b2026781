"""The notebooks as pages of the site, and as files that Colab can open."""

import html
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from infoclust.course.editions import is_solution
from infoclust.course.shelf import SHELF

NOT_FOR_READING = {"setup", "check", "record"}


@dataclass(frozen=True)
class Repository:
    """The addresses that follow from a repository's name on GitHub, OWNER/NAME."""

    name: str

    @property
    def address(self) -> str:
        return f"https://github.com/{self.name}"

    def binder(self, notebook: str) -> str:
        path = f"lab/tree/notebooks/{notebook}.ipynb"
        return f"https://mybinder.org/v2/gh/{self.name}/main?urlpath={path}"

    def colab(self, lesson: str) -> str:
        """Colab opens files on GitHub only, so it reads the site's own branch."""
        path = f"{self.name}/blob/gh-pages/colab/{lesson}.ipynb"
        return f"https://colab.research.google.com/github/{path}"

    def buttons(self, notebook: str) -> str:
        places = {"Binder": self.binder(notebook)}
        if "/" not in notebook:  # only the lessons install what they need
            places["Colab"] = self.colab(notebook)
        links = (f'<a href="{address}">Open in {place}</a>' for place, address in places.items())
        return f'<p class="launch">{" ".join(links)}</p>'


def read_twin(name: str) -> NotebookNode:
    return nbformat.read(SHELF / f"{name}.ipynb", 4)


def title_of(notebook: NotebookNode) -> str:
    return notebook.cells[0].source.partition("\n")[0].removeprefix("# ")


def write_pages(name: str, folder: Path, repository: Repository | None) -> None:
    """Write a notebook's page and, if it has solutions, a second page that holds those."""
    notebook = read_twin(name)
    cells = [cell for cell in notebook.cells if not NOT_FOR_READING & _tags(cell)]
    for cell in cells:
        _prepare(cell)
    pages = {name: [cell for cell in cells if not is_solution(cell)]}
    if solutions := [cell for cell in cells if is_solution(cell)][1:]:  # without their heading
        for cell in solutions:
            if cell.cell_type == "markdown":
                cell.source = re.sub("^###", "##", cell.source, flags=re.MULTILINE)
        title = f"# Solutions: {title_of(notebook)}\n\n"
        title += f"These answer the [exercises]({name}.ipynb#exercises). They use its variables."
        pages[f"{name}_solutions"] = [new_markdown_cell(title), *solutions]
        last = [cell for cell in pages[name] if "exercise" in _tags(cell)][-1]
        link = f"The [solutions]({name}_solutions.ipynb) are on a page of their own."
        pages[name].insert(pages[name].index(last) + 1, new_markdown_cell(link))
    if repository:
        cells[0].source = cells[0].source.replace("\n", f"\n\n{repository.buttons(name)}\n", 1)
    for page, notebook.cells in pages.items():
        nbformat.write(notebook, folder / f"{page}.ipynb")


def write_colab_edition(name: str, folder: Path, repository: Repository) -> None:
    """Write a lesson without solutions, which knows what to install and has absolute links."""

    def absolute(link: re.Match[str]) -> str:
        if lesson := re.fullmatch(r"(\w+)\.ipynb(#.*)?", link[1]):
            return f"]({repository.colab(lesson[1])})"
        return f"]({repository.address}/blob/main/{posixpath.normpath(f'notebooks/{link[1]}')})"

    notebook = read_twin(name)
    notebook.cells = [cell for cell in notebook.cells if not is_solution(cell)]
    del notebook.metadata["jupytext"]  # it has no source beside it
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\(([\w./]+\.(?:ipynb|md)[#\w-]*)\)", absolute, cell.source)
        elif "setup" in _tags(cell):
            cell.source = cell.source.replace('= ""', f'= "{repository.address}"', 1)
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, folder / f"{name}.ipynb")


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def _prepare(cell: NotebookNode) -> None:
    """Fold what JupyterLab folds, keep the outputs worth reading, and describe each figure."""
    if cell.cell_type != "code":
        return
    if cell.metadata.get("jupyter", {}).get("source_hidden"):
        cell.metadata["tags"] = [*_tags(cell), "hide-input"]
    outputs, cell.outputs = [] if "exercise" in _tags(cell) else cell.outputs, []
    for output in outputs:
        data = output.get("data", {})
        if "image/png" in data:
            description = html.escape(output.metadata.get("image/png", {}).get("alt", ""))
            image = f'<img alt="{description}" src="data:image/png;base64,{data["image/png"]}">'
            output.data = {"text/html": image}
        if "text/markdown" in data or not data.get("text/plain", "").startswith("Recorded: "):
            cell.outputs.append(output)
