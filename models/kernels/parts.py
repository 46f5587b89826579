"""Compiling a function that only kernels call, without making machine code that nothing would run.

numba optimises each function and makes machine code of it. Each caller then takes a copy of its LLVM code,
and does both again. `pipeline_class` is a documented option, but what is overridden here is private, so it is
used only with the versions that were checked. Any other compiles the same kernels, more slowly.
"""

from types import SimpleNamespace
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

OLDEST_CHECKED, NEWEST_CHECKED = (0, 61), (0, 68)


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _PartCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


PART_COMPILER = _PartCompiler if OLDEST_CHECKED <= numba.version_info.short <= NEWEST_CHECKED else Compiler
