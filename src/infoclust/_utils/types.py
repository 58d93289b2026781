"""Type names shared by the whole package."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Strings: TypeAlias = NDArray[np.object_]
Sparse: TypeAlias = csr_array
Matrix: TypeAlias = Floats | Sparse
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
