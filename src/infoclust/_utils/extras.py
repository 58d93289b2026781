"""The libraries of the `course` extra, which only the notebooks and their data need."""

from importlib.util import find_spec

COURSE = (
    "h5py",
    "ipykernel",
    "ipywidgets",
    "jupytext",
    "math_core",
    "nbconvert",
    "papermill",
    "seaborn",
)


def require_course(purpose: str, *needed: str) -> None:
    """Say what to install, unless the `needed` libraries are there. By default all are needed."""
    if not all(map(find_spec, needed or COURSE)):
        missing = " ".join(name for name in COURSE if not find_spec(name))
        raise ModuleNotFoundError(f"{purpose} needs the course's libraries: pip install {missing}")
