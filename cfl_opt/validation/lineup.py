"""The solvers of a suite, each under a name of its own."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from ..errors import InputError
from .contender import Command, Contender, Solver

Solvers = Solver | Sequence[Solver] | Mapping[str, Solver]
Commands = Command | Mapping[str, Command]
Entry = tuple[object, Solver | None, Command | None]  # a name or None, and one of the two


def entries_of(solvers: Solvers | None, commands: Commands | None) -> list[Entry]:
    entries: list[Entry] = []
    if isinstance(solvers, Mapping):
        entries += [(name, solver, None) for name, solver in solvers.items()]
    elif isinstance(solvers, Sequence) and not isinstance(solvers, str):
        entries += [(None, solver, None) for solver in solvers]
    elif solvers is not None:
        entries.append((None, solvers, None))
    if isinstance(commands, Mapping):
        entries += [(name, None, command) for name, command in commands.items()]
    elif commands is not None:
        entries.append((None, None, commands))
    return entries


def line_up(entries: Iterable[Entry], timeout: float | None) -> dict[str, Contender]:
    """Solvers that would share a name, as two lambdas do, are numbered."""
    lineup: dict[str, Contender] = {}
    for given, solver, command in entries:
        contender = Contender.of(solver, command, timeout)
        name = contender.name if given is None else str(given)
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        lineup[next(free for free in numbered if free not in lineup)] = contender
    if not lineup:
        raise InputError("give a solver or a command")
    return lineup
