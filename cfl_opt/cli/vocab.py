"""`cfl-opt vocab train` and `cfl-opt vocab audit`"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from .._support.files import require_apart, require_writable
from ..core.corpus import Corpus
from ..core.tokenizer import String
from ..errors import InputError
from ..reading.finding import is_read_from
from ..vocab import Files, NoBoundError, audit, train
from ..vocab.exporting import export_paths
from ..vocab.loading import FILE_NAMES
from ..vocab.patterns import NAMES
from ..vocab.streams import files_of
from . import options, vocab_reports
from .output import console, deliver, live_status, note

SECONDS_PER_LINE = 10


class _Texts:
    """The text and the held-out text that a command line names."""

    def __init__(
        self,
        inputs: tuple[str, ...],
        texts: tuple[str, ...],
        sample: bool,
        held_out: tuple[str, ...],
        no_header: bool,
        **layout: Any,
    ) -> None:
        if bool(inputs) + bool(texts) + sample != 1:
            raise InputError("give one of: INPUT files, --text STRING or --sample")
        if "-" in inputs and "-" in held_out:
            raise InputError("standard input can hold the text or the held-out text, but not both")
        if texts and (layout["column"] or layout["weight_column"]):
            raise InputError("--text has no columns: give a CSV, TSV or JSON Lines file")
        self.paths, self.encoding = inputs + held_out, layout["encoding"]
        inputs = inputs or (str(files("cfl_opt") / "data" / "sample.txt"),)
        source = Files(inputs, header=not no_header, **layout)
        typed = (part for t in texts for part in (t.splitlines() if source.lines else [t]))
        self.text = Counter(typed) if texts else source
        self.held_out = {path: replace(source, paths=[path]) for path in held_out}
        # A table of counted words may be judged on plain text.
        for path, other in self.held_out.items():
            if _is_tabular(source) and not _is_tabular(other):
                self.held_out[path] = replace(other, column=None, weight_column=None, header=True)

    def strings(self, paths: tuple[str, ...]) -> list[String]:
        """The strings that these files list."""
        from ..validation.solution import read_solution

        no_text = Corpus.from_texts([], "byte")
        return [s for path in paths for s in read_solution(no_text, path, self.encoding).dictionary]

    def prepare(self, *outputs: Path | None, keeping: tuple[str, ...] = ()) -> None:
        """Fail now if an output could not be written, or would replace an input or another."""
        paths = [path for path in outputs if path is not None]
        if len({path.resolve() for path in paths}) < len(paths):
            raise InputError(f"cannot write two things to {paths[0]}: give each its own file")
        for path in paths:
            require_apart(path, self.paths + keeping)
            require_writable(path)
            if is_read_from(path, self.paths + keeping):
                raise InputError(f"cannot write {path}: it is one of the input folder's files")


def _is_tabular(source: Files) -> bool:
    return any(file.has_columns for file in files_of(source))


_text_options = options._stacked(
    click.argument("inputs", metavar="[INPUT]...", nargs=-1),
    click.option("--text", "texts", multiple=True, help="A document, in place of INPUT."),
    click.option("--sample", is_flag=True, help="The bundled sample text, in place of INPUT."),
    click.option(
        "--held-out",
        metavar="INPUT",
        multiple=True,
        help="Other text, only to measure on: a file or folder. Each is reported apart.",
    ),
    click.option("--lines", is_flag=True, help="Each line of a text file is a document."),
    click.option("--keep-blank", is_flag=True, help="A blank row is an empty document."),
    click.option("--keep-case", is_flag=True, help="Do not put sequences in upper case."),
    click.option("--column", metavar="NAME", help="The column or field with the text."),
    click.option("--weight-column", metavar="NAME", help="The one with how often each counts."),
    click.option("--no-header", is_flag=True, help="A table's columns go by number, from 1."),
    click.option(
        "--quotes",
        type=click.Choice(["csv", "literal"]),
        help="Whether a table's quotes enclose cells, or are part of the text.",
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", show_default=True),
    options._bundled(
        "source",
        _Texts,
        *("inputs", "texts", "sample", "held_out", "no_header"),
        *("lines", "column", "weight_column", "quotes", "encoding", "keep_blank", "keep_case"),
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
@click.option(
    "--special",
    "--special-token",
    "special_tokens",
    metavar="TOKEN",
    multiple=True,
    help="A special token, such as '<|endoftext|>'. Repeat it for more.",
)
@click.option("--eos-token", metavar="TOKEN", help="The special token that ends a text.")
@click.option("--pad-token", metavar="TOKEN", help="The one that pads.  [default: the end token]")
@click.option(
    "--pattern",
    metavar="REGEX",
    default="gpt2",
    show_default=True,
    help=f"Words are its matches, and any text between them. The names are {NAMES}, "
    "which makes each document a word.",
)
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
    help="Write a tokenizer.json, or a folder for AutoTokenizer. Entries must then be whole "
    "characters.",
)
@options.json_output_option("result")
@options.json_option
def train_command(
    source: _Texts,
    require: tuple[str, ...],
    forbid: tuple[str, ...],
    limits: dict[str, Any],
    export: str | None,
    output: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the vocabulary of a given size that cuts INPUT into the fewest tokens, with a bound.

    INPUT may be of any size. For counted words, give --pattern none and --weight-column. At the
    time limit or after Ctrl-C, you get the best vocabulary so far and a true bound.
    """
    if [*source.paths, *require, *forbid].count("-") > 1:
        raise InputError("standard input can hold the text or a list of strings, but not both")
    if export is not None:
        options.OUTPUT_PATH(export)  # refuses -, but would drop a folder's slash
    exported = [] if export is None else export_paths(export)
    source.prepare(output, *exported, keeping=require + forbid)
    with _status("train") as status:
        vocabulary = train(
            source.text,
            require=source.strings(require),
            forbid=source.strings(forbid),
            for_export=export is not None,
            held_out=source.held_out or None,
            status=status,
            **settings,
            **limits,
        )
    with ExitStack() as last_first:  # each is tried, so that a full disk loses only its own file
        printed = partial(vocab_reports.training_to_json, vocabulary)
        report = vocab_reports.of_training(vocabulary, has_lists=bool(require or forbid))
        last_first.callback(deliver, printed, report, None, as_json)
        for path, write in ((export, vocabulary.export), (output, vocabulary.save)):
            if path is not None:
                last_first.callback(write, path)
    if vocabulary.stop_reason == "interrupted":
        raise KeyboardInterrupt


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
    help="Save the best known vocabulary and the proof, for `cfl-opt check`.",
)
@options.json_output_option("audit")
@options.json_option
def audit_command(
    tokenizer: str,
    source: _Texts,
    limits: dict[str, Any],
    result: Path | None,
    output: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare TOKENIZER on INPUT with the best vocabulary of its size.

    TOKENIZER is a tokenizer.json, a SentencePiece .model or a .tiktoken file; or a model's folder,
    or its name on the Hugging Face Hub, such as openai-community/gpt2. Where no bound would be
    comparable, you get the number of tokens and the reason.
    """
    source.prepare(output, result, keeping=(tokenizer, *(f"{tokenizer}/{n}" for n in FILE_NAMES)))
    try:
        with _status("audit") as status:
            settings |= {"held_out": source.held_out or None, "status": status}
            report = audit(tokenizer, source.text, **settings, **limits)
    except NoBoundError as refusal:
        if refusal.count is None:
            raise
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
