"""`cfl-opt vocab train`, `cfl-opt vocab export` and `cfl-opt vocab audit`"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from .._support.files import at_home
from .._support.guard import Folder, Named, guard
from ..core.corpus import Corpus
from ..core.tokenizer import String
from ..errors import InputError
from ..reading import Files, Reader, files_read
from ..vocab import NoBoundError, Vocabulary, audit, train
from ..vocab.exporting import export_target
from ..vocab.loading import FILE_NAMES
from ..vocab.splitting import NAMES
from ..vocab.tokenizer_file import SIDE_FILES
from . import options, vocab_reports
from .output import console, deliver, force_option, live_status, note, report_written
from .source import Source

SECONDS_PER_LINE = 10

_text_options = options._stacked(
    options.input_options_without("unit", "label_column", "id_column"),
    click.option(
        "--held-out",
        metavar="INPUT",
        multiple=True,
        help="Other text, only to measure on: a file or folder. Each is reported apart.",
    ),
)
_special_options = options._stacked(
    click.option(
        "--special",
        "special_tokens",
        metavar="TOKEN",
        multiple=True,
        help="A special token, such as '<|endoftext|>'. Repeat it for more.",
    ),
    click.option("--bos-token", metavar="TOKEN", help="The special token that starts a text."),
    click.option("--eos-token", metavar="TOKEN", help="The one that ends it."),
    click.option(
        "--pad-token", metavar="TOKEN", help="The one that pads.  [default: the end token]"
    ),
)
_work_options = options._stacked(
    click.option(
        "-k",
        type=click.IntRange(min=1),
        metavar="BYTES",
        help="The longest entry.  [default: the longest word]",
    ),
    options.solver_options,
    click.option("--jobs", type=int, default=1, help="Files to count at once; -1 for every core."),
    click.option("--scheduler", metavar="ADDRESS", help="Count the files on this Dask cluster."),
)


@click.group("vocab")
def command() -> None:
    """Train a language model's vocabulary with a bound, or audit a tokeniser."""


