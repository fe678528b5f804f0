"""What `train` and `audit` share: their input, and one call of `solve` for each block."""

import io
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._support.clock import Clock
from .._support.files import file_name, read_bytes
from .._support.rationals import to_seconds
from .._support.tables import show_percent
from ..core.result import Progress, Result
from ..core.tokenizer import Token
from ..errors import InputError
from ..formats.fsst import HEADER_BYTES, block_problem
from ..solvers.encoding import encode
from ..solvers.solving import solve

Source = bytes | str | os.PathLike[str]
Status = Callable[[str], None]
Table = Sequence[Sequence[Token]]

LIMITS = ("time_limit", "gap", "seed", "threads")
MAX_TEXT_BYTES = 2**26  # every block's cover and proof stay in memory


def content_of(source: Source, limit: int | None = None) -> tuple[bytes, str]:
    """The bytes, and what messages call them."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source), "the input"
    if isinstance(source, str | os.PathLike):
        return read_bytes(source, limit, any_bytes=True), file_name(source)
    hint = r": join rows with b'\n', and pass lines=True" * isinstance(source, list | tuple)
    raise InputError(f"expected bytes or a file's path, not {type(source).__name__}{hint}")


def require_within_limit(text_bytes: int, name: str) -> None:
    if text_bytes > MAX_TEXT_BYTES:
        raise InputError(f"{name} holds over {MAX_TEXT_BYTES >> 20} MiB of text: take it in parts")


def size_of(result: Result) -> int:
    return HEADER_BYTES + int(result.objective)


def bound_of(result: Result) -> int:
    return HEADER_BYTES + int(result.lower_bound or 0)


class Search:
    """Solves blocks of these sizes in turn. Each gets its share of the time that is left."""

    def __init__(
        self, sizes: Sequence[int], lines: bool, limits: Mapping[str, Any], status: Status | None
    ) -> None:
        for name in limits.keys() - {*LIMITS}:
            raise InputError(f"there is no option {name!r}; the solver's are {', '.join(LIMITS)}")
        self.results: list[Result] = []
        self.parse_bytes: list[int] = []
        self._sizes, self._lines, self._limits, self._status = sizes, lines, limits, status
        self._clock = Clock(to_seconds(limits.get("time_limit", 60)))
        self._is_interrupted = False

    @property
    def stop_reason(self) -> str:
        """That of the first block left unproved, unless Ctrl-C was pressed."""
        reasons = (result.stop_reason for result in self.results if result.stop_reason != "proved")
        return "interrupted" if self._is_interrupted else next(reasons, "proved")

    def solve_next(self, text: bytes, table: Table | None) -> None:
        """Set out from the best parse with `table`, and note the size of that parse's codes.

        After Ctrl-C, the blocks that are left only get that parse. A second Ctrl-C gives up.
        """
        try:
            start, result = self._solve(text, table)
        except KeyboardInterrupt:  # between two solves, so that `solve` could not take it
            if self._is_interrupted or not self.results:
                raise
            self._is_interrupted = True
            start, result = self._solve(text, table)
        self._is_interrupted |= result.stop_reason == "interrupted"
        self.results.append(result)
        if start is not None:
            self.parse_bytes.append(int(start.pointer_cost))

    def _solve(self, text: bytes, table: Table | None) -> tuple[Result | None, Result]:
        self._say("finishing the file" if self._is_interrupted else "starting")
        # A row keeps its line feed, so that the file still decodes to the text.
        problem = block_problem(io.BytesIO(text) if self._lines else [text])
        start = None if table is None else encode(problem, table)
        if start is not None and self._is_interrupted:
            return start, start
        to_do = self._sizes[len(self.results) :]
        limits = {**self._limits, "time_limit": max(self._clock.left, 0) * to_do[0] / sum(to_do)}
        result = solve(problem, prove=True, warm_start=start, progress=self._show, **limits)
        return start, result

    def _show(self, point: Progress) -> None:
        size, bound = HEADER_BYTES + point.objective, HEADER_BYTES + (point.lower_bound or 0)
        self._say(f"{size:,.0f} bytes, bound {bound:,.0f}, gap {show_percent(1 - bound / size)}")

    def _say(self, text: str) -> None:
        block = f"block {len(self.results) + 1} of {len(self._sizes)}: "
        if self._status is not None:
            self._status(block + text if len(self._sizes) > 1 else text)
