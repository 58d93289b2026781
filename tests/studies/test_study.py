import contextlib
import sys
import warnings
from pathlib import Path

import joblib
import numpy as np
import pytest

from infoclust.studies import study as module
from infoclust.studies.study import Study

factor = 2
rows = np.arange(3)


def helper(x):
    return factor * x


def trial(x, seed):
    print("computed", x)
    if x == 13:
        raise KeyboardInterrupt
    return {"value": sum(helper(x) for _ in range(1)) + seed + int(rows[0])}


@pytest.fixture
def values(tmp_path, monkeypatch, capsys):
    """Return a function that runs the trial in a new study, and counts what it computed."""
    monkeypatch.chdir(tmp_path)

    def run(xs, scale="full", n_jobs=1):
        study = Study(scale, None, quick_seeds=1, full_seeds=1)
        runs = study.run(trial, n_jobs=n_jobs, x=xs, seed=study.seeds)
        return runs["value"].tolist(), capsys.readouterr().out.count("computed")

    return run


def test_an_interrupted_run_goes_on_where_it_stopped(values, capsys):
    with pytest.raises(KeyboardInterrupt):
        values([1, 2, 13, 3])
    capsys.readouterr()
    assert values([1, 2, 3]) == ([2, 4, 6], 1)
    assert values([1, 2, 3]) == ([2, 4, 6], 0)


@pytest.mark.parametrize(("name", "new", "expected"), [("factor", 5, 5), ("rows", np.ones(3), 3)])
def test_a_variable_that_is_read_is_part_of_the_key(values, monkeypatch, name, new, expected):
    assert values([1]) == ([2], 1)
    monkeypatch.setitem(trial.__globals__, name, new)
    assert values([1]) == ([expected], 1)


def test_so_is_the_source_of_the_methods(values, tmp_path, monkeypatch):
    (tmp_path / "package/kl").mkdir(parents=True)
    monkeypatch.setattr(module, "_PACKAGE", tmp_path / "package")
    for source, computed in [("a = 1", 1), ("a = 1", 0), ("a = 2", 1)]:
        (tmp_path / "package/kl/batch.py").write_text(source)
        assert values([1]) == ([2], computed)


def test_a_quick_run_keeps_nothing(values, tmp_path):
    assert values([1], "quick") == values([1], "quick") == ([2], 1)
    assert not list(tmp_path.iterdir())


def test_workers_fill_the_same_cache(values, monkeypatch):
    with contextlib.chdir(Path.cwd().parent):  # workers are reused, wherever they started
        joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(4))
    monkeypatch.delitem(sys.modules, trial.__module__)  # so it travels by value, as a notebook's
    assert values([1, 2, 3], n_jobs=2)[0] == [2, 4, 6]
    assert values([1, 2, 3]) == ([2, 4, 6], 0)


def test_workers_follow_the_warning_filters(tmp_path, monkeypatch):
    def noisy(x):
        warnings.warn("expected", stacklevel=1)

    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="expected"):
        Study("full", 1, quick_seeds=1, full_seeds=1).run(noisy, n_jobs=2, x=[1, 2])


@pytest.mark.parametrize(("seeds", "found"), [(None, [0, 1]), (1, [0]), ([7, 3, 7], [7, 3])])
def test_seeds_are_a_count_or_a_list(seeds, found):
    assert Study("quick", seeds, quick_seeds=2, full_seeds=5).seeds == found


@pytest.mark.parametrize(
    ("scale", "seeds"), [("ful", 1), ("quick", 0), ("quick", []), ("quick", [-1]), ("quick", "1,2")]
)
def test_bad_settings_are_refused(scale, seeds):
    with pytest.raises(ValueError, match=r"scale|seeds|random_state"):
        Study(scale, seeds, quick_seeds=2, full_seeds=5)
