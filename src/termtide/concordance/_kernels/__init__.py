"""Compiled loops. Each takes only arrays and scalars, and writes into arrays that it is given."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

kernel: Any = njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload]
"""Compiles a loop that allocates nothing. Counting references would halve its speed."""
inlined: Any = njit(inline="always")
signed: Any = np.int64
"""Numba turns a mix of signed and unsigned integers into a float, so kernels cast with this."""
at: Any = np.uint64
"""Casts an index in a hot loop, which spares it the test for counting from the end."""
