"""Compiled loops. Each takes only arrays and scalars, and writes into arrays that it is given."""

from functools import partial
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

_compiler: Any = partial(njit, _nrt=False, no_cfunc_wrapper=True, error_model="numpy")
kernel: Any = _compiler(cache=True, nogil=True)
"""Compiles a loop that allocates nothing. Counting references would halve its speed."""
inlined: Any = _compiler(forceinline=True, no_cpython_wrapper=True)
"""Compiles a part of kernels, once for all of them. Python cannot call it."""
signed: Any = np.int64
"""Numba turns a mix of signed and unsigned integers into a float, so kernels cast with this."""
at: Any = np.uint64
"""Casts an index in a hot loop, which spares it the test for counting from the end."""
