"""How every kernel is compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the machine code on disk.

    Numba's cache watches only the kernel's own file. After changing a `step` or an intrinsic that another file uses,
    run `make clean-kernels`.
    """
    compiled = njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        logging.getLogger("firth").debug("No folder is writable, so %s is compiled in each run.", function.__name__)
    return cast(Function, compiled)


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A function that kernels call, written as the LLVM code that it emits (Numba's `intrinsic`)."""
    return intrinsic(definition)


def step(function: Function) -> Function:
    """A named part of a kernel, inlined into it.

    LLVM does the inlining: Numba's own compiles several times slower. A step counts no references to its arrays, since
    an atomic count for each token would cost more than the token does, and so it may not allocate or return one.
    """
    return njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, _nrt=False)(function)  # type: ignore[call-overload]


class _FirstCompileNotice(event.Listener):
    """Explains the pause. Loading a kernel from the cache raises no such event."""

    told = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.told and compilation.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.told = True
            logging.getLogger("firth").warning("Compiling for this processor. This takes a few seconds, once.")

    def on_end(self, compilation: event.Event) -> None:
        """The work that follows is its own notice."""


event.register("numba:compile", _FirstCompileNotice())
