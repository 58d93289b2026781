"""install.py, with a stand-in for pip that records what it is asked for."""

import platform
import runpy
import shutil
import subprocess
import tomllib
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def call(system="Linux", machine="x86_64", gpu=False, failures=0):
        def pip(command, **_):
            asked.append(" ".join(command))
            return subprocess.CompletedProcess(command, len(asked) <= failures)

        asked, main = [], runpy.run_path(str(ROOT / "install.py"))["main"]
        (tmp_path / "lock").write_text("pytorch==1\ntorch==2.13.0\n")
        monkeypatch.setattr(subprocess, "run", pip)
        monkeypatch.setattr(venv, "create", lambda *_, **__: None)
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "machine", lambda: machine)
        monkeypatch.setattr(shutil, "which", lambda name: gpu and name == "nvidia-smi")
        main(["--venv", str(tmp_path / "env"), "--lock", str(tmp_path / "lock")])
        return asked

    return call


@pytest.mark.parametrize("failures", [0, 1, 2])
def test_linux_without_a_gpu_takes_the_cpu_build_where_it_can_be_had(failures, install, capsys):
    *attempts, last = install(failures=failures)
    assert all("torch==2.13.0+cpu" in attempt for attempt in attempts)
    assert ["--index-url" in attempt for attempt in attempts] == [False, True][: failures + 1]
    assert ("CUDA build" in capsys.readouterr().out) == (failures == 2)
    assert "--constraint" in last and last.endswith("[lab]")


@pytest.mark.parametrize(
    "computer", [{"gpu": True}, {"system": "Windows"}, {"system": "Darwin", "machine": "arm64"}]
)
def test_other_computers_take_the_usual_build(computer, install):
    assert len(install(**computer)) == 1


def test_a_build_that_is_already_there_stays(install, tmp_path):
    (tmp_path / "env/lib/python3.14/site-packages/torch-2.13.0.dist-info").mkdir(parents=True)
    assert len(install()) == 1


def test_failures_are_explained(install):
    with pytest.raises(SystemExit, match="Intel Macs"):
        install("Darwin")
    with pytest.raises(SystemExit, match="installation failed"):
        install(failures=3)


@pytest.mark.parametrize("version", ["3.11.7", "3.15.1"])
def test_another_python_is_told_which_one_to_use(version, install, monkeypatch):
    monkeypatch.setattr(platform, "python_version", lambda: version)
    with pytest.raises(SystemExit, match=r"python3\.14 install\.py"):
        install()


def test_an_environment_of_an_earlier_python_is_left_alone(install, tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/pyvenv.cfg").write_text("home = bin\nversion = 3.11.7\n")
    with pytest.raises(SystemExit, match="built with another Python"):
        install()


def test_the_course_needs_neither_peer_that_is_compiled():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    needed = " ".join(project["dependencies"] + extras["course"] + extras["lab"])
    assert "gemclus" not in needed and "sib-clustering" not in needed
