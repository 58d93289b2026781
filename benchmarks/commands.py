"""Seconds from a shell: the imports, each command on 300 short texts, and each lesson.

The notebooks' results are left in results/, as `infoclust run` does.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.calls import texts
from benchmarks.common import timed
from infoclust.course.shelf import lesson_names

PROGRAMS = {"python": sys.executable, "infoclust": Path(sys.executable).with_name("infoclust")}
IMPORTS = ("__version__", "cluster_documents", "GeminiClustering")
LINES = (
    "--help",
    "notebooks course",
    "cluster in.csv -k 10 --method fast",
    "cluster in.csv -k 10 --save in.infoclust",
    "assign in.infoclust in.csv -o again.csv",
)


def seconds(program, *words, cwd=None):
    command = [PROGRAMS[program], *words]
    return timed(lambda: subprocess.run(command, cwd=cwd, check=True, capture_output=True))[1]


def run():
    lines = [f"from infoclust import {name}" for name in IMPORTS]
    table = {line: seconds("python", "-c", line) for line in lines}
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"text": texts("small")[0]}).to_csv(Path(folder, "in.csv"))
        for line in LINES:
            table[f"infoclust {line}"] = seconds("infoclust", *line.split(), cwd=folder)
    for name in lesson_names():
        table[f"infoclust run {name}"] = seconds("infoclust", "run", name)
    return pd.Series(table, name="seconds").rename_axis("command").to_frame()
