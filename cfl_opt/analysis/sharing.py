"""Share out the reading of files over cores or a cluster, as `--jobs` and `--scheduler` ask."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from ..reading import Reader
from .workers import Answer, arrivals, worker_count

# Each part comes back as one answer, so there are not too many.
PARTS_PER_JOB = 8
PARTS_ON_A_CLUSTER = 128


def share_files(
    work: Callable[[Reader, int], Answer],
    reader: Reader,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    status: Callable[[str], None] | None = None,
) -> Iterator[tuple[int, Answer]]:
    """Call `work(part, number)` for readers of consecutive files, numbered in the files' order.

    Gives each number with its answer as it arrives, and keeps none. `work` and its answer must
    pickle. With one job, `reader` is the only part. In the end it knows what all have left out.
    """
    workers = worker_count(jobs)
    if jobs == 1 and scheduler is None:
        yield 0, work(reader, 0)
        return
    parts = reader.parts(PARTS_ON_A_CLUSTER if scheduler else PARTS_PER_JOB * workers)
    calls, done = {}, 0
    for number, part in enumerate(parts):
        if part.is_local:
            yield number, work(part, number)
            done += len(part.found)
        else:
            calls[number] = partial(_read, work, part, number)
    with closing(arrivals(calls, workers, scheduler)) as arriving:
        for number, row in arriving:
            parts[number] = row["part"]
            done += len(row["part"].found)
            if status is not None:
                status(f"{done:,} of {len(reader.found):,} files")
            yield number, row.pop("answer")
    for part in parts:
        reader.absorb(part)


def _read(work: Callable[[Reader, int], object], part: Reader, number: int) -> dict[str, Any]:
    return {"answer": work(part, number), "part": part}
