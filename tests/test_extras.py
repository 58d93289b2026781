"""A plain installation lacks the course's libraries: what needs them says what to install."""

import re
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import infoclust
from infoclust._utils.extras import COURSE
from infoclust.cli import main

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
ADVICE = f"pip install {' '.join(COURSE)}"


@pytest.fixture
def plain(monkeypatch, tmp_path):
    for name in (*COURSE, "IPython"):
        monkeypatch.setitem(sys.modules, name, None)  # so that it cannot be found or imported
    monkeypatch.delitem(sys.modules, "infoclust.plots", raising=False)
    monkeypatch.chdir(tmp_path)


def test_the_advice_lists_the_extra():
    extra = PROJECT["project"]["optional-dependencies"]["course"]
    assert tuple(re.split("[>=]", line)[0].replace("-", "_") for line in extra) == COURSE


@pytest.mark.parametrize(
    "command", ["run 00_tour", "sweep 00_tour -p seed 1 2", "notebooks course --student"]
)
def test_a_command_says_so_in_one_line_and_writes_nothing(command, plain, capsys, tmp_path):
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith(ADVICE) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "call",
    [
        lambda: infoclust.load_scores("r2"),
        lambda: infoclust.load_dataset("usps"),
        lambda: infoclust.record(score=1),
        lambda: import_module("infoclust.plots"),
    ],
)
def test_a_function_says_so(call, plain):
    with pytest.raises(ModuleNotFoundError, match=ADVICE):
        call()


def test_the_full_edition_can_still_be_copied(plain, tmp_path):
    assert main(["notebooks", "course"]) == 0
    assert (tmp_path / "course/00_tour.ipynb").exists()
