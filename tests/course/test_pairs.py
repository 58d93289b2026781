"""The committed .ipynb files are what readers see on the web: current, whole and tidy."""

import json
import os
import re

import jupytext
import nbformat
import pytest

from infoclust.course.editions import copy_course
from infoclust.course.parameters import declared_parameters
from infoclust.course.results import recorded
from infoclust.course.runner import run_notebook
from infoclust.course.shelf import SHELF, shipped_names, write_twin

each_notebook = pytest.mark.parametrize("name", shipped_names())


def test_every_notebook_is_a_pair():
    twins = [path.relative_to(SHELF).with_suffix("").as_posix() for path in SHELF.rglob("*.ipynb")]
    assert sorted(t for t in twins if ".ipynb_checkpoints" not in t) == shipped_names() != []


def opened(source, newer):
    """Open a pair as JupyterLab does. Jupytext raises if the twin is newer and differs at all."""
    pair = {kind: source.with_suffix(kind) for kind in (".py", ".ipynb")}
    for kind, path in pair.items():
        os.utime(path, (1e9 + 3600 * (kind == newer),) * 2)
    manager = jupytext.TextFileContentsManager(root_dir=str(source.parent))
    manager.notary.db_file, manager.notary.secret = ":memory:", b"not the user's own key"
    return manager.get(pair[".ipynb"].name)["content"]


@each_notebook
@pytest.mark.parametrize("newer", [".py", ".ipynb"])
def test_the_pair_matches_and_opens_whatever_its_file_times(name, newer, tmp_path):
    """If this fails, run `make notebooks`, or put the keys of a cell's metadata in A-Z order."""
    copy_course(tmp_path)
    twin = nbformat.read(tmp_path / f"{name}.ipynb", 4)
    shown = opened(tmp_path / f"{name}.py", newer)
    assert [(cell.source, cell.get("outputs")) for cell in shown.cells] == [
        (cell.source, cell.get("outputs")) for cell in twin.cells
    ]


def test_a_run_with_other_parameters_makes_a_twin_that_opens_and_names_them(tmp_path):
    head = (SHELF / "00_tour.py").read_text("utf-8").partition("# %%")[0]
    source = tmp_path / "demo.py"
    source.write_text(head + '# %% tags=["parameters"]\nscale = "quick"\n\n# %%\nscale\n')
    run_notebook(source, {"scale": "full"}, tmp_path / "results", None)
    write_twin(tmp_path / "results/demo.ipynb", tmp_path / "demo.ipynb")
    parameters, last = opened(source, newer=".ipynb").cells
    assert 'scale = "full"' in parameters.outputs[0].text
    assert last.outputs[0].data["text/plain"] == "'full'"
    assert last.execution_count == last.outputs[0].execution_count == 2


@each_notebook
def test_the_twin_is_executed_and_tidy(name):
    path = SHELF / f"{name}.ipynb"
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "seed" in declared_parameters(notebook) and recorded(notebook)
    assert path.stat().st_size < 600_000 and "widgets" not in notebook.metadata

    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    for output in outputs:
        output.get("data", {}).pop("image/png", None)
    assert not re.search(r"/(home|Users|root|tmp|var)/|site-packages|it/s", json.dumps(notebook))


@each_notebook
def test_every_figure_has_alternative_text(name):
    cells = nbformat.read(SHELF / f"{name}.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    figures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert figures
    assert all(len(figure.metadata["image/png"]["alt"].split()) >= 5 for figure in figures)
