"""Run someone else's program under a timeout, and leave none of its processes behind."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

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
    with stdin.open("rb") as source, out.open("wb") as sink, err.open("wb") as log:
        try:
            process = subprocess.Popen(
                [program, *words[1:]], stdin=source, stdout=sink, stderr=log, start_new_session=True
            )
        except OSError as error:
            raise SolverFailed(f"the solver could not be started: {error.strerror}") from None
    try:
        while process.poll() is None:
            if time.monotonic() > deadline:
                raise SolverFailed(f"the solver gave no answer within {timeout:g} s")
            if out.stat().st_size + err.stat().st_size > MAX_OUTPUT_BYTES:
                raise SolverFailed(f"the solver printed more than {MAX_OUTPUT_BYTES:,} bytes")
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
    finally:
        _end_with_children(process)
    if status := process.returncode:
        last_line = err.read_bytes().strip().rpartition(b"\n")[2].decode(errors="replace")
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise SolverFailed(f"the solver {how}: {last_line:.200}".removesuffix(": "))
    return out.read_bytes()


def _end_with_children(process: "subprocess.Popen[bytes]") -> None:
    """The process group holds orphans, and the tree holds children that left the group."""
    if process.returncode is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
