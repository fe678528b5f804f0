"""Work in a process of its own, which can be ended at any moment.

HiGHS overruns its time limit and does not hear Ctrl-C. `multiprocessing` would run the caller's
script again unless it has a `__main__` guard, so the child is a fresh interpreter.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle

from .processes import end_tree, end_with

Report = Callable[[Any], None]


class Child:
    """Calls `work(report, *arguments)`. What it reports reaches `receive` during `wait`.

    Work that is sure to be brief can stay `in_process`, which saves starting an interpreter.
    """

    def __init__(
        self, work: Callable[..., None], *arguments: object, receive: Report, in_process: bool
    ) -> None:
        self.failure: str | None = None
        self._call, self._receive, self._in_process = (work, arguments), receive, in_process
        self._messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._ended = False

    def __enter__(self) -> Child:
        if self._in_process:
            _carry_out(lambda: self._call, self._messages.put)
            return self
        call = cloudpickle.dumps(self._call)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C reaches only us, and one signal ends all it starts
        )
        self._listener = threading.Thread(target=self._listen, args=[call], daemon=True)
        self._listener.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._in_process:
            end_tree(self._process.pid)
            self._listener.join()
            with suppress(OSError), self._process:  # closes the pipes, and reaps the process
                pass
            self._process.wait()

    def wait(self, seconds: float) -> bool:
        """Pass reports on until the work ends, which returns True, or the time does."""
        deadline = time.perf_counter() + seconds
        while not self._ended:
            left = deadline - time.perf_counter()
            try:
                kind, value = self._messages.get(timeout=min(max(left, 0), 0.2))
            except Empty:
                if left <= 0:
                    break
                continue
            if kind == "report":
                self._receive(value)
            else:
                self._ended, self.failure = True, value
        return self._ended

    def _listen(self, call: bytes) -> None:
        assert self._process.stdin is not None and self._process.stdout is not None
        try:
            self._process.stdin.write(call)
            self._process.stdin.flush()
            while True:
                self._messages.put(pickle.load(self._process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            self._messages.put(("end", "its process died"))


def _carry_out(load: Callable[[], Any], send: Report) -> None:
    try:
        work, arguments = load()
        work(lambda value: send(("report", value)), *arguments)
    except Exception as error:
        send(("end", f"{type(error).__name__}: {error}"))
    else:
        send(("end", None))


def _serve(parent: int) -> None:
    # Not by waiting for standard input to close: on Windows, that blocks libraries from loading.
    end_with(parent)
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a solver's log must not get into the channel

    def send(message: object) -> None:
        channel.write(pickle.dumps(message))
        channel.flush()

    try:
        _carry_out(lambda: pickle.load(sys.stdin.buffer), send)
    finally:
        end_tree(os.getpid())


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
