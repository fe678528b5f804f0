"""`cfl-opt optima`"""

from collections.abc import Iterator
from typing import Any

import click

from .._support.tables import show_number, show_string
from ..analysis.optima import Optima, optima
from . import options
from .answering import answer_problem
from .output import describe_problem, force_option

SHOWN_SHARED = 30


@click.command("optima")
@options.problem_options
@options.lam_option
@click.option("--limit", type=int, default=100, show_default=True, help="The most to list.")
@options.time_limit_option
@options.threads_option
@options.json_output_option("list")
@force_option
@options.json_option
def command(**given: Any) -> None:
    """List the distinct optimal dictionaries, and say whether that is all of them."""
    answer_problem(optima, _report, "optima", **given)


def _report(found: Optima) -> Iterator[str]:
    """What all dictionaries share comes first, so that their differences stand out."""
    result, dictionaries = found.result, found.dictionaries
    unit, cost = result.problem.corpus.unit, show_number(found.objective)
    yield f"{describe_problem(result.problem)}\n"
    if not dictionaries:
        bound = show_number(result.lower_bound)
        yield f"No optimum was proved (stopped: {found.stop_reason}): it is {bound} to {cost}."
        return
    shared = set(dictionaries[0]).intersection(*dictionaries)
    if shared:
        names = [show_string(string, unit) for string in dictionaries[0] if string in shared]
        more = f" and {len(names) - SHOWN_SHARED:,} more" * (len(names) > SHOWN_SHARED)
        yield f"in all  {' | '.join(names[:SHOWN_SHARED])}{more}"
    for number, dictionary in enumerate(dictionaries if len(dictionaries) > 1 else (), start=1):
        own = " | ".join(show_string(string, unit) for string in dictionary if string not in shared)
        yield f"{number:>6}  {own or '(no other)'}"
    rest = "there is no other" if found.complete else f"stopped: {found.stop_reason}"
    rest = "there are more: raise --limit" if found.stop_reason == "limit" else rest
    yield f"\nOptimal dictionaries at cost {cost}: {len(dictionaries):,} ({rest})."
