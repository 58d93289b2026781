"""Type names shared by the whole package."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
