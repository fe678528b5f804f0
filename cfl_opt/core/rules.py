"""What a cover must obey, besides covering every token."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction

from ..errors import InfeasibleError, InputError
from .corpus import Corpus
from .repeats import Repeats
from .spelling import Splitter, items_of
from .tokenizer import String, Token, token_order

Strings = Iterable[Sequence[Token]]


@dataclass(frozen=True)
class Rules:
    """The rules of a `Problem`, which describes each. The defaults are the papers' program.

    An escape is a pointer to the empty string, which is free and to which no list applies.
    """

    overlap: bool = True
    max_strings: int | None = None
    free_tokens: bool = False
    require: frozenset[String] = frozenset()
    forbid: frozenset[String] = frozenset()
    allow: frozenset[String] | None = None
    escape: Fraction | None = None
    min_count: int = 1
    repeats: Repeats | None = field(default=None, compare=False, repr=False)  # if min_count > 1

    @property
    def names(self) -> tuple[str, ...]:
        """The rules that differ from their defaults."""
        return tuple(name for name in RULE_NAMES if getattr(self, name) != getattr(Rules, name))

    @property
    def bars_strings(self) -> bool:
        """Whether `permits` may refuse a string of the corpus."""
        return bool(self.forbid) or self.allow is not None or self.min_count > 1

    def permits(self, string: String) -> bool:
        """Whether a pointer may stand for this string."""
        return self.objection(string) is None if string else self.escape is not None

    def objection(self, string: String) -> str | None:
        """Why no dictionary may hold this string, as the end of a sentence; None if one may."""
        if string in self.forbid:
            return "is forbidden"
        if string in self.require or not self.counts(string):
            return None
        if self.allow is not None and string not in self.allow:
            return "is not allowed"
        if self.repeats is not None and string not in self.repeats:
            return f"occurs fewer than min_count = {self.min_count:,} times"
        return None

    def counts(self, string: String) -> bool:
        """Whether this string takes up a place in the budget."""
        return len(string) > self.free_tokens

    @property
    def open_places(self) -> int | None:
        """The budget less the required strings, which may not exceed it."""
        if self.max_strings is None:
            return None
        if (required := sum(map(self.counts, self.require))) > self.max_strings:
            raise budget_too_small(self, f"{_strings(required)} required")
        return self.max_strings - required

    def describe(self) -> list[str]:
        """A short phrase for each rule in force."""
        phrases = {
            "overlap": "no overlaps",
            "max_strings": f"at most {_strings(self.max_strings or 0)}",
            "free_tokens": "free tokens",
            "require": f"{_strings(len(self.require))} required",
            "forbid": f"{_strings(len(self.forbid))} forbidden",
            "allow": f"{_strings(len(self.allow or ()))} allowed",
            "escape": f"escapes at {self.escape}",
            "min_count": f"strings that occur at least {self.min_count:,} times",
        }
        return [phrases[name] for name in self.names]


RULE_NAMES = tuple(rule.name for rule in fields(Rules) if rule.compare)


def budget_too_small(rules: Rules, reason: str = "every cover needs more") -> InfeasibleError:
    budget = _strings(rules.max_strings or 0)
    return InfeasibleError(f"the budget of {budget} is too small: {reason}")


def to_strings(corpus: Corpus, entries: Strings, rule: str) -> tuple[String, ...]:
    """Distinct strings in sorted order, from text or from lists of tokens."""
    listed = items_of(entries, f"{rule} must be a list of strings")
    if not listed:
        return ()
    strings = list(map(Splitter(corpus).string, listed))
    if () in strings:
        raise InputError(f"{listed[strings.index(())]!r:.60} in {rule} has no token in it")
    return tuple(sorted(set(strings), key=lambda string: [*map(token_order, string)]))


def _strings(count: int) -> str:
    return f"{count:,} string{'s' * (count != 1)}"