@command.command("train", short_help="Find the vocabulary with the fewest tokens.")
@_text_options
@click.option("--size", type=int, required=True, help="Ids, with 256 bytes and special tokens.")
@_special_options
@click.option(
    "--pattern",
    metavar="REGEX",
    default="gpt2",
    show_default=True,
    help=f"Words are its matches, and any text between them. The names are {NAMES}, "
    "which makes each document a word.",
)
@options.min_count_option(2)
@click.option(
    "--require",
    metavar="FILE",
    multiple=True,
    help="Strings that must be entries: one a line, with any leading space, or JSON.",
)
@click.option("--forbid", metavar="FILE", multiple=True, help="Strings that must not be.")
@_work_options
@click.option(
    "--export",
    metavar="FILE|FOLDER/",
    help="Write a tokenizer.json, or a folder for AutoTokenizer. This implies --for-export.",
)
@click.option("--for-export", is_flag=True, help="Entries must be whole characters.")
@options.json_output_option("vocabulary, with the text's distinct words")
@force_option
@options.json_option
def train_command(
    source: Source,
    held_out: tuple[str, ...],
    require: tuple[str, ...],
    forbid: tuple[str, ...],
    limits: dict[str, Any],
    export: str | None,
    for_export: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the vocabulary of a given size that cuts INPUT into the fewest tokens, with a bound.

    INPUT may be of any size. For counted words, give --pattern none and --weight-column. At the
    time limit or after Ctrl-C, you get the best vocabulary so far and a true bound.
    """
    if [*source.inputs, *held_out, *require, *forbid].count("-") > 1:
        raise InputError("standard input can hold one text or list of strings, but not both")
    exported = Named(None) if export is None else _target(export)
    reads = files_read([*source.inputs, *held_out, *require, *forbid])
    guard(Named(output), exported, reads=reads, force=force)
    with _status("train") as status:
        vocabulary = train(
            source.files,
            require=_strings(require, source.encoding),
            forbid=_strings(forbid, source.encoding),
            for_export=for_export or export is not None,
            held_out=_held_out(source.files, held_out),
            status=status,
            **settings,
            **limits,
        )
    with ExitStack() as last_first:  # each is tried, so that a full disk loses only its own file
        report = vocab_reports.of_training(vocabulary, has_lists=bool(require or forbid))
        last_first.callback(deliver, vocabulary.to_json, report, None, as_json)
        if export is not None:
            last_first.callback(vocabulary.export, export, force=force)
        if output is not None:
            vocabulary.save(output)
    if vocabulary.stop_reason == "interrupted":
        raise KeyboardInterrupt


@command.command("export", short_help="Write a saved vocabulary as a tokenizer.json.")
@click.argument("file")
@click.option(
    "-o",
    "--output",
    metavar="FILE|FOLDER/",
    required=True,
    help="A tokenizer.json, or a folder for AutoTokenizer.",
)
@click.option("--pattern", metavar="REGEX", help=f"How it splits text. The names are {NAMES}.")
@_special_options
@force_option
@options.json_option
def export_command(file: str, output: str, force: bool, as_json: bool, **unsaved: Any) -> None:
    """Export FILE, a vocabulary saved by `vocab train -o`, with no new search.

    --pattern and the special tokens are only for a file that lacks them: an audit's result, or a
    vocabulary of release 0.1.0.
    """
    guard(_target(output), reads=[file], force=force)
    vocabulary = Vocabulary.load(file, **{name: x for name, x in unsaved.items() if x})
    report_written(vocabulary.export(output, force=force), as_json)


@command.command("audit", short_help="Say how far a tokeniser is from the fewest tokens.")
@click.argument("tokenizer")
@_text_options
@click.option(
    "--pattern", metavar="REGEX", help=f"How a .tiktoken file splits text. The names are {NAMES}."
)
@_work_options
@click.option("--top", type=int, default=10, show_default=True, help="Entries to list.")
@click.option(
    "--result",
    type=options.OUTPUT_PATH,
    metavar="FILE",
    help="Save the best known vocabulary, the text's words and the proof, for `cfl-opt check`.",
)
@options.json_output_option("audit")
@force_option
@options.json_option
def audit_command(
    tokenizer: str,
    source: Source,
    held_out: tuple[str, ...],
    limits: dict[str, Any],
    result: Path | None,
    output: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare TOKENIZER on INPUT with the best vocabulary of its size.

    TOKENIZER is a tokenizer.json, a SentencePiece .model or a .tiktoken file; or a model's folder,
    or its name on the Hugging Face Hub, such as openai-community/gpt2. Where no bound would be
    comparable, you get the number of tokens and the reason.
    """
    own = [f"{tokenizer}/{name}" for name in (*FILE_NAMES, *SIDE_FILES)]
    own += [tokenizer] * os.path.isfile(at_home(tokenizer))  # noqa: PTH113
    reads = files_read([*own, *source.inputs, *held_out])
    guard(Named(output), Named(result), reads=reads, force=force)
    try:
        with _status("audit") as status:
            settings |= {"held_out": _held_out(source.files, held_out), "status": status}
            report = audit(tokenizer, source.files, **settings, **limits)
    except NoBoundError as refusal:
        counted = partial(vocab_reports.count_to_json, tokenizer, refusal)
        deliver(counted, vocab_reports.of_count(tokenizer, refusal), output, as_json)
        if result is not None:
            raise InputError(f"cannot write {result}: there is no bound to prove") from None
        return
    try:
        if result is not None:
            report.result.save(result)
    finally:
        deliver(report.to_json, vocab_reports.of_audit(report), output, as_json)
    if report.result.stop_reason == "interrupted":
        raise KeyboardInterrupt


def _target(export: str) -> Folder | Named:
    options.OUTPUT_PATH(export)  # refuses -, but would drop a folder's slash
    return export_target(export)


def _held_out(text: Files, paths: tuple[str, ...]) -> dict[str, Files] | None:
    """Each is read as the text is. But a table of counted words may be judged on plain text."""

    def has_columns(files: Files) -> bool:
        return any(file.has_columns for file in Reader(files).found)

    others = {path: replace(text, paths=[path], texts=()) for path in paths}
    for path, other in others.items():
        if has_columns(text) and not has_columns(other):
            others[path] = replace(other, column=None, weight_column=None, header=True)
    return others or None


def _strings(paths: tuple[str, ...], encoding: str) -> list[String]:
    from ..validation.solution import read_solution

    no_text = Corpus.from_texts([], "byte")
    return [s for path in paths for s in read_solution(no_text, path, encoding).dictionary]


@contextmanager
def _status(title: str) -> Iterator[Callable[[str], None]]:
    """A live line on a terminal. A cluster's log gets a line now and then."""
    is_terminal, last = console(stderr=True).is_terminal, time.monotonic()

    def log(text: str) -> None:
        nonlocal last
        if time.monotonic() > last + SECONDS_PER_LINE:
            last = time.monotonic()
            note(f"{title}: {text}")

    with live_status(title) as update:
        yield update if is_terminal else log
