"""Compile functions with Numba, once for each machine, and say so while the user waits.

Python calls a `@kernel`, and a kernel calls `@inline` functions and `@subroutine`s.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from grambits.base.jit.cache import keep_on_disk
from grambits.base.progress import announce
from grambits.errors import GrambitsError

Function = TypeVar("Function", bound=Callable[..., Any])

_kernels: set[object] = set()
_overloads: dict[tuple[object, ...], Callable[..., Any]] = {}


def kernel(function: Function) -> Function:
    """Compile an entry point. It releases the interpreter lock, so threads run it side by side."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse_to_interpret)
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    keep_on_disk(compiled)
    _kernels.add(compiled)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a part of a kernel. It cannot allocate, and gets every integer as an int64."""
    return _part(function, is_inlined=True)


def subroutine(function: Function) -> Function:
    """Do as `inline`, for a part so large that a copy at each use would be slow to compile."""
    return _part(function, is_inlined=False)


def _part(function: Function, *, is_inlined: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    compiled = numba.njit(forceinline=is_inlined, _nrt=False, **options)(function)
    # Otherwise Numba compiles it again for each literal argument and each width of integer.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: resolve(tuple(map(_widened, kinds)), named)
    return cast(Function, compiled)


def call_kernel(function: Any, variant: object, *arguments: object) -> Any:
    """Call a kernel. All calls with an equal `variant` must have arguments of the same types.

    Numba would work the types out on each call, which takes about a millisecond.
    """
    if (function, variant) in _overloads:
        return _overloads[function, variant](*arguments)
    result = function(*arguments)
    _overloads[function, variant] = function.get_overload(tuple(map(numba.typeof, arguments)))
    return result


def release(fields: Iterable[object]) -> None:
    """Free the arrays of a kernel that raised an error. Numba would keep them for ever."""
    for array in fields:
        if isinstance(array, np.ndarray):
            owner = array if array.base is None else array.base
            owner.resize(0, refcheck=False)


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)


def _refuse_to_interpret(*arguments: object, **named: object) -> NoReturn:
    raise GrambitsError("this job runs only as compiled code", "unset NUMBA_DISABLE_JIT")


class _Announcer(event.Listener):  # type: ignore[misc]
    has_spoken = False

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] in _kernels and not self.has_spoken:
            self.has_spoken = True
            announce("Compiling for this machine. It takes some seconds, and is done only once.")

    def on_end(self, compilation: Any) -> None:
        pass


_announcer = _Announcer()
event.register("numba:compile", _announcer)
