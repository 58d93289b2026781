"""The committed .ipynb files are what readers see on the web: current, whole and tidy."""

import json
import re

import jupytext
import nbformat
import pytest

from infoclust.course.parameters import declared_parameters
from infoclust.course.results import recorded
from infoclust.course.shelf import SHELF, shipped_names

each_notebook = pytest.mark.parametrize("name", shipped_names())


def test_every_notebook_is_a_pair():
    twins = [path.relative_to(SHELF).with_suffix("").as_posix() for path in SHELF.rglob("*.ipynb")]
    assert sorted(t for t in twins if ".ipynb_checkpoints" not in t) == shipped_names() != []


@each_notebook
def test_the_executed_twin_has_not_drifted(name):
    source, twin = (
        [
            (cell.cell_type, cell.source, tags)
            for cell in notebook.cells
            if "injected-parameters" not in (tags := cell.metadata.get("tags", []))
        ]
        for notebook in (jupytext.read(SHELF / f"{name}.{kind}") for kind in ("py", "ipynb"))
    )
    assert twin == source, "run `make notebooks`, or `make reproduce`"


@each_notebook
def test_the_twin_is_executed_and_tidy(name):
    path = SHELF / f"{name}.ipynb"
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "seed" in declared_parameters(notebook) and recorded(notebook)
    assert path.stat().st_size < 500_000 and "widgets" not in notebook.metadata

    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    for output in outputs:
        output.get("data", {}).pop("image/png", None)
    assert not re.search(r"/(home|Users|root|tmp|var)/|site-packages|it/s", json.dumps(notebook))

    solutions = [cell for cell in code if "solution" in cell.metadata.get("tags", [])]
    assert len(solutions) >= 2 or name.startswith("reproductions/")
    assert all(cell.metadata.jupyter.source_hidden for cell in solutions)
