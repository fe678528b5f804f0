"""What `check` returns, and how its claims are sorted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .._support.json_files import header
from .._support.rationals import plain_number
from ..errors import InputError

Finding = tuple[str, str]  # the Verdict's group that a claim belongs in, and the claim


class InvalidProof(InputError):
    """The nodes are no proof of anything. The message says why."""


@dataclass(frozen=True)
class Verdict:
    """What `check` finds. It is true if no claim is refused.

    Attributes
    ----------
    verified, asserted, refused : tuple of str
        The file's claims, each a sentence. An asserted one is neither proved nor false,
        such as a time. A bound with no proof is refused, unless ``require_proof=False``.
    objective : Fraction or None
        The cover's cost, worked out again.
    proved_bound : Fraction or None
        What the proof was found to prove.
    lower_bound : Fraction or None
        What the result claims. These three are None for all but a result.
    all_optimal : bool
        For a path or a sweep: whether each of its optima was verified.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> verdict = cfl.check(cfl.solve(cfl.Problem(cfl.Corpus.from_texts(["to be"]))))
    >>> verdict.ok, verdict.proved_optimal, verdict.refused
    (True, True, ())
    """

    verified: tuple[str, ...] = ()
    asserted: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    objective: Fraction | None = None
    proved_bound: Fraction | None = None
    lower_bound: Fraction | None = None
    all_optimal: bool = False

    @property
    def ok(self) -> bool:
        """Whether no claim is refused."""
        return not self.refused

    @property
    def proved_optimal(self) -> bool:
        """Whether optimality itself was verified, and not only asserted."""
        is_closed = self.proved_bound is not None and self.proved_bound == self.objective
        return self.ok and (is_closed or self.all_optimal)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        groups = {
            "verified": self.verified,
            "only asserted": self.asserted,
            "REFUSED": self.refused,
        }
        return "\n".join(f"{name}: {claim}" for name, claims in groups.items() for claim in claims)

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/check` object, as ``cfl-opt check --json`` prints it."""
        numbers = {n: getattr(self, n) for n in ("objective", "proved_bound", "lower_bound")}
        return {
            **header("check"),
            "ok": self.ok,
            "proved_optimal": self.proved_optimal,
            **{name: _number(x) for name, x in numbers.items()},
            "exact": {name: None if x is None else str(x) for name, x in numbers.items()},
            "verified": list(self.verified),
            "asserted": list(self.asserted),
            "refused": list(self.refused),
        }


def verdict_of(findings: Sequence[Finding], **figures: Any) -> Verdict:
    verified, asserted, refused = (
        tuple(claim for group, claim in findings if group == wanted)
        for wanted in ("verified", "asserted", "refused")
    )
    return Verdict(verified, asserted, refused, **figures)


def unproved(claim: str, require_proof: bool, shortfall: str | None = None) -> Finding:
    """A claim that may be true, but goes beyond its proof."""
    hint = "Solve again with --prove, or take it on trust with --no-require-proof"
    objection = shortfall or f"nothing proves {claim}"
    return ("refused", f"{objection}. {hint}") if require_proof else ("asserted", claim)


@contextmanager
def concerning(subject: str) -> Iterator[None]:
    """Put this before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


def _number(value: Fraction | None) -> int | float | None:
    """A false claim can be too large for a float; its fraction is still given."""
    return None if value is None or abs(value) > 10**300 else plain_number(value)
