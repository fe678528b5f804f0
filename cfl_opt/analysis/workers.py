"""Where work runs: in this process, on other cores, or on a Dask cluster."""

import importlib
import logging
import os
import pickle
import queue
import signal
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial
from multiprocessing import resource_tracker
from typing import Any, NamedTuple, TypeVar

import cloudpickle
import joblib

from .._support.clock import Clock
from .._support.processes import end_with
from .._support.rationals import to_integer
from ..errors import InputError
from ..version import __version__

Answer = TypeVar("Answer")
Run = Callable[[Callable[[], Any]], Any]  # makes a call somewhere, and waits for its answer

HEAD_START = 0.1  # seconds: work that ends sooner starts no process
IDLE_SECONDS = 300  # for which a process stays, in case it can help again
POLL_SECONDS = 0.2  # Windows hears no Ctrl-C during a wait


class LostWorker(InputError):
    """A worker or the scheduler went away in the middle of the work."""


def worker_count(jobs: int) -> int:
    return int(joblib.cpu_count()) if jobs == -1 else to_integer(jobs, "jobs", least=1)


def workers_at(scheduler: str | None) -> AbstractContextManager[Any]:
    """A Dask client, or None on this machine. In the block, any loss becomes a `LostWorker`."""
    return _cluster(scheduler) if scheduler else _own_cores()


def arrivals(
    calls: Mapping[int, Callable[[], Answer]], jobs: int, scheduler: str | None
) -> Generator[tuple[int, Answer], None, None]:
    """Each call's number with its answer, in the order in which they are finished."""
    numbered = [partial(_numbered, *item) for item in calls.items()]
    with workers_at(scheduler) as client:
        if client:
            from distributed import as_completed

            futures = [_submit(client, call) for call in numbered]
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        else:
            yield from joblib.Parallel(
                max(1, min(jobs, len(calls))),
                return_as="generator_unordered",
                batch_size=1,
                max_nbytes=None,
                initializer=end_with,
                initargs=(os.getpid(),),
            )(joblib.delayed(call)() for call in numbered)


class _Job(NamedTuple):
    work: Callable[[float], Any]
    clock: Clock
    take: Callable[[Any], None]
    answer: Future[Any]

    def carry_out(self, run: Run) -> None:
        try:
            self.answer.set_result(run(partial(self.work, self.clock.left)))
        except Exception as error:
            self.answer.set_exception(error)


