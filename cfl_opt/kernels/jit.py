"""The one way in which kernels are compiled."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.registry import CPUDispatcher

from . import compile_clock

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
    """Holds Ctrl-C until the kernel has returned.

    Numba runs Python code to hand back arrays and named tuples, and crashes if that code raises.
    """

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        handler = signal.getsignal(signal.SIGINT)
        if not callable(handler) or threading.current_thread() is not threading.main_thread():
            return super().__call__(*arguments, **named)
        held = []

        def hold(*delivery: Any) -> None:
            if _NOTICE.depth:  # compiling is slow, and safe to interrupt
                handler(*delivery)
            else:
                held.append(delivery)

        try:
            signal.signal(signal.SIGINT, hold)
            return super().__call__(*arguments, **named)
        finally:
            signal.signal(signal.SIGINT, handler)
            if held:
                handler(*held[0])


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Times the compiler, and explains the wait when it first meets one of our kernels."""

    said = False
    depth = 0  # compilations nest, and numba's lock lets one thread in at a time
    started = 0.0

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"].__module__.startswith(__package__):
            self.said = True
            logging.getLogger("cfl_opt").warning("Compiling kernels; later runs start at once.")
        if not self.depth:
            self.started = time.perf_counter()
        self.depth += 1

    def on_end(self, compilation: Any) -> None:
        self.depth -= 1
        if not self.depth:
            compile_clock.seconds += time.perf_counter() - self.started


_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
