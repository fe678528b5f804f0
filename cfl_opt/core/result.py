"""What `solve` gives: a `Result`, or the evidence that there is `NoCover`."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any, Literal, NamedTuple

from .._support.json_files import write_json
from .._support.long_lists import in_full
from .._support.moved import PickledByFields
from .._support.rationals import relative_gap
from .certificate import Proof
from .cover import Cover
from .problem import Problem
from .tokenizer import String, Token

STOP_REASONS = (
    *("proved", "gap", "time_limit", "interrupted", "converged", "precision", "size"),
    *("solver_failed", "solver_limit", "node_limit"),
)
PRECISION = Fraction(1, 10**7)  # the most that the gap may be where the stop reason is `precision`
CHANGED_MODEL = "changed model"  # the method of an answer that a user's own model gave


class Progress(NamedTuple):
    """The best cost and the best bound known after some seconds."""

    seconds: float
    objective: float
    lower_bound: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Result(PickledByFields):
    """A cover, and a bound on what any cover costs. The objective is computed from the cover.

    Attributes
    ----------
    cover : Cover
        The pointers as arrays. `dictionary` and `pointers` are easier to read.
    lower_bound : Fraction or None
        No cover costs less. None for a method that has no bound.
    stop_reason : str
        `proved`, `gap`, `time_limit`, `interrupted`, `converged` (a heuristic has run its course),
        `precision` (within 1 part in 10⁷), `size` (too large to branch on), or from a PuLP solver
        `node_limit`, `solver_limit` or `solver_failed`.
    proof : Proof or None
        What `check` evaluates.
    trace : tuple
        (seconds, objective, lower_bound) at each improvement.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> result = cfl.solve(cfl.Problem(cfl.Corpus.from_texts(["to be to be"])))
    >>> result.status, result.dictionary, result.pointers
    ('optimal', (('to', 'be'),), (((0, 0), (2, 0)),))
    """

    problem: Problem
    cover: Cover
    lower_bound: Fraction | None
    method: str
    stop_reason: str
    seed: int = 0
    seconds: float = 0.0
    proof: Proof | None = None
    trace: tuple[Progress, ...] = ()

    @cached_property
    def objective(self) -> Fraction:
        """The cover's cost: `dictionary_cost` + λ · `pointer_cost`."""
        return self.cover.cost(self.problem)

    @property
    def dictionary_cost(self) -> Fraction:
        """Σ c(s) over the dictionary."""
        return self.cover.cost_line(self.problem)[0]

    @property
    def pointer_cost(self) -> Fraction:
        """The cost of the pointers and escapes, before λ multiplies it."""
        return self.cover.cost_line(self.problem)[1]

    @property
    def gap(self) -> float | None:
        """(objective − lower bound) / objective; None for a method that has no bound."""
        return None if self.lower_bound is None else relative_gap(self.objective, self.lower_bound)

    @property
    def status(self) -> Literal["optimal", "feasible"]:
        """`optimal` if the bound equals the objective, and else `feasible`."""
        return "optimal" if self.lower_bound == self.objective else "feasible"

    @property
    def dictionary(self) -> tuple[String, ...]:
        """The strings that are used or required, sorted. Each is a tuple of tokens."""
        return self.cover.dictionary

    @property
    def pointers(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each document, its (start, index into `dictionary`) pairs."""
        return self.cover.pointers

    @property
    def pointer_count(self) -> int:
        """The number of pointers, whatever their documents' weights."""
        return len(self.cover.positions)

    @property
    def escapes(self) -> tuple[tuple[tuple[int, Token], ...], ...]:
        """For each document, the (start, token) pairs that are written out."""
        return self.cover.escaped

    @property
    def escape_count(self) -> int:
        """The number of escapes, whatever their documents' weights. They are not pointers."""
        return len(self.cover.escapes)

    def decode(self) -> tuple[String, ...]:
        """Rebuild each document's tokens from the dictionary, the pointers and the escapes."""
        documents = []
        for pointers, escapes in zip(self.pointers, self.escapes, strict=True):
            tokens = dict(escapes)
            for start, index in pointers:
                tokens.update(enumerate(self.dictionary[index], start))
            documents.append(tuple(tokens[j] for j in range(len(tokens))))
        return tuple(documents)

    def to_json(self) -> dict[str, Any]:
        """The object that `save` writes, of the format `cfl-opt/result`."""
        from ..formats.result import result_fields

        return in_full(result_fields(self))

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, with its problem and proof: compressed if named .gz, .bz2 or .xz."""
        from ..formats.result import result_fields

        write_json(path, result_fields(self))

    @staticmethod
    def load(path: str | PathLike[str]) -> Result:
        """Read a saved result. Its cover is checked and rescored; its bound needs `check`."""
        from ..formats.result import read_saved, result_from_json

        return result_from_json(read_saved(path))

    def __repr__(self) -> str:
        escapes = "" if self.problem.escape is None else f", escapes={self.escape_count}"
        caveat = "; the problem's cost of a changed model's answer, on its solver's word"
        return (
            f"Result({self.status}, objective={self.objective}, lower_bound={self.lower_bound}, "
            f"strings={self.cover.size}, pointers={self.pointer_count}{escapes}"
            f"{caveat if self.method == CHANGED_MODEL else ''})"
        )

    def _repr_html_(self) -> str:
        from ..display import result_html

        return result_html(self)


@dataclass(frozen=True, eq=False, repr=False)
class NoCover:
    """Evidence, for `check`, that no cover keeps a problem's rules.

    Attributes
    ----------
    witness : int or Proof
        The position in the corpus of a token that the allowed strings cannot cover, or a proof
        that every cover has more strings than the budget.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> try:
    ...     cfl.solve(cfl.Problem(cfl.Corpus.from_texts(["to be"]), allow=["to"]), prove=True)
    ... except cfl.InfeasibleError as error:
    ...     error.proof.witness, cfl.check(error.proof).ok
    (1, True)
    """

    problem: Problem
    witness: int | Proof

    def to_json(self) -> dict[str, Any]:
        """The object that `save` writes, of the format `cfl-opt/no-cover`."""
        from ..formats.proof import no_cover_to_json

        return no_cover_to_json(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the evidence as JSON, with its problem."""
        write_json(path, self.to_json())

    def __repr__(self) -> str:
        return f"NoCover({self.problem!r})"


def fewest_strings(problem: Problem) -> Problem:
    """The problem whose objective is what the budget counts, and which has no budget."""
    return problem.replace(lam=0, costs="constant", max_strings=None)
