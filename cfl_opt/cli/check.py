"""`cfl-opt check`."""

import sys

import click

from .._support.json_files import read_format
from .._support.tables import printable
from ..checker.check import check, is_folder
from ..checker.result import kind_of
from ..core.tokenizer import Tokenizer
from ..errors import InputError
from ..formats.instance import StatementShape
from ..formats.result import read_saved
from .options import input_options, json_option
from .output import print_json, show
from .source import Source


@click.command("check")
@click.argument("file")
@input_options
@click.option(
    "--require-proof/--no-require-proof",
    default=True,
    show_default=True,
    help="Refuse a bound that goes beyond its proof.",
)
@json_option
def command(file: str, source: Source, require_proof: bool, as_json: bool) -> None:
    """Verify the claims in FILE, with no solver; with INPUT, also that they are about that corpus.

    FILE is a result, a path, a proof that there is no cover, or the folder of a suite or a sweep.
    INPUT is tokenised as FILE says. The exit status is 1 if any claim is refused.
    """
    if file == "-" and "-" in source.inputs:
        raise InputError("standard input can hold the result or the text, but not both")
    if is_folder(file) and source.given:
        raise InputError("a folder holds its own instances: give no INPUT with it")
    value, given = file if is_folder(file) else read_saved(file), None
    if source.given:
        stated = read_format(value, kind_of(value), StatementShape).tokenizer
        corpus, instance = source.read(Tokenizer(stated.unit, stated.lowercase))
        given = instance or corpus
    verdict = check(value, given, require_proof=require_proof)
    if as_json:
        print_json(verdict.to_json())
    else:
        show(*map(printable, str(verdict).split("\n")))
    sys.exit(0 if verdict else 1)
