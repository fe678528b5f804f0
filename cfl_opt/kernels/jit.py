"""The one way in which kernels are compiled."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.registry import CPUDispatcher

from .._support import clock
from .interrupts import call_uninterrupted

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code where a folder allows."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled.__class__ = _Uninterrupted
    try:
        compiled.enable_caching()
    except RuntimeError:
        logging.getLogger("cfl_opt").debug("no cache folder for %s", function.__name__)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A kernel's helper, pasted into its caller so that passing it arrays costs nothing."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


class _Uninterrupted(CPUDispatcher):  # type: ignore[misc]
    def __call__(self, *arguments: Any) -> Any:
        return call_uninterrupted(super().__call__, *arguments)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Times the compiler, and explains the wait when it first meets one of our kernels."""

    said = False
    started = 0.0

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"].__module__.startswith(__package__):
            self.said = True
            logging.getLogger("cfl_opt").warning("Compiling kernels; later runs start at once.")
        if not clock.compile_depth:
            self.started = time.perf_counter()
        clock.compile_depth += 1

    def on_end(self, compilation: Any) -> None:
        clock.compile_depth -= 1
        if not clock.compile_depth:
            clock.compile_seconds += time.perf_counter() - self.started


event.register("numba:compile", _CompileNotice())
