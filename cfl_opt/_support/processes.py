"""How processes end: SIGTERM acts like Ctrl-C, and none that we start outlives us."""

import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

POLL_SECONDS = 0.2
ECHO_SECONDS = 1  # `timeout` signals a process and then its group, which is one request


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """Send SIGTERM through the handler of Ctrl-C, which waits for a running kernel to return."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    terminated_at = -math.inf

    def terminate(_: int, frame: FrameType | None) -> None:
        nonlocal terminated_at
        handler = signal.getsignal(signal.SIGINT)
        if callable(handler) and time.monotonic() > terminated_at + ECHO_SECONDS:
            terminated_at = time.monotonic()
            handler(signal.SIGTERM, frame)

    def interrupt(number: int, _: FrameType | None) -> None:
        # A script's background job starts with Ctrl-C ignored, and must still hear SIGTERM.
        if number == signal.SIGTERM or before[signal.SIGINT] != signal.SIG_IGN:
            raise KeyboardInterrupt

    try:
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, terminate)
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)


def end_with(parent: int) -> None:
    """Make this worker end when `parent` does, however it does, and not before.

    A scheduler signals every process of a job. The parent saves what it has and then ends us.
    """
    import psutil  # here and not in the thread: on Windows, loading libraries takes a global lock

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            if sys.platform == "win32":
                process.wait()
            else:  # `wait` would take a dead parent that nobody has reaped for a living one
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(POLL_SECONDS)
        end_tree(os.getpid())

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)  # a program that we start would inherit SIG_IGN
    threading.Thread(target=watch, daemon=True).start()


def end_tree(root: int) -> None:
    """Kill a process, its descendants, and the orphans in the process group that it leads."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(root)
        for descendant in process.children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()
        end_group(root)
        process.kill()


def end_group(leader: int) -> None:
    """Kill a process group, even if its leader has gone. Windows has none."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
