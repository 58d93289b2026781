"""A reproduction's scale and seeds, and its experiments, which resume where they stopped."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed  # these hand warning filters to the workers

from infoclust._utils.validation import check_choice, check_positive_int, check_seed

CACHE = Path("results/cache")
_PACKAGE = Path(__file__).parents[1]
_FOLDERS = ("_nn", "_utils", "consensus", "documents", "gemini", "generative", "kl", "text")
_FILES = ("datasets/synthetic.py", "metrics.py", "studies/contestants.py", "studies/peers.py")
_METHODS = (*(f"{folder}/**/*.py" for folder in _FOLDERS), *_FILES)


class Study:
    """Runs a notebook's experiments. At full scale, each result is kept in `results/cache`.

    A result is reused only while its function, that function's arguments, the notebook's variables
    that it reads and the source of the library's methods are all unchanged.

    Parameters
    ----------
    scale : {"quick", "full"}
        The size of the experiments.
    seeds : int, list of int or None
        How many seeds, or the seeds themselves. None takes the number for the scale.
    quick_seeds, full_seeds : int
        The default number of seeds at each scale.

    Examples
    --------
    >>> study = Study("quick", None, quick_seeds=2, full_seeds=20)
    >>> study.seeds, study.pick(100, 5000)
    ([0, 1], 100)
    """

    def __init__(self, scale: str, seeds: Any, *, quick_seeds: int, full_seeds: int) -> None:
        check_choice("scale", scale, ("quick", "full"))
        self.is_full = scale == "full"
        seeds = self.pick(quick_seeds, full_seeds) if seeds is None else seeds
        if not isinstance(seeds, list | tuple):
            check_positive_int(seeds=seeds)
            seeds = range(seeds)
        self.seeds: list[int] = list(dict.fromkeys(seeds))
        if not self.seeds or None in self.seeds:
            raise ValueError(f"seeds must be a count or a list of whole numbers, got {seeds!r}.")
        for seed in self.seeds:
            check_seed(seed)
        self.cache_dir = CACHE if self.is_full else None
        folder = CACHE.absolute() / library_stamp()  # a worker's current folder may be another
        memory = joblib.Memory(folder if self.is_full else None, verbose=0)
        self._call = memory.cache(_call, ignore=["function"])

    def pick[T](self, quick: T, full: T) -> T:
        """Return the value for this scale."""
        return full if self.is_full else quick

    def keep[T](self, function: Callable[..., T], **arguments: Any) -> T:
        """Return the result of one call of a function of the library, from the cache if it can."""
        result: T = self._call(function, function.__qualname__, arguments)
        return result

    def run(self, trial: Callable[..., Any], n_jobs: int = -1, **axes: Iterable[Any]) -> Any:
        """Call `trial` on each combination of the `axes`; return a DataFrame of all the results.

        A trial returns one row, as a dict, or a list of rows. Its arguments become columns too.
        Trials share the cores at full scale, unless `n_jobs` is 1, as it must be to time them.
        """
        points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
        stamp = _stamp(trial)
        with warnings.catch_warnings():  # joblib replaces a worker that has grown; nothing is lost
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            found = Parallel(self.pick(1, n_jobs), batch_size=1)(
                delayed(self._call)(trial, stamp, point) for point in points
            )
        return pd.DataFrame(
            point | row
            for point, rows in zip(points, found, strict=True)
            for row in (rows if isinstance(rows, list) else [rows])
        )


def library_stamp() -> str:
    """Return a hash of the source of everything that computes a result."""
    files = sorted(file for name in _METHODS for file in _PACKAGE.glob(name))
    return str(joblib.hash([file.read_bytes() for file in files]))


def _call(function: Callable[..., Any], stamp: str, arguments: dict[str, Any]) -> Any:
    return function(**arguments)


def _stamp(function: Any, callers: Sequence[Any] = ()) -> str:
    """Hash a function's source and the variables that it reads, through its own module's helpers.

    joblib.Memory alone would miss those, and return old results for new parameters.
    """
    scope = function.__globals__
    names = sorted(set(_names(function.__code__)) & scope.keys())
    read = [scope[name] for name in names] + [c.cell_contents for c in function.__closure__ or ()]
    parts: list[Any] = [inspect.getsource(function), function.__defaults__]
    for value in read:
        if isinstance(value, FunctionType) and value.__globals__ is scope:
            parts.append(value in callers or _stamp(value, [*callers, function]))
        elif not isinstance(value, ModuleType):
            parts.append(joblib.hash(value))
    return str(joblib.hash(parts))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
