"""Type names shared by the whole package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Bools = NDArray[np.bool_]
type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Strings = NDArray[np.object_]
type Sparse = csr_array
type Matrix = Floats | Sparse
type Seed = int | np.random.RandomState | np.random.Generator | None
