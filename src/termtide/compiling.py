"""How loops are compiled, and three instructions of the processor that Numba does not offer."""

import logging
from functools import cache, partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import caching, cgutils, event
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]

# What no kernel needs would still take time to compile.
_compiler: Any = partial(
    njit, _nrt=False, no_cfunc_wrapper=True, no_rewrites=True, error_model="numpy"
)


class _Cache(caching.FunctionCache):
    """Numba's own first readies the whole compiler and SciPy's BLAS, for a quarter of a second.
    Machine code that allocates nothing needs neither."""

    def load_overload(self: Any, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Any, **options: Any) -> Any:
    """Compile a loop that allocates nothing. Counting references would halve its speed."""
    compiled = _compiler(function, nogil=True, **options)
    compiled._cache = _Cache(function)
    return compiled


quick_kernel: Any = partial(kernel, fastmath=True)
"""A kernel whose sums may be taken in any order."""
inlined: Any = _compiler(forceinline=True, no_cpython_wrapper=True)
"""Compiles a part of kernels, once for all of them. Python cannot call it."""
signed: Any = np.int64
"""Numba turns a mix of signed and unsigned integers into a float, so kernels cast with this."""
at: Any = np.uint64
"""Casts an index in a hot loop, which spares it the test for counting from the end."""


def writable(values: Array, dtype: Any = None) -> Array:
    """Numba would compile a kernel again for each layout, and for a read-only array."""
    return np.require(values, dtype, ["C", "A", "W"])


@cache
def _announce() -> None:
    logging.getLogger("termtide").warning(
        "Compiling termtide for this computer. That takes some seconds, and is done only once."
    )


class _Announcer(event.Listener):
    """Numba tells it of each function that is compiled, and not of one from its cache."""

    def on_start(self, happening: Any) -> None:
        if str(happening.data["dispatcher"].py_func.__module__).startswith("termtide."):
            _announce()

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def _address(to: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), to.as_pointer())


def _eight_bytes(context: Any, data: Any, start: Any) -> Any:
    """`data[start : start + 8]` as one little-endian number."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(ir.IntType(64), context, builder, *call), align=1)

    return types.uint64(data, types.int64), generate


def _prefetch(context: Any, array: Any, place: Any) -> Any:
    """Start to bring `array.flat[place]` into the cache."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        address, number = _address(ir.IntType(8), context, builder, *call), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


eight_bytes: Any = intrinsic(_eight_bytes)
prefetch: Any = intrinsic(_prefetch)
trailing_zeros: Any = numbers.trailing_zeros
