"""Type names shared by the whole package."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pandas import DataFrame
from scipy.sparse import csr_array, sparray, spmatrix

type Bools = NDArray[np.bool_]
type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Strings = NDArray[np.object_]
type Sparse = csr_array
type Matrix = Floats | Sparse
type MatrixLike = ArrayLike | DataFrame | sparray | spmatrix  # a matrix before it is validated
type Seed = int | np.random.RandomState | np.random.Generator | None
