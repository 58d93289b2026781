"""The user's own method, named as "mine.py:function"."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from infoclust._utils.types import Ints

_CONTRACT = "function(texts, n_clusters, seed)"


@dataclass(frozen=True)
class OwnMethod:
    """A function in a file. It holds the file's source, so that an edit changes a cache's key."""

    path: Path
    function: str
    source: bytes

    @classmethod
    def load(cls, name: str) -> "OwnMethod":
        """Run the file of "FILE.py:FUNCTION", and check that the function can be called."""
        file, _, function = name.rpartition(":")
        path = Path(file).expanduser().absolute()
        if path.suffix != ".py" or not function:
            raise ValueError(f"Name a method of your own as in 'mine.py:function', not {name!r}.")
        if not path.is_file():
            raise FileNotFoundError(f"The method {name!r} needs the file {path}, which is missing.")
        method = cls(path, function, path.read_bytes())
        try:
            inspect.signature(method._callable()).bind([], 2, 0)
        except TypeError as error:
            raise ValueError(f"{name} cannot be called as {_CONTRACT}: {error}.") from error
        return method

    def __call__(self, texts: list[str], n_clusters: int, seed: int) -> Ints:
        """Return the function's labels as whole numbers. It gets a copy of `texts`."""
        found = self._callable()(list(texts), n_clusters, seed)
        labels = np.asarray(found.tolist() if hasattr(found, "tolist") else found, dtype=object)
        name = f"{self.path.name}:{self.function}"
        if labels.shape != (len(texts),):
            got = f"shape {labels.shape}" if labels.ndim else f"a {type(found).__name__}"
            got = f"{len(labels)} labels" if labels.ndim == 1 else got
            raise ValueError(
                f"{name} must return one label for each of the {len(texts)} texts; it gave {got}."
            )
        if not all(map(np.isscalar, labels)) or pd.isna(labels).any():
            raise ValueError(f"{name} must return numbers or strings as labels, with none missing.")
        return np.asarray(pd.factorize(labels)[0])

    def _callable(self) -> Callable[..., Any]:
        module = _executed(self.path, self.source)
        found = getattr(module, self.function, None)
        if not callable(found):
            own = [
                name
                for name, value in vars(module).items()
                if inspect.isfunction(value) and value.__module__ == module.__name__
            ]
            raise ValueError(
                f"{self.path.name} has no function {self.function!r}. "
                f"It has: {', '.join(own) or 'none'}."
            )
        return found  # type: ignore[no-any-return]


@cache
def _executed(path: Path, source: bytes) -> ModuleType:
    """Run `source` as a module that can import the files beside it."""
    module = ModuleType(f"_own_method_{abs(hash(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        raise ValueError(f"{path.name} failed to load: {type(error).__name__}: {error}") from error
    return module