class Jobs:
    """Work whose answers lead to more work. They are taken in the order in which it was added.

    A process takes a second to start. So this one works too, and each of the others joins in when
    it has called `warm_up`. With the `client` of a cluster, that does it all.
    """

    def __init__(self, jobs: int, client: Any, warm_up: Callable[[], None]) -> None:
        self._jobs, self._client, self._warm_up = jobs, client, warm_up
        self._in_order = deque[_Job]()
        self._waiting = queue.SimpleQueue[_Job | None]()  # None sends a helper home
        self._helpers = 0  # threads, each of which waits for one process or one of Dask's tasks
        self._at_work: set[Any] = set()  # those of our processes that are making a call
        self._is_over, self._lock = threading.Event(), threading.Lock()

    def close(self) -> None:
        """After Ctrl-C or a loss, the answers that have arrived out of turn are taken too."""
        with self._lock:
            self._is_over.set()
        for _ in range(self._helpers):
            self._waiting.put(None)
        for process in list(self._at_work):
            process.shutdown(kill_workers=True)
        for job in self._in_order:
            if job.answer.done() and job.answer.exception() is None:
                job.take(job.answer.result())

    def __len__(self) -> int:
        return len(self._in_order)

    def add(self, work: Callable[[float], Any], clock: Clock, take: Callable[[Any], None]) -> None:
        """`work` must pickle, and is handed the seconds left on the `clock` when it begins."""
        if self._is_over.is_set():
            return
        self._in_order.append(job := _Job(work, clock, take, Future()))
        self._waiting.put(job)
        most = max(1, sum(self._client.nthreads().values())) if self._client else self._jobs - 1
        if self._helpers < min(most, len(self)):
            self._helpers += 1
            threading.Thread(target=self._help, daemon=True).start()

    def take_next(self) -> None:
        """An answer whose `stop_reason` is `interrupted` ends the work, as Ctrl-C does."""
        first = self._in_order[0]
        while not first.answer.done():
            if self._client or (job := self._waiting_job()) is None:
                wait([first.answer], POLL_SECONDS)
                continue
            job.carry_out(lambda call: call())
            if getattr(job.answer.result(), "stop_reason", None) == "interrupted":
                raise KeyboardInterrupt
        answer = first.answer.result()
        self._in_order.popleft().take(answer)

    def _waiting_job(self) -> _Job | None:
        with suppress(queue.Empty):
            return self._waiting.get_nowait()
        return None

    def _help(self) -> None:
        if self._client:
            self._serve(lambda call: _submit(self._client, call).result())
        elif not self._is_over.wait(HEAD_START):
            with suppress(Exception):  # if no process can be had, this one does all the work
                _hide_ctrl_c()
                process = _idle_process()
                self._on_core(process, self._warm_up)
                self._serve(partial(self._on_core, process))
                _idle_processes(os.getpid()).append(process)

    def _serve(self, run: Run) -> None:
        while (job := self._waiting.get()) is not None and not self._is_over.is_set():
            job.carry_out(run)

    def _on_core(self, process: Any, call: Callable[[], Any]) -> Any:
        with self._lock:  # so that no call begins after the last has been ended
            if self._is_over.is_set():
                raise CancelledError
            answer = process.submit(call)
            self._at_work.add(process)
        try:
            return answer.result()
        finally:
            self._at_work.discard(process)


def _hide_ctrl_c() -> None:
    """From this thread, and so from a process that it starts, whose imports it would break off."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # starting it later would undo the next line
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


@cache
def _idle_processes(parent: int) -> list[Any]:
    """By the parent's id, since a fork must not use its parent's."""
    return []


def _idle_process() -> Any:
    """An executor with one process, which it starts when it is handed a call."""
    from joblib.externals.loky import ProcessPoolExecutor

    idle = _idle_processes(os.getpid())
    while idle:
        with suppress(IndexError, RuntimeError):  # another thread took it, or it has been ended
            process = idle.pop()
            process.submit(int).result()
            return process
    starting, env = partial(end_with, os.getpid()), {"OPENBLAS_NUM_THREADS": "1"}
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=starting, env=env)


def _numbered(number: int, call: Callable[[], Answer]) -> tuple[int, Answer]:
    return number, call()


@contextmanager
def _own_cores() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise LostWorker("a worker process died; if memory ran out, use fewer jobs") from None


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'cfl-opt[cluster]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address}") from None
    with silence_logging_cmgr(logging.CRITICAL), client:  # it logs a traceback for each loss
        try:
            yield client
        except ImportError as error:
            raise InputError(f"a Dask worker lacks what the work needs: {error}") from None
        except KilledWorker:
            raise LostWorker("Dask's workers died again and again on one task") from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise LostWorker(f"the Dask scheduler at {address} went away") from None


def _submit(client: Any, call: Callable[[], object]) -> Any:
    """The call travels inside its task, so the scheduler can resend it if a worker dies.

    It stays packed until it runs. So the scheduler needs no cfl-opt, and a worker that lacks it
    raises an error, where Dask's own unpacking would leave the task waiting for ever.
    """
    payload, version = cloudpickle.dumps(call), __version__

    def run() -> object:  # a local function travels as code, and not by its name
        if (theirs := importlib.import_module("cfl_opt").__version__) != version:
            raise ImportError(f"it has cfl-opt {theirs}, not {version}")
        return pickle.loads(payload)()

    return client.submit(run, key=f"cfl-opt-{uuid.uuid4()}")
