"""Run someone else's program under a timeout, and leave none of its processes behind."""

import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .._support.processes import end_group, end_tree

MAX_OUTPUT_BYTES = 2**28
POLL_SECONDS = 0.02


class SolverFailed(Exception):
    """The solver crashed, hung or gave something that is not a solution."""


def split_words(command: str) -> list[str]:
    """Split as a POSIX shell does, except that on Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)


def output_of(words: Sequence[str], stdin: Path, folder: Path, timeout: float) -> bytes:
    """What a program prints. Files stand in for pipes, which a stray child could hold open."""
    out, err = folder / "stdout", folder / "stderr"
    deadline = time.monotonic() + timeout
    program = shutil.which(words[0]) or words[0]  # Windows itself would miss `solver` as solver.bat
    with ExitStack() as stack:
        group = stack.enter_context(_guarded_group())
        with stdin.open("rb") as source, out.open("wb") as sink, err.open("wb") as log:
            try:
                process = subprocess.Popen(
                    [program, *words[1:]],
                    stdin=source,
                    stdout=sink,
                    stderr=log,
                    process_group=group,
                )
            except OSError as error:
                raise SolverFailed(f"the solver could not be started: {error.strerror}") from None
        stack.callback(_end, process)
        while process.poll() is None:
            if time.monotonic() > deadline:
                raise SolverFailed(f"the solver gave no answer within {timeout:g} s")
            if out.stat().st_size + err.stat().st_size > MAX_OUTPUT_BYTES:
                raise SolverFailed(f"the solver printed more than {MAX_OUTPUT_BYTES:,} bytes")
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
    if status := process.returncode:
        last_line = err.read_bytes().strip().rpartition(b"\n")[2].decode(errors="replace")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise SolverFailed(f"the solver {how}: {last_line:.200}".removesuffix(": "))
    return out.read_bytes()


@contextmanager
def _guarded_group() -> Iterator[int | None]:
    """A process group that ends after the block, or as soon as we are killed. Windows has none."""
    if sys.platform == "win32":
        yield None
        return
    # Its leader is a shell that waits for our end of its input to close.
    script = "trap '' TERM; read _; kill -s KILL 0"
    with subprocess.Popen(script, shell=True, stdin=subprocess.PIPE, process_group=0) as guard:
        try:
            yield guard.pid
        finally:
            end_group(guard.pid)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:  # or else its id may be another's by now
        end_tree(process.pid)
    end_group(process.pid)  # it may have made a group of its own
    process.wait()
