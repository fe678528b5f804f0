"""`cfl-opt fsst train` and `cfl-opt fsst audit`"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from rich.console import RenderableType

from .._support.files import require_apart, require_writable
from .._support.tables import show_percent, text_table
from ..core.result import Result
from ..errors import InputError
from ..fsst import Audit, Compressed, audit, train
from . import options
from .output import deliver, interval, live_status

_result_option = click.option(
    "--result",
    type=options.OUTPUT_PATH,
    metavar="FILE",
    help="Save the best cover and the proof, for `cfl-opt check`. "
    "With several blocks, r.json becomes r-1.json, r-2.json and so on.",
)


@click.group("fsst")
def command() -> None:
    """Compress a file for FSST's decoder with a bound, or audit an FSST file."""


@command.command("train", short_help="Write the smallest FSST file that can be found.")
@click.argument("source", metavar="INPUT")
@click.option("--lines", is_flag=True, help="Each line is a row, and no symbol crosses rows.")
@options.solver_options
@click.option("-o", "--output", type=options.OUTPUT_PATH, metavar="FILE", help="The FSST file.")
@_result_option
@options.json_option
def train_command(
    source: str,
    lines: bool,
    limits: dict[str, Any],
    output: Path | None,
    result: Path | None,
    as_json: bool,
) -> None:
    """Compress the bytes of INPUT into a file that `fsst -d` restores, with a bound on its size.

    Each block of 4 MiB has its own table, and the blocks share the time limit. At that limit or
    after Ctrl-C, you get a whole file and a true bound.
    """
    _prepare(source, output, result)
    with live_status("train") as status:
        compressed = train(source, lines=lines, status=status, **limits)
    with ExitStack() as last_first:  # each is tried, so that a full disk loses only its own file
        last_first.callback(deliver, compressed.to_json, _of_training(compressed), None, as_json)
        last_first.callback(_save_results, compressed.results, result, source, output)
        if output is not None:
            compressed.save(output)
    if compressed.stop_reason == "interrupted":
        raise KeyboardInterrupt


@command.command("audit", short_help="Say how far an FSST file is from the smallest.")
@click.argument("source", metavar="FILE.fsst")
@click.option("--lines", is_flag=True, help="Compare only with files whose symbols cross no rows.")
@options.solver_options
@options.json_output_option("audit")
@_result_option
@options.json_option
def audit_command(
    source: str,
    lines: bool,
    limits: dict[str, Any],
    output: Path | None,
    result: Path | None,
    as_json: bool,
) -> None:
    """Say what a better parse, and what a better table, would save on a file of any FSST encoder.

    The file's blocks share the time limit.
    """
    _prepare(source, output, result)
    with live_status("audit") as status:
        report = audit(source, lines=lines, status=status, **limits)
    try:
        _save_results(report.results, result, source, output)
    finally:
        deliver(report.to_json, _of_audit(report), output, as_json)
    if report.stop_reason == "interrupted":
        raise KeyboardInterrupt


def _prepare(source: str, output: Path | None, result: Path | None) -> None:
    """Fail now if an output could not be written, or would replace the input or the other."""
    if output and result and output.resolve() == result.resolve():
        raise InputError(f"cannot write two things to {output}: give each its own file")
    for path in filter(None, (output, result)):
        require_apart(path, [source])
        require_writable(path)


def _save_results(
    results: Sequence[Result], path: Path | None, source: str, output: Path | None
) -> None:
    if path is None:
        return
    stem, dot, suffixes = path.name.partition(".")
    for number, result in enumerate(results, start=1):
        own = path.with_name(f"{stem}-{number}{dot}{suffixes}") if len(results) > 1 else path
        _prepare(source, output, own)
        result.save(own)


def _of_training(compressed: Compressed) -> Iterator[RenderableType]:
    yield from _sizes(compressed, {"this file": compressed.bytes})
    yield f"A better table would save {_saving(compressed, compressed.bytes, compressed.bytes)}."


def _of_audit(report: Audit) -> Iterator[RenderableType]:
    sizes = {"best parse with its table": report.best_parse, "best known table": report.best_known}
    yield from _sizes(report, {"this file": report.bytes} | sizes)
    parse_saves = show_percent(1 - report.best_parse / report.bytes)
    yield f"A better parse would save {parse_saves} of the file."
    table_saves = _saving(report, report.best_parse, report.best_known)
    yield f"A better table would save a further {table_saves}."


def _sizes(answer: Compressed | Audit, sizes: dict[str, int]) -> Iterator[RenderableType]:
    blocks = len(answer.results)
    rule = "; no symbol crosses rows" * answer.lines
    yield f"{answer.text_bytes:,} bytes of text in {blocks} block{'s' * (blocks != 1)}{rule}"
    rows = [
        (name, f"{size:,}", f"{answer.text_bytes / size:.3f}")
        for name, size in (sizes | {"lower bound": answer.lower_bound}).items()
    ]
    yield from ("", text_table(["", "bytes", "ratio"], rows, left=[""]), "")


def _saving(answer: Compressed | Audit, before: int, best_known: int) -> str:
    """From what the best known table saves to what the bound allows, as shares of the file."""
    shares = ((before - after) / answer.bytes for after in (best_known, answer.lower_bound))
    stopped = "proved" if answer.stop_reason == "proved" else f"stopped: {answer.stop_reason}"
    advice = ". More time (--time-limit) may narrow that" * (answer.stop_reason == "time_limit")
    return f"{interval(*map(show_percent, shares))} ({stopped}){advice}"
