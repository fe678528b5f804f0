"""Long work, cut into parts: threads share them, and the clock is read between them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

from .._support.arrays import Ints
from .model import Model

Outcome = TypeVar("Outcome")

PART_POINTERS = 500_000  # a few milliseconds: enough to be worth handing to a thread


class Team:
    """Parts never depend on each other, so the number of threads changes no result."""

    def __init__(self, threads: int = 1, checkpoint: Callable[[], None] = lambda: None) -> None:
        self.threads, self.checkpoint = threads, checkpoint

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads - 1)  # its threads end when it is collected

    def each(self, task: Callable[[int], Outcome], count: int) -> list[Outcome]:
        """task(0) up to task(count − 1). The calling thread takes the first, and keeps time."""
        outcomes: dict[int, Outcome] = {}
        waiting = iter(range(1, count))

        def help_out() -> None:
            for number in waiting:
                outcomes[number] = task(number)

        helpers = [self._pool.submit(help_out) for _ in range(min(self.threads, count) - 1)]
        try:
            outcomes[0] = task(0)
            for number in waiting:
                self.checkpoint()
                outcomes[number] = task(number)
        finally:
            list(waiting)  # so that a stop waits only for the tasks under way
            # One that has not started may be queued behind the very task that called this.
            errors = [helper.exception() for helper in helpers if not helper.cancel()]
        for error in filter(None, errors):
            raise error
        return [outcomes[number] for number in range(count)]

    def run(self, tasks: list[Callable[[], Outcome]]) -> list[Outcome]:
        return self.each(lambda number: tasks[number](), len(tasks))

    def over_blocks(self, model: Model, task: Callable[[Ints], Outcome]) -> list[Outcome]:
        """Give `task` the bounds of a few consecutive blocks at a time."""
        blocks = len(model.blocks) - 1
        parts = min(blocks, 1 + len(model.length_kind) // PART_POINTERS)
        if parts == 1:
            return [task(model.blocks)]
        cuts = [blocks * part // parts for part in range(parts + 1)]
        return self.each(lambda part: task(model.blocks[cuts[part] : cuts[part + 1] + 1]), parts)


ONE_THREAD = Team()
