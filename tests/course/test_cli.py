import json
import sys

import nbformat
import pytest

from infoclust.cli import main
from infoclust.course.shelf import shipped_names

HEAD = """# %% tags=["parameters"]
seed = 0
quick = True
name = "r2"
rate = 0.5

# %%
"""


@pytest.fixture
def run(tmp_path, capsys):
    def call(body, *options):
        (tmp_path / "demo.py").write_text(HEAD + body)
        status = main(["run", str(tmp_path / "demo.py"), "--out", str(tmp_path / "out"), *options])
        return status, capsys.readouterr()

    return call


def test_a_run_writes_three_files_and_a_failed_one_spares_them(run, tmp_path):
    body = (
        "import numpy as np, pandas as pd; from infoclust import record; print(name + '<b>')\n"
        "record(got=[quick, name, rate], table=pd.DataFrame({'NMI': [np.nan, .5]}, ['a', 'b']))"
    )
    options = ["-p", "quick", "false", "-p", "name", "007", "-p", "rate", "1e-3", "-p", "seed", "4"]
    status, printed = run(body, *options)
    assert status == 0 and "0.500" in printed.out and "demo.html" in printed.out
    report = json.loads((tmp_path / "out/demo.json").read_text())
    assert report["results"] == {
        "got": [False, "007", 0.001],
        "table": {"a": {"NMI": None}, "b": {"NMI": 0.5}},
    }
    assert report["parameters"] == {"seed": 4, "quick": False, "name": "007", "rate": 0.001}
    assert report["seed"] == 4 and {"python", "infoclust", "torch"} <= set(report["versions"])
    assert "007&lt;b&gt;" in (tmp_path / "out/demo.html").read_text("utf-8")
    nbformat.validate(nbformat.read(tmp_path / "out/demo.ipynb", 4))

    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert not any(str(tmp_path).encode() in content for content in before.values())
    status, printed = run("from infoclust import plots\nplots.slider(lambda n: 1 / n, n=[2, 1, 0])")
    assert status == 1 and "ZeroDivisionError" in printed.err and printed.err.count("\n") == 1
    assert (tmp_path / "out/demo.failed.ipynb").exists()
    assert all(path.read_bytes() == content for path, content in before.items())


def test_the_kernel_is_this_interpreter_whatever_python3_names(run, tmp_path, monkeypatch):
    other = tmp_path / "jupyter/kernels/python3/kernel.json"
    other.parent.mkdir(parents=True)
    other.write_text(json.dumps({"argv": [str(tmp_path / "no-python")], "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    status, _ = run("import sys; from infoclust import record; record(prefix=sys.prefix)")
    report = json.loads((tmp_path / "out/demo.json").read_text())
    assert status == 0 and report["results"] == {"prefix": sys.prefix}


def test_a_cell_that_hangs_fails_the_run(run):
    status, printed = run("import time; time.sleep(60)", "--timeout", "1")
    assert status == 1 and "more than 1 s" in printed.err


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("sead", "1", "no parameter 'sead'"), ("seed", "one", "like 0"), ("quick", "no", "like True")],
)
def test_a_wrong_parameter_fails_the_run(name, value, message, run, tmp_path):
    status, printed = run("pass", "-p", name, value)
    assert status == 1 and message in printed.err and not (tmp_path / "out").exists()


def test_other_refusals(tmp_path, capsys):
    (tmp_path / "derived.py").write_text('# %% tags=["parameters"]\nn = 1\nm = 2 * n\n')
    for arguments, message in [
        (["no_such_lesson"], "00_tour"),
        ([tmp_path / "derived.py"], "plain values"),
        ([tmp_path / "derived.py", "--out", tmp_path], "replace the notebook"),
    ]:
        assert main(["run", *map(str, arguments)]) == 1
        assert message in capsys.readouterr().err


def test_copying_the_course_keeps_the_readers_edits(tmp_path):
    assert main(["notebooks", str(tmp_path)]) == 0
    expected = {f"{name}.{kind}" for name in shipped_names() for kind in ("py", "ipynb")}
    expected |= {"notation.md", "glossary.md", "docs/teaching.md"}
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")} >= expected
    (tmp_path / "00_tour.ipynb").write_text("edited")
    (tmp_path / "00_tour.py").unlink()
    assert main(["notebooks", str(tmp_path)]) == 0
    assert (tmp_path / "00_tour.ipynb").read_text() == "edited"
    assert not (tmp_path / "00_tour.py").exists()
