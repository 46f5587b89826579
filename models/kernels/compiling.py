"""Compiling kernels with numba, and caching their machine code.

| decorator | for a function that |
|---|---|
| `kernel` | Python calls, and that may allocate arrays |
| `entry` | Python calls, and that allocates nothing |
| `inlined_entry` | is an `entry`, and also a small part of other kernels |
| `subroutine` | only kernels call. Its floats may be reordered, so no proof may rest on them |
| `inlined` | only kernels call, and that is small or on a hot path |
| `expanded` | is a large part of one kernel, and so is not compiled by itself as well |

All but the first count no references to their arrays, which would cost more than their work. The last three
have no way in from Python and no machine code of their own, which saves most of the time to compile them.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast, overload

import llvmlite
import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from models.kernels.parts import PART_COMPILER
from models.sources import cache_folder, source_digest

Function = TypeVar("Function", bound=Callable[..., Any])
Array = NDArray[Any]

_IDLE_SETTINGS = ("CACHE_DIR", "DEBUG_CACHE", "NUMBA_NUM_THREADS", "NUMBA_DEFAULT_NUM_THREADS")
"""Those of numba's settings that differ from run to run and change no machine code."""


@cache
def _compiler() -> str:
    """What shapes machine code besides our source. numba itself keys on Python and the processor."""
    settings = sorted(
        (name, value)
        for name, value in vars(numba.config).items()
        if name.isupper() and name not in _IDLE_SETTINGS and isinstance(value, int | str)
    )
    return repr((numba.__version__, llvmlite.__version__, np.__version__, settings))


@cache
def kernel_folder(module: str) -> str | None:
    """Where the module's machine code is cached, or None if that cannot be written.

    It is named after all that the module can import, as numba sees only edits to the kernel's own file.
    For the same reason numba must not fall back on a folder of its own.
    """
    folder = cache_folder() / hashlib.sha256((source_digest(module) + _compiler()).encode()).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(signature: Any = None, /, **options: Any) -> Callable[[Function], Function]: ...
def kernel(first: Any = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk if possible, and free of the GIL. Recursion needs a signature."""

    def decorate(function: Function, signature: Any = first) -> Function:
        settings = {"cache": True, "nogil": True, "error_model": "numpy", **options}
        folder = kernel_folder(function.__module__) if settings["cache"] else None
        settings["cache"] = folder is not None
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder or ""
        try:
            return cast(Function, numba.njit(signature, **settings)(function))
        finally:
            numba.config.CACHE_DIR = before

    return decorate(first, None) if hasattr(first, "__code__") else decorate


_BARE: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
_INTERNAL: dict[str, Any] = {
    **_BARE,
    "no_cpython_wrapper": True,
    "cache": False,
    "pipeline_class": PART_COMPILER,
}

entry = kernel(**_BARE)
inlined_entry = kernel(**_BARE, forceinline=True)
subroutine = kernel(**_INTERNAL, fastmath=True)
inlined = kernel(**_INTERNAL, forceinline=True)
expanded = kernel(**_INTERNAL, inline="always")

as_int = cast(Callable[[Any], int], np.int64)
"""Gives an argument the usual type. For a constant or a narrower integer, numba compiles the callee again."""

instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic
"""`numba.extending.intrinsic`, with a type that mypy can follow."""
