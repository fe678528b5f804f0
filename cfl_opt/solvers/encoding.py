"""Encode any text with a fixed dictionary."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from .._support.arrays import Floats, Ints
from .._support.rationals import common_divisor
from .._support.trie import Trie
from ..core.corpus import Corpus
from ..core.costs import AffineCosts
from ..core.cover import Cover, feasible_cover, require_permitted
from ..core.parsing import cheapest_exactly, permitted_pointers
from ..core.problem import Problem, require_problem
from ..core.result import Result
from ..core.spans import Spans, no_cover, tiling
from ..core.spelling import Splitter, quoted
from ..core.tokenizer import String, Token
from ..errors import InputError
from ..kernels.matching import find_matches
from ..kernels.model import ALWAYS_IN, ESCAPE, KINDS, UNUSABLE, Model, blocks_of
from ..kernels.paths import cheapest_path, distances
from .units import MAX_STEPS

__all__ = ["Trie", "cheapest_pointers", "encode"]  # pickles find Trie here

Matches = Sequence[tuple[int, Ints, Ints]]  # per length: that length, positions, the string at each


def encode(problem: Problem, dictionary: Iterable[Sequence[Token]]) -> Result:
    """Find the cheapest pointers into a fixed dictionary, under the problem's rules.

    Each string is text, tokenised like the corpus, or a tuple of tokens. Required strings and free
    tokens join them, and an escape is taken wherever it is cheaper. The `Result` has no bound. Its
    dictionary holds only the strings that are used or required.

    Raises
    ------
    InputError
        If no string covers some token, or the strings break a rule. Nothing is dropped.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, encode
    >>> problem = Problem(Corpus.from_texts(["banana"], unit="char"))
    >>> encode(problem, ["b", "ana"]).pointers
    (((0, 1), (1, 0), (3, 0)),)
    """
    require_problem(problem, "encode", ", dictionary")
    corpus, splitter = problem.corpus, Splitter(problem.corpus)
    strings = [splitter.string(s) if isinstance(s, str | bytes) else tuple(s) for s in dictionary]
    for string in strings:
        if not 1 <= len(string) <= problem.k:
            raise InputError(f"{quoted(corpus, string)} must have 1 to k = {problem.k} tokens")
    require_permitted(problem, strings)
    usable = usable_pointers(problem, strings)
    if isinstance(spans := cheapest_parse(problem, usable), int):
        raise InputError(str(no_cover(corpus, usable, spans, "nothing")))
    return Result(problem, feasible_cover(problem, spans), None, "encode", "converged")


def usable_pointers(problem: Problem, dictionary: Sequence[String]) -> Spans:
    """Those into a dictionary, the required strings and any free tokens, sorted."""
    strings = [*dictionary, *problem.require]
    if problem.free_tokens:
        strings += filter(problem.rules.permits, zip(problem.corpus.vocabulary))
    return Spans(*find_matches(Trie(strings), problem.corpus))


def cheapest_pointers(problem: Problem) -> Cover:
    """The cover with the cheapest pointers and escapes, for a problem with no budget.

    X has consecutive ones in each column, so no fractional cover has cheaper pointers either.
    """
    has_choice = problem.rules.bars_strings or problem.escape is not None
    if isinstance(problem.costs, AffineCosts) and not has_choice:
        return feasible_cover(problem, tiling(problem.corpus, problem.longest))
    usable = permitted_pointers(problem, problem.longest)
    if isinstance(spans := cheapest_parse(problem, usable), int):
        raise no_cover(problem.corpus, usable, spans)
    return feasible_cover(problem, spans)


def cheapest_parse(problem: Problem, usable: Spans, may_round: bool = False) -> Spans | int:
    """A cheapest cover by these sorted pointers and any escapes, or where all get stuck.

    Named costs that need more than 64 bits are slow to compare, unless it `may_round` them.
    """
    corpus, costs = problem.corpus, problem.costs
    if problem.escape is not None:
        usable = _with_escapes(usable, corpus.token_count)
    if isinstance(costs, AffineCosts):
        # Only the ratio of the two costs matters, since a document has one weight throughout.
        both = Fraction(costs.per_pointer), problem.escape or Fraction(0)
        pointer, escape = (cost // common_divisor(both) for cost in both)
        step = 1 + max(pointer, escape) * corpus.token_count // MAX_STEPS
        if step == 1 or may_round:
            path = cheapest_among(corpus, usable, problem.overlap, pointer // step, escape // step)
            return path if isinstance(path, int) else Spans(*(part[path] for part in usable))
    pairs = zip(usable.positions.tolist(), usable.lengths.tolist(), strict=True)
    return cheapest_exactly(problem, pairs, problem.effective_costs.pointer_cost)[0]


def _with_escapes(usable: Spans, tokens: int) -> Spans:
    """One comes first at each position. That needs no sorting."""
    counts = np.bincount(usable.positions, minlength=tokens) + 1
    lengths = np.zeros(len(usable.lengths) + tokens, dtype=np.int32)
    lengths[np.arange(1, len(usable.lengths) + 1) + usable.positions] = usable.lengths
    return Spans(np.arange(tokens, dtype=np.int32).repeat(counts), lengths)


def by_position(matches: Matches) -> tuple[Spans, Ints]:
    none = np.zeros(0, dtype=np.int64)
    positions = np.concatenate([none, *(at for _, at, _ in matches)])
    lengths = np.concatenate([none, *(np.full(len(at), length) for length, at, _ in matches)])
    strings = np.concatenate([none, *(strings for _, _, strings in matches)])
    order = np.argsort(positions << 16 | lengths, kind="stable")
    return Spans(positions[order], lengths[order]), strings[order]


def cheapest_among(
    corpus: Corpus, usable: Spans, overlap: bool, pointer_cost: int = 1, escape_cost: int = 1
) -> Ints | int:
    """The indices of a cheapest cover by these sorted spans, or the position where all get stuck.

    Under a named cost model, a document's pointers cost the same: by default these are the fewest.
    """
    if not corpus.token_count:
        return np.zeros(0, dtype=np.int64)
    model = _model_of(usable, blocks_of(corpus.offsets), overlap, pointer_cost, escape_cost)
    path = cheapest_path(model, model.string_cost)
    return path if isinstance(path, int) else path.pointers


def prefix_costs(tokens: int, usable: Spans, costs: Floats, overlap: bool) -> Floats:
    """For each j, about the least cost of covering the first j tokens by these spans."""
    order = np.lexsort((usable.lengths, usable.positions))
    in_order = Spans(*(part[order] for part in usable))
    model = _model_of(in_order, np.array([0, tokens]), overlap, 0, 0)
    # Each span is a string of its own, and its cost is that string's charge.
    model = model._replace(string=order.astype(np.uint32))
    shift = 52 - math.frexp(costs.sum())[1]
    least = distances(model, np.ldexp(costs, shift).astype(np.int64))
    return np.where(least < UNUSABLE, np.ldexp(least, -shift), np.inf)


def _model_of(
    usable: Spans, blocks: Ints, overlap: bool, pointer_cost: int, escape_cost: int
) -> Model:
    """Every string is paid for already."""
    tokens, free = blocks[-1], np.zeros(1, dtype=np.int64)
    length_kind = KINDS * usable.lengths.astype(np.uint16)
    length_kind[length_kind == 0] = KINDS + ESCAPE
    cost = np.full(int(length_kind.max(initial=KINDS)) + KINDS, pointer_cost, dtype=np.int64)
    cost[KINDS + ESCAPE] = escape_cost
    first = np.zeros(tokens + 1, dtype=np.uint32)
    np.cumsum(np.bincount(usable.positions, minlength=tokens), out=first[1:])
    string = np.full(len(length_kind), ALWAYS_IN, dtype=np.uint32)
    cost_offset = np.zeros(tokens, dtype=np.uint32)
    return Model(first, length_kind, string, cost_offset, cost, free, blocks, overlap, 1)
