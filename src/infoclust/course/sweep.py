"""Run a notebook with every combination of some values, and go on where an earlier sweep ended."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import jupytext

from infoclust import __version__
from infoclust.course.parameters import declared_parameters, parse_overrides
from infoclust.course.runner import NotebookError, run_notebook
from infoclust.studies.study import library_stamp


@dataclass
class Run:
    """One combination, as it was typed, and the folder of its files. It has a report once done."""

    number: int
    typed: dict[str, str]
    folder: Path
    report: dict[str, Any] | None = None
    error: str | None = None

    @property
    def status(self) -> str:
        return "done" if self.report else "failed" if self.error else "not run yet"

    def execute(self, source: Path, timeout: int | None) -> None:
        """Run the notebook. If it fails, keep the reason."""
        try:
            self.report = run_notebook(source, self.typed, self.folder, timeout)
        except NotebookError as error:
            self.error = " ".join(str(error).split())


def plan_sweep(source: Path, values: Mapping[str, Sequence[str]], folder: Path) -> list[Run]:
    """Check every value, and return the combinations, with the reports that `folder` has already.

    A run's folder is named by a hash of the notebook's code, the parameters, the files that they
    name and the library's methods. So a change to any of those makes a new run, and spares the old.
    """
    notebook = jupytext.read(source)
    defaults = declared_parameters(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    shared = [code, __version__, library_stamp()]
    runs: dict[str, Run] = {}
    for texts in product(*values.values()):
        typed = dict(zip(values, texts, strict=True))
        parameters = defaults | parse_overrides(typed, defaults)
        key = joblib.hash([shared, repr(parameters), list(_files(list(parameters.values())))])[:12]
        report = _report(folder / key / f"{source.stem}.json")
        runs.setdefault(key, Run(len(runs) + 1, typed, folder / key, report))
    return list(runs.values())


def _files(value: Any) -> Iterator[Any]:
    """Yield the state of each file, folder or "FILE:FUNCTION" that a parameter names."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _files(item)
    elif isinstance(value, str):
        for name in (value, value.rpartition(":")[0]):
            # Unlike pathlib, these take any text, however long, for a name that does not exist.
            if os.path.exists(name := os.path.expanduser(name)):  # noqa: PTH110, PTH111
                for file in [Path(name), *sorted(Path(name).rglob("*"))]:
                    if file.is_file():
                        yield file.as_posix(), file.stat().st_size, file.stat().st_mtime_ns


def _report(path: Path) -> dict[str, Any] | None:
    try:
        report: dict[str, Any] = json.loads(path.read_text("utf-8"))
    except (FileNotFoundError, ValueError):  # never run, or stopped while it was written
        return None
    return report
