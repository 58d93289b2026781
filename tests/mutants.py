"""Break each method on purpose: a unit test and a lesson must both fail. See `make mutants`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The fault -> the file, its right and wrong text, and the unit tests and lesson that must notice.
FAULTS = {
    "none": ("kl/batch", "def batch_run", "def batch_run", "kl", "01"),  # the control
    "kl-sign": ("kl/sequential", "totals[x], -one)", "totals[x], one)", "kl", "01"),
    "kl-no-normalising": ("kl/clustering", 'normalize(rows, "l1", copy=False)', "rows", "kl", "01"),
    "kl-farthest": ("kl/batch", "labels, costs.argmin(1)", "labels, costs.argmax(1)", "kl", "01"),
    "gc-no-proposal": ("generative/weights", "(log_probs - log_phi)", "log_probs", "gc", "02"),
    "gc-plain-mean": ("generative/clustering", "power = 2 * self.alpha", "power = 1", "gc", "02"),
    "gc-no-focus": ("generative/clustering", "weights *= self.focus_", "pass", "gc", "03"),
    "scorer-no-normalising": (
        "_nn/t5",
        " - self._log_normalizer(states)[:, node]",
        "",
        "scorer",
        "03",
    ),
    "gemini-no-bayes": ("gemini/objectives", "probs / shares", "probs", "gemini", "04"),
    "gemini-sign": ("gemini/training", "total.sum().back", "(-total).sum().back", "gemini", "04"),
    "sinkhorn-sign": (
        "gemini/transport",
        "= self.epsilon * (",
        "= -self.epsilon * (",
        "gemini",
        "05",
    ),
    "lasso-sign": ("gemini/proximal", "norms - amount", "norms + amount", "sparse", "06"),
    "kauri-sign": (
        "gemini/kauri_scans",
        "leaving + head_gain + rest_gain",
        "leaving + head_gain - rest_gain",
        "trees",
        "06",
    ),
    "douglas-sign": ("gemini/douglas", "logits / self.temp", "-logits / self.temp", "trees", "06"),
    "consensus-no-alignment": (
        "consensus/agreement",
        "partners[ours] = theirs",
        "partners[ours] = np.sort(theirs)",
        "consensus",
        "07",
    ),
    "consensus-no-filter": (
        "consensus/agreement",
        "lead, consensus)",
        "lead, lead)",
        "consensus",
        "07",
    ),
}
UNIT_TESTS = {
    "kl": "kl",
    "gc": "generative/test_clustering.py",
    "scorer": "generative/test_backends.py",
    "gemini": "gemini",
    "sparse": "gemini/test_selection.py",
    "trees": "gemini/test_trees.py",
    "consensus": "consensus",
}


@pytest.mark.parametrize("judge", ["unit", "lesson"])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_fault_is_caught(fault, judge, tmp_path):
    module, right, wrong, unit, lesson = FAULTS[fault]
    for folder in ("src", "tests", "notebooks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    file = tmp_path / f"src/infoclust/{module}.py"
    assert file.read_text("utf-8").count(right) == 1
    file.write_text(file.read_text("utf-8").replace(right, wrong), "utf-8")

    tests = {
        "unit": [f"tests/{UNIT_TESTS[unit]}"],
        "lesson": ["tests/course/test_lessons.py", "-k", f"{lesson}_"],
    }
    command = [sys.executable, "-m", "pytest", "--exitfirst", "--tb=line", *tests[judge]]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    run = subprocess.run(command, cwd=tmp_path, env=environment, timeout=600)
    assert run.returncode == (
        pytest.ExitCode.OK if right == wrong else pytest.ExitCode.TESTS_FAILED
    )
