"""The course of a command that asks one question about one problem, as `relax` and `optima` do."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from rich.console import RenderableType

from .._support.guard import Named, guard
from .output import deliver, live_status
from .source import Source


def answer_problem(
    work: Callable[..., Any],
    report: Callable[[Any], Iterable[RenderableType]],
    title: str,
    *,
    source: Source,
    lam: Fraction | None,
    output: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Save and print `work(problem, **settings)`, even if Ctrl-C has cut it short."""
    guard(Named(output), reads=source.files_read(), force=force)
    problem = source.problem(lam)
    with live_status(title):
        answer = work(problem, **settings)
    deliver(answer.to_json, report(answer), output, as_json)
    if answer.stop_reason == "interrupted":
        raise KeyboardInterrupt
