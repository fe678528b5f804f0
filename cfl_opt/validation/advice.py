"""The single adds, drops and swaps that would help a dictionary most, within the rules.

The changes with the best estimates are encoded afresh, so each saving that is reported is exact:
it is what `validate` would find for the changed dictionary.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import islice, product
from typing import Literal, NamedTuple, TypeVar

from ..core.result import Result
from ..core.tokenizer import String
from ..errors import InputError
from ..solvers.encoding import encode
from .estimates import ranked_changes

SHOWN = 5  # of each kind
MOST_TRIED = 100
TOKENS_TRIED = 200_000  # fewer changes are tried on a long text


class Move(NamedTuple):
    """Adding or dropping `string` lowers the cost by `saving`."""

    action: Literal["add", "drop"]
    string: String
    saving: Fraction


class Swap(NamedTuple):
    """Putting `add` in the place of `drop` lowers the cost by `saving`."""

    add: String
    drop: String
    saving: Fraction


class Advice(NamedTuple):
    moves: tuple[Move, ...] = ()
    swaps: tuple[Swap, ...] = ()


Change = TypeVar("Change", Move, Swap)


def advise(encoded: Result) -> Advice:
    """`encoded` must be a cheapest cover for its own dictionary. The best changes come first."""
    problem, rules, dictionary = encoded.problem, encoded.problem.rules, set(encoded.dictionary)
    if not problem.corpus.token_count:
        return Advice()

    def saving(*strings: String) -> Fraction:
        try:
            return encoded.objective - encode(problem, dictionary ^ set(strings)).objective
        except InputError:  # a token is left uncovered, or the budget is overspent
            return Fraction(0)

    tried = min(MOST_TRIED, max(SHOWN, TOKENS_TRIED // problem.corpus.token_count))
    outside, inside = ranked_changes(encoded)
    adds = list(islice((add for add in outside if rules.permits(add[1])), tried))
    optional = (drop for drop in inside if rules.counts(drop[1]) and drop[1] not in rules.require)
    drops = list(islice(optional, tried))

    moves = _best(Move("drop", string, saving(string)) for _, string in drops)
    if sum(map(rules.counts, dictionary)) != rules.max_strings:
        moves += _best(Move("add", string, saving(string)) for _, string in adds)
        return Advice(tuple(sorted(moves, key=lambda move: -move.saving)))
    pairs = sorted(product(adds, drops), key=lambda pair: -(pair[0][0] + pair[1][0]))[:tried]
    return Advice(moves, _best(Swap(add, drop, saving(add, drop)) for (_, add), (_, drop) in pairs))


def _best(changes: Iterable[Change]) -> tuple[Change, ...]:
    helpful = (change for change in changes if change.saving > 0)
    return tuple(sorted(helpful, key=lambda change: -change.saving)[:SHOWN])
