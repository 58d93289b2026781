"""One sweep runs real kernels. The others execute the same notebook in this process, for speed."""

import json
from pathlib import Path

import lxml.html
import pandas as pd
import pytest

from infoclust.cli import main
from infoclust.course import sweep as module
from infoclust.course.parameters import parse_overrides
from infoclust.course.runner import NotebookError

DEFAULTS = {"n": 1, "value": "a", "rate": 0.5}
BODY = """results = {
    "scores": {value: {"NMI": {"mean": 6 / n, "sd": 0.5}, "seconds": -2.0}},
    "fixed": [1, 2],
    "claims": {"It is high": {"verdict": "holds" if n < 3 else "does not hold"}},
}
"""


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    head = "".join(f"{name} = {value!r}\n" for name, value in DEFAULTS.items())
    tail = "from infoclust.course.results import record\nrecord(**results)\n"
    Path("demo.py").write_text(f'# %% tags=["parameters"]\n{head}\n# %%\n{BODY}{tail}')
    return lambda *options: main(["sweep", "demo.py", *options])


@pytest.fixture
def executed(monkeypatch):
    """Replace the kernel, and list the combinations that it is given. It is stopped at n = 13."""
    calls = []

    def run_notebook(source, typed, out, timeout):
        calls.append(" ".join(typed.values()))
        scope = DEFAULTS | parse_overrides(typed, DEFAULTS)
        if scope["n"] == 13:
            raise KeyboardInterrupt
        if scope["n"] == 0:
            raise NotebookError(f"<i>{scope['value']}</i>")
        exec(BODY, scope)
        out.mkdir(parents=True, exist_ok=True)
        report = {"seconds": 1.0, "results": scope["results"]}
        (out / "demo.json").write_text(json.dumps(report))
        return report

    monkeypatch.setattr(module, "run_notebook", run_notebook)
    return calls


def outputs():
    page = lxml.html.fromstring(Path("results/demo.sweep.html").read_text("utf-8"))
    return pd.read_csv("results/demo.sweep.csv", dtype=str, keep_default_na=False), page


def test_a_failed_run_loses_no_other(sweep, capsys):
    assert sweep("-p", "n", "0", "2") == 1
    assert "1 of 2 runs failed" in capsys.readouterr().err
    table, page = outputs()
    error, nmi = table.iloc[0], table[table["column"] == "NMI"].iloc[0]
    assert (error["n"], error["result"]) == ("0", "error") and "ZeroDivision" in error["value"]
    assert nmi.tolist() == ["2", "2", "scores", "a", "NMI", "3.0", "0.5"]
    (link,) = page.xpath("//@href | //@src")
    assert Path("results", link).is_file() and "ZeroDivision" in page.text_content()


def test_the_page_marks_what_differs(sweep, executed):
    assert sweep("-p", "n", "2", "3", "-p", "rate", "1", "0.5", "0.50") == 0
    assert executed == ["2 1", "2 0.5", "3 1", "3 0.5"]
    page = outputs()[1]
    marked = [[c.text_content() for c in row] for row in page.xpath("//tr[@class='differs']")]
    assert marked == [
        ["It is high", "holds", "holds", "does not hold", "does not hold"],
        ["a: NMI", "3.0 ± 0.5", "3.0 ± 0.5", "2.0 ± 0.5", "2.0 ± 0.5"],
    ]
    (closed,) = page.xpath("//details[not(@open)]/summary")
    assert closed.text_content() == "fixed: the same in every run"


def test_a_sweep_goes_on_where_it_stopped(sweep, executed):
    assert sweep("-p", "n", "1", "0", "13", "2") == 130
    assert set(outputs()[0]["n"]) == {"1", "0"} and "not run yet" in outputs()[1].text_content()
    executed.clear()
    assert sweep("-p", "n", "2", "1", "0") == 1
    assert executed == ["2", "0"] and set(outputs()[0]["n"]) == {"2", "1", "0"}


@pytest.mark.parametrize("changed", ["demo.py", "mine.py", "results/*/*/demo.json"])
def test_a_changed_notebook_or_input_or_a_broken_record_runs_again(sweep, executed, changed):
    Path("mine.py").write_text("")
    assert sweep("-p", "value", "mine.py:f") == sweep("-p", "value", "mine.py:f") == 0
    assert len(executed) == 1
    (path,) = Path().glob(changed)
    path.write_text(path.read_text() + "x = 1\n")
    assert sweep("-p", "value", "mine.py:f") == 0 and len(executed) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["n", "1", "2", "three"], "needs a value like 1, got 'three'"),
        (["n", "1", "-p", "m", "2"], "no parameter 'm'. It has: n, value, rate"),
        (["n"], "at least one value"),
    ],
)
def test_every_value_is_checked_before_the_first_run(sweep, executed, capsys, options, message):
    assert sweep("-p", *options) == 1
    assert message in capsys.readouterr().err and not executed and not Path("results").exists()


def test_text_stays_text(sweep, executed):
    texts = ["<script>alert(1)</script>", "=SUM(A1)", '../{{ 7 * 7 }}, "é"' + "x" * 300]
    assert sweep("-p", "n", "1", "0", "-p", "value", *texts) == 1
    table, page = outputs()
    assert list(table["parameter value"].unique()) == [texts[0], f"'{texts[1]}", texts[2]]
    assert f"'{texts[1]}" in set(table["row"]) and "-2.0" in set(table["value"])
    assert not page.xpath("//script | //i") and all(t in page.text_content() for t in texts)
    assert {path.name for path in Path().iterdir()} == {"demo.py", "results"}
