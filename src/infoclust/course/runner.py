"""Execute a notebook with papermill, and write it out as .ipynb, .html and .json."""

import json
import os
import platform
import sys
import tempfile
import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jupytext
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from traitlets import default
from traitlets.config import Config

from infoclust.course import BATCH_VARIABLE
from infoclust.course.page import notebook_page
from infoclust.course.parameters import declared_parameters, parse_overrides
from infoclust.course.results import recorded

_LIBRARIES = ("infoclust", "numpy", "scipy", "scikit-learn", "numba", "torch", "transformers")
_WIDGET = "application/vnd.jupyter.widget-view+json"
_KERNEL_ENVIRONMENT = {
    BATCH_VARIABLE: "1",
    "TQDM_DISABLE": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
}


class NotebookError(RuntimeError):
    """A notebook stopped before its end."""


class _OwnKernel(AsyncKernelManager):
    """Searches no folder for kernels, so that "python3" is the ipykernel of this interpreter."""

    @default("kernel_spec_manager")
    def _no_installed_kernels(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


def run_notebook(
    source: Path, typed: Mapping[str, str], out: Path, timeout: int | None
) -> dict[str, Any]:
    """Run `source` with the parameters `typed`, write its three files in `out`, return the JSON.

    `timeout` limits each cell, in seconds; None or 0 sets no limit. A run that fails writes
    NAME.failed.ipynb alone, so the files of an earlier run stay whole.
    """
    if out.resolve() == source.parent.resolve():
        raise ValueError(f"The results would replace the notebook in {out}: choose another --out.")
    if source.suffix not in (".py", ".ipynb", ".md"):
        raise ValueError(f"{source} is not a notebook: expected .ipynb, .py or .md.")
    notebook = jupytext.read(source)
    defaults = declared_parameters(notebook)
    overrides = parse_overrides(typed, defaults)
    out.mkdir(parents=True, exist_ok=True)

    started = time.perf_counter()
    notebook = _execute(notebook, overrides, timeout, out / f"{source.stem}.failed.ipynb")
    parameters = defaults | overrides
    report = {
        "format": 1,
        "notebook": source.stem,
        "parameters": parameters,
        "seed": parameters.get("seed"),
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        "seconds": round(time.perf_counter() - started, 1),
        "results": recorded(notebook),
    }
    _tidy(notebook)
    page = notebook_page(notebook, source.stem)
    nbformat.write(notebook, out / f"{source.stem}.ipynb")
    (out / f"{source.stem}.html").write_text(page, "utf-8")
    (out / f"{source.stem}.json").write_text(json.dumps(report, indent=2) + "\n", "utf-8")
    return report


def _execute(notebook: Any, overrides: dict[str, Any], timeout: int | None, failed: Path) -> Any:
    """Return the executed `notebook`. If it stops early, it is kept in the file `failed`."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, _KERNEL_ENVIRONMENT):
        working = Path(folder, "notebook.ipynb")
        nbformat.write(notebook, working)
        try:
            executed = papermill.execute_notebook(
                working,
                working,
                overrides,
                kernel_name="python3",
                language="python",
                execution_timeout=timeout if timeout and timeout > 0 else None,
                coalesce_streams=True,
                kernel_manager_class=_OwnKernel,
                config=Config(KernelManager={"transport_encryption": "auto"}),
                progress_bar=sys.stderr.isatty(),
            )
        except (papermill.PapermillExecutionError, CellTimeoutError, DeadKernelError) as error:
            if isinstance(error, papermill.PapermillExecutionError):
                cause = f"Cell [{error.exec_count}] raised {error.ename}: {error.evalue}"
            elif isinstance(error, CellTimeoutError):
                cause = f"A cell ran for more than {timeout} s; --timeout raises the limit"
            else:
                cause = "The kernel died, perhaps for lack of memory"
            failed.write_bytes(working.read_bytes())
            raise NotebookError(f"{cause} (see {failed})") from error
    failed.unlink(missing_ok=True)
    return executed


def _tidy(notebook: Any) -> None:
    """Drop what differs from run to run (paths, times, random ids) or what GitHub refuses."""
    for key in ("papermill", "widgets"):
        notebook.metadata.pop(key, None)
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if "outputs" in cell:  # without the widgets' state, their views are litter
            cell.outputs = [out for out in cell.outputs if _WIDGET not in out.get("data", {})]
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
