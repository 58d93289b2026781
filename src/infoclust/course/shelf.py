"""The notebooks that ship with the package."""

import sys
from pathlib import Path

_INSTALLED = Path(__file__).parents[1] / "notebooks"
SHELF = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[3] / "notebooks"


def shipped_names() -> list[str]:
    """Return the names that `find_notebook` knows, such as "00_tour"."""
    names = (path.relative_to(SHELF).with_suffix("").as_posix() for path in SHELF.rglob("*.py"))
    return sorted(name for name in names if ".ipynb_checkpoints" not in name)


def lesson_names() -> list[str]:
    """Return the names of the lessons, in the order in which they are taught."""
    return ["primer", *(name for name in shipped_names() if name[0].isdigit()), "project"]


def find_notebook(name: str | Path) -> Path:
    """Return the file at the path `name`, or else the source of the shipped notebook so named."""
    if Path(name).is_file():
        return Path(name)
    if str(name) in shipped_names():
        return SHELF / f"{name}.py"
    raise FileNotFoundError(
        f"{name} is neither a file nor a shipped notebook ({', '.join(shipped_names())})."
    )


def write_twin(executed: str | Path, twin: str | Path) -> None:
    """Save a notebook that `infoclust run` wrote as the twin of its source.

    Jupytext opens a pair whose .ipynb is the newer only if both hold the same cells. So the cell
    in which papermill overrides parameters becomes a printed note under the parameters.
    """
    import nbformat

    notebook = nbformat.read(executed, 4)
    cells: list[nbformat.NotebookNode] = []
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            note = cell.source.replace("# Parameters", "The outputs below come from a run with:", 1)
            cells[-1].outputs.append(nbformat.v4.new_output("stream", text=note))
        else:
            cells.append(cell)
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        for numbered in (cell, *cell.outputs):
            if "execution_count" in numbered:
                numbered.execution_count = count
    notebook.cells = cells
    nbformat.write(notebook, twin)


if __name__ == "__main__":
    write_twin(*sys.argv[1:])
