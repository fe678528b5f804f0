"""The `cfl-opt` command, its table of subcommands and its exit statuses."""

import atexit
import gc
import io
import os
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from .._support.processes import sigterm_as_ctrl_c
from ..errors import InputError
from ..version import __version__

# `cli/<name>.py` defines `command`. The summaries stand here so that --help imports none of them.
COMMANDS = {
    "solve": "Find a cheapest dictionary and cover.",
    "optima": "List all the optimal dictionaries.",
    "relax": "Solve the LP relaxation, with token prices.",
    "sweep": "Compare the ILP with the LP across λ.",
    "path": "Find every breakpoint in λ.",
    "export": "Write the model for another solver, or a proof for VIPR.",
    "check": "Verify a result, a path or a folder of tables, with no solver.",
    "decode": "Get the documents back from a result file.",
    "show": "Draw a solution.",
    "validate": "Judge another solver against the optimum.",
    "counterexample": "Find a small input on which a solver goes wrong.",
    "worst": "Find a solver's worst ratio to the optimum, by length.",
    "features": "Turn documents into a feature matrix.",
    "vocab": "Train a language model's vocabulary, or audit a tokeniser.",
    "fsst": "Compress a file for FSST's decoder, or audit an FSST file.",
}

BAD_INPUT = 2
INTERRUPTED = 130


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __package__).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Libraries and results are millions of lasting objects, which the collector only rescans.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        os.environ["MPLBACKEND"] = "agg"  # figures go to files, and need no working window system
        if isinstance(sys.stdout, io.TextIOWrapper):
            if isinstance(raw := sys.stdout.buffer, io.FileIO):
                # Unbuffered, Python would pass over a write that a full disk has cut short.
                sys.stdout = open(raw.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
            sys.stdout.reconfigure(errors="backslashreplace")  # not every console has a λ
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with sigterm_as_ctrl_c(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: _say(f"Note: {message}")
                return super().invoke(ctx)
        except click.UsageError as error:
            _fail(error.format_message())
        except InputError as error:
            _fail(str(error))
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:  # such as a full disk under standard output
            _drop_unwritable_output()
            _fail(str(error))
        except EOFError as error:  # click would take it for the end of a prompt's input
            _fail(f"a file ends too early: {error}")
        except MemoryError:
            _fail("out of memory: use less input or a lower k")
        except KeyboardInterrupt:
            _say("Interrupted.")
            sys.exit(INTERRUPTED)


@click.group("cfl-opt", LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cfl-opt", message="%(prog)s %(version)s")
def main() -> None:
    """Exact solvers, relaxations and proofs for Compressive Feature Learning.

    \b
    Try:  cfl-opt solve --text manamana --unit char -k 8
          cfl-opt sweep --sample --out out/
    """


def _drop_unwritable_output() -> None:
    """Or Python would try it again as it exits, and change the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


def _say(message: str) -> None:
    from .._support.tables import printable

    click.echo(printable(message), err=True)


def _fail(message: str) -> NoReturn:
    _say(f"Error: {message}")
    sys.exit(BAD_INPUT)
