"""`cfl-opt fsst train` and `cfl-opt fsst audit`"""

import glob
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import click
from rich.console import RenderableType

from .._support.files import PathName
from .._support.guard import Beside, Named, guard
from .._support.tables import show_percent, text_table
from ..fsst import Audit, Compressed, audit, train
from . import options
from .output import deliver, force_option, interval, live_status
from .source import Source


class _Outputs(NamedTuple):
    """The options that say where an answer goes."""

    output: Path | None
    result: Path | None
    force: bool
    as_json: bool

    def guard(self, output: Named, reads: Iterable[PathName]) -> None:
        """Numbered results are in the way too, if the text turns out to have several blocks."""
        numbered: Iterable[Path] = ()
        if path := self.result:
            numbered = path.parent.glob(_numbered(Path(glob.escape(path.name)), "[1-9]*").name)
        guard(output, Named(path), *map(Beside, numbered), reads=reads, force=self.force)

    def write(self, answer: Compressed | Audit, report: Iterable[RenderableType]) -> None:
        """Each is tried, so that a full disk loses only its own file."""
        json_file = self.output if isinstance(answer, Audit) else None
        with ExitStack() as last_first:
            last_first.callback(deliver, answer.to_json, report, json_file, self.as_json)
            if self.result:
                last_first.callback(self._save_results, answer, self.result)
            if self.output and isinstance(answer, Compressed):
                answer.save(self.output)
        if answer.stop_reason == "interrupted":
            raise KeyboardInterrupt

    def _save_results(self, answer: Compressed | Audit, path: Path) -> None:
        for number, result in enumerate(answer.results, start=1):
            own = _numbered(path, number) if len(answer.results) > 1 else path
            guard(Named(own), Named(self.output), force=True)  # they must differ
            result.save(own)


_outputs = options._stacked(
    click.option(
        "--result",
        type=options.OUTPUT_PATH,
        metavar="FILE",
        help="Save the best cover and the proof, for `cfl-opt check`. "
        "With several blocks, r.json becomes r-1.json, r-2.json and so on.",
    ),
    force_option,
    options.json_option,
    options._bundled("outputs", _Outputs, *_Outputs._fields),
)


@click.group("fsst")
def command() -> None:
    """Compress a file for FSST's decoder with a bound, or audit an FSST file."""


@command.command("train", short_help="Write the smallest FSST file that can be found.")
@options.input_options_without(
    "texts", "unit", "lines", "label_column", "id_column", "weight_column"
)
@click.option("--lines", is_flag=True, help="Each line is a row, and no symbol crosses rows.")
@options.solver_options
@click.option("-o", "--output", type=options.OUTPUT_PATH, metavar="FILE", help="The FSST file.")
@_outputs
def train_command(source: Source, lines: bool, limits: dict[str, Any], outputs: _Outputs) -> None:
    """Compress INPUT into a file that `fsst -d` restores, with a bound on its size.

    A plain file is taken as it is. Of a table, JSON or Parquet, each text becomes a line. Each
    block of 4 MiB has its own symbols, and the blocks share the time limit. At that limit or after
    Ctrl-C, you get a whole file and a true bound.
    """
    outputs.guard(Named(outputs.output, [".fsst"]), source.files_read())
    with live_status("train") as status:
        compressed = train(source.files, lines=lines, status=status, **limits)
    outputs.write(compressed, _of_training(compressed, outputs.output))


@command.command("audit", short_help="Say how far an FSST file is from the smallest.")
@click.argument("source", metavar="FILE.fsst")
@click.option("--lines", is_flag=True, help="Compare only with files whose symbols cross no rows.")
@options.solver_options
@options.json_output_option("audit")
@_outputs
def audit_command(source: str, lines: bool, limits: dict[str, Any], outputs: _Outputs) -> None:
    """Say what a better parse, and what a better table, would save on a file of any FSST encoder.

    The file's blocks share the time limit.
    """
    outputs.guard(Named(outputs.output), [source])
    with live_status("audit") as status:
        report = audit(source, lines=lines, status=status, **limits)
    outputs.write(report, _of_audit(report))


def _numbered(path: Path, number: object) -> Path:
    stem, dot, suffixes = path.name.partition(".")
    return path.with_name(f"{stem}-{number}{dot}{suffixes}")


def _of_training(compressed: Compressed, output: Path | None) -> Iterator[RenderableType]:
    yield from _sizes(compressed, {"best known table": compressed.bytes})
    yield f"A better table would save {_saving(compressed, compressed.bytes, compressed.bytes)}."
    if output is None:
        yield "No file was written: -o FILE.fsst would write it."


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
    bounds = {
        "lower bound, with these blocks": answer.lower_bound,
        "lower bound, with any blocks": answer.lower_bound_any_blocks,
    }
    rows = [
        (name, f"{size:,}", f"{answer.text_bytes / size:.3f}")
        for name, size in (sizes | bounds).items()
    ]
    yield from ("", text_table(["", "bytes", "ratio"], rows, left=[""]), "")


def _saving(answer: Compressed | Audit, before: int, best_known: int) -> str:
    """From what the best known table saves to what the bound allows, as shares of the file."""
    shares = ((before - after) / answer.bytes for after in (best_known, answer.lower_bound))
    stopped = "proved" if answer.stop_reason == "proved" else f"stopped: {answer.stop_reason}"
    advice = ". More time (--time-limit) may narrow that" * (answer.stop_reason == "time_limit")
    return f"{interval(*map(show_percent, shares))} ({stopped}){advice}"
