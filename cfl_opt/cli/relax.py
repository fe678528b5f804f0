"""`cfl-opt relax`"""

from collections.abc import Iterator
from typing import Any

import click
from rich.console import RenderableType

from .._support.tables import show_number, show_string, text_table
from ..relaxation.outcome import Relaxation
from ..relaxation.relax import relax
from . import options
from .answering import answer_problem
from .output import describe_problem, force_option

SHOWN_STRINGS = 20
SHOWN_PRICES = 40


@click.command("relax")
@options.problem_options
@options.lam_option
@options.time_limit_option
@options.threads_option
@options.json_output_option("solution")
@force_option
@options.json_option
def command(**given: Any) -> None:
    """Solve the LP relaxation, and show its fractional strings and token prices.

    At the time limit, or where the LP is too large, you get an interval that holds its value.
    """
    answer_problem(relax, _report, "solving the LP", **given)


def _report(lp: Relaxation) -> Iterator[RenderableType]:
    corpus, fractional = lp.problem.corpus, lp.fractional_strings
    yield describe_problem(lp.problem)

    strings = sorted(lp.strings.items(), key=lambda item: abs(item[1] - 0.5))[:SHOWN_STRINGS]
    yield f"\nStrings, the most fractional first{_part(len(strings), len(lp.strings))}:\n"
    rows = [(show_string(string, corpus.unit), f"{z:.4g}") for string, z in strings]
    yield text_table(["string", "z"], rows, left=["string"])

    prices = lp.prices[:SHOWN_PRICES].tolist()
    yield f"\nToken prices{_part(len(prices), corpus.token_count)}:\n"
    tokens = [show_string(corpus.string_at(j, 1), corpus.unit) for j in range(len(prices))]
    yield "  ".join(f"{token} {price:.4g}" for token, price in zip(tokens, prices, strict=True))

    if lp.status == "optimal":
        yield "\nstatus     optimal"
        yield f"objective  {show_number(lp.objective)}"
    else:
        yield f"\nstatus     feasible (stopped: {lp.stop_reason})"
        low, high = show_number(lp.lower_bound or 0), show_number(lp.objective)
        yield f"objective  between {low} and {high}"
    yield f"strings    Σ z = {lp.dictionary_size:.6g}, with {len(fractional):,} fractional"


def _part(shown: int, total: int) -> str:
    return f" ({shown} of {total:,}; --json has all)" if shown < total else ""
