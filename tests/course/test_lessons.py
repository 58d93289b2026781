"""Run each lesson, try the checks of its exercises, and hold it to the claims in its prose.

The claims of a lesson are asserted by `check` in claims/NAME.py.
"""

import json
import re
import runpy
from pathlib import Path

import jupytext
import nbformat
import pytest

from infoclust.cli import main
from infoclust.course.exercises import CORRECT, UNSOLVED, WRONG
from infoclust.course.shelf import SHELF, shipped_names

# A last cell for each lesson. It hands every check its solution with the result spoiled.
SPOILED_ANSWERS = """
import numpy as _np

def _spoil(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(_spoil, value))
    if isinstance(value, dict):
        return {key: _spoil(item) for key, item in value.items()}
    if isinstance(value, str):
        return value[::-1]
    if isinstance(value, _np.ndarray) and value.ndim and value.dtype.kind != "f":
        return _np.roll(value, 1)
    return not value if isinstance(value, (bool, _np.bool_)) else 1.05 * value + 0.05

for _name in [name for name in globals() if name.startswith("check_")]:
    _solution = globals()[_name.removeprefix("check_")]
    globals()[_name](lambda *args, **options: _spoil(_solution(*args, **options)))
"""


def findings(cells):
    """Return how each check in `cells` ended."""
    printed = "".join(out.get("text", "") for cell in cells for out in cell.get("outputs", []))
    return re.findall(f"^({UNSOLVED}|{WRONG}|{CORRECT})", printed, re.MULTILINE)


def check_exercises(notebook):
    """Each check fails on its skeleton, passes on its solution, and fails on a wrong answer."""
    *cells, spoiled = (cell for cell in notebook.cells if cell.cell_type == "code")
    names = re.findall(r"@checker\ndef check_(\w+)", "\n".join(cell.source for cell in cells))
    for name in names:
        using = [cell for cell in cells if f"\ncheck_{name}({name})" in cell.source]
        assert [cell.metadata.tags for cell in using] == [["exercise"], ["solution"]], name
        assert findings(using) == [UNSOLVED, CORRECT], name
    assert findings([spoiled]) == [WRONG] * len(names) != []


@pytest.mark.lesson
@pytest.mark.parametrize("name", [name for name in shipped_names() if "/" not in name])
def test_lesson(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = jupytext.read(SHELF / f"{name}.py")
    notebook.cells.append(nbformat.v4.new_code_cell(SPOILED_ANSWERS))
    nbformat.write(notebook, "lesson.ipynb")
    assert main(["run", "lesson.ipynb"]) == 0
    if name != "project":
        check_exercises(nbformat.read("results/lesson.ipynb", 4))
    check = runpy.run_path(str(Path(__file__).parent / f"claims/{name}.py"))["check"]
    check(json.loads(Path("results/lesson.json").read_text())["results"])
