"""A set of pointers that covers a corpus. Every solver's answer is checked and scored here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import filterfalse, pairwise
from typing import Any, NamedTuple

import numpy as np

from .._support.arrays import Ints, ranges
from .._support.trie import tokens_to_end
from ..errors import InfeasibleError, InputError
from .corpus import Corpus
from .costs import TableCosts
from .problem import Problem, required_spans
from .spelling import quoted
from .tokenizer import String, Token


class Spans(NamedTuple):
    """Pointers as a solver proposes them: where each starts in the corpus, and its length.

    An escape has length 0, and covers the one token at its position.
    """

    positions: Ints
    lengths: Ints

    @property
    def ends(self) -> Ints:
        """The position after the last token that each covers."""
        return self.positions + np.maximum(self.lengths, 1)


@dataclass(frozen=True, eq=False)
class Cover:
    """Pointer i starts at `positions[i]` and stands for `dictionary[strings[i]]`.

    The tokens at the positions `escapes` are written out.
    """

    corpus: Corpus
    dictionary: tuple[String, ...]
    positions: Ints
    lengths: Ints
    strings: Ints
    escapes: Ints = field(default_factory=partial(np.zeros, 0, np.int64))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"escapes": np.zeros(0, np.int64)} | state)  # a pickle may have none

    @classmethod
    def from_spans(cls, corpus: Corpus, spans: Spans, also: Spans | None = None) -> Cover:
        """Read the dictionary off the spans, after checking that they cover every token.

        The strings at `also` join the dictionary, with no pointer. Rules are `feasible_cover`'s.
        """
        order = np.lexsort((spans.lengths, spans.positions))
        positions, lengths = (column[order].astype(np.int64) for column in spans)
        require_cover(corpus, positions, lengths)
        is_real = lengths > 0
        escapes, positions, lengths = positions[~is_real], positions[is_real], lengths[is_real]
        listed = Spans(positions, lengths)
        if also is not None and len(also.positions):
            listed = Spans(*map(np.append, listed, also))
        examples, strings = _number_strings(corpus, *listed)
        dictionary = _strings_at(corpus, listed.positions[examples], listed.lengths[examples])
        return cls(corpus, dictionary, positions, lengths, strings[: len(positions)], escapes)

    @property
    def spans(self) -> Spans:
        """The pointers and the escapes together, in the order of the text."""
        if not len(self.escapes):
            return Spans(self.positions, self.lengths)
        at = np.searchsorted(self.positions, self.escapes)
        return Spans(np.insert(self.positions, at, self.escapes), np.insert(self.lengths, at, 0))

    @cached_property
    def pointers(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each document, its (start, index into the dictionary) pairs."""
        return _by_document(self.corpus, self.positions, self.strings)

    @cached_property
    def escaped(self) -> tuple[tuple[tuple[int, Token], ...], ...]:
        """For each document, its (start, token) pairs that are written out."""
        tokens = np.array(self.corpus.vocabulary, dtype=object)[self.corpus.codes[self.escapes]]
        return _by_document(self.corpus, self.escapes, tokens)

    @property
    def uses(self) -> Ints:
        """The number of pointers to each string of the dictionary, each as often as its weight."""
        weights = self.corpus.weights[self.corpus.document_of(self.positions)]
        return np.bincount(self.strings, weights, len(self.dictionary)).astype(np.int64)

    def most_used_first(self) -> list[int]:
        """Indices into the dictionary, in falling order of their uses."""
        return list(np.argsort(-self.uses, kind="stable").tolist())

    def cost_line(self, problem: Problem) -> tuple[Fraction, Fraction]:
        """The dictionary's cost and that of the pointers and escapes, which λ multiplies."""
        costs = problem.effective_costs
        pointer_cost = costs.total_pointer_cost(self.positions, self.lengths)
        escape_cost = costs.total_escape_cost(self.escapes)
        return costs.dictionary_cost(self.dictionary), pointer_cost + escape_cost

    def cost(self, problem: Problem) -> Fraction:
        dictionary_cost, pointer_cost = self.cost_line(problem)
        return dictionary_cost + problem.lam * pointer_cost


def _by_document(
    corpus: Corpus, positions: Ints, values: Ints
) -> tuple[tuple[tuple[int, Any], ...], ...]:
    starts = positions - corpus.offsets[corpus.document_of(positions)]
    return tuple(
        tuple(zip(starts[low:high].tolist(), values[low:high].tolist(), strict=True))
        for low, high in pairwise(np.searchsorted(positions, corpus.offsets).tolist())
    )


def all_escaped(corpus: Corpus) -> Spans:
    """The cover that needs no string."""
    return Spans(np.arange(corpus.token_count), np.zeros(corpus.token_count, dtype=np.int64))


def tiling(corpus: Corpus, width: int) -> Spans:
    """Cut every document into pieces of `width` tokens: a cover with the fewest such pointers."""
    pieces = -(-corpus.lengths // width)
    document = np.repeat(np.arange(len(corpus)), pieces)
    rank = np.arange(len(document)) - (np.cumsum(pieces) - pieces)[document]
    positions = corpus.offsets[document] + rank * width
    return Spans(positions, np.minimum(width, corpus.offsets[document + 1] - positions))


def feasible_cover(problem: Problem, spans: Spans) -> Cover:
    """The one definition of feasibility. An `InputError` names the first rule that is broken."""
    corpus, rules = problem.corpus, problem.rules
    cover = Cover.from_spans(corpus, spans, also=Spans(*required_spans(problem)))
    if cover.lengths.max(initial=0) > problem.k:
        raise InputError(f"a pointer is longer than k = {problem.k}")
    if rules.escape is None and len(cover.escapes):
        raise InputError(
            f"the problem has no escapes, but {_token(corpus, cover.escapes[0])} is one"
        )
    if not rules.overlap:
        spans = cover.spans
        starts = spans.positions[1:]
        for position in starts[starts < spans.ends[:-1]][:1]:
            token = _token(corpus, position)
            raise InputError(f"overlaps are not allowed, but two pointers lie on {token}")
    if rules.forbid or rules.allow is not None:
        require_permitted(problem, cover.dictionary)
    budget = rules.max_strings
    if budget is not None and (size := sum(map(rules.counts, cover.dictionary))) > budget:
        raise InputError(f"the dictionary has {size:,} strings, over the budget of {budget:,}")
    return cover


def require_permitted(problem: Problem, strings: Iterable[String]) -> None:
    for string in filterfalse(problem.rules.permits, strings):
        rule = "forbidden" if string in problem.rules.forbid else "not allowed"
        raise InputError(f"the string {quoted(problem.corpus, string)} is {rule}")


def cheapest_exactly(
    problem: Problem, pointers: Iterable[tuple[int, int]], cost: Callable[[int, int], Fraction]
) -> Spans | int:
    """A cheapest cover by sorted (position, length) pairs, or the position where all get stuck.

    This is for costs that need not fit a kernel. It keeps to the rule on overlaps, and no other.
    """
    best: dict[int, tuple[Fraction, int, int]] = {0: (Fraction(0), 0, 0)}
    for start, length in pointers:
        if start in best:
            offer = best[start][0] + cost(start, length)
            last = start + max(length, 1)
            for end in range(start + 1 if problem.overlap else last, last + 1):
                if end not in best or offer < best[end][0]:
                    best[end] = offer, start, length
    spans, end = [], problem.corpus.token_count
    if end not in best:
        return max(best)
    while end > 0:
        _, end, length = best[end]
        spans.append((end, length))
    return Spans(*np.array(spans, dtype=np.int64).reshape(-1, 2).T)


def first_cover(problem: Problem) -> Spans | None:
    """A quick cover that keeps the rules; None if those tried are all over the budget.

    It avoids any string or pointer that custom costs make prohibitive.
    """
    corpus, costs, rules = problem.corpus, problem.effective_costs, problem.rules
    _ = rules.open_places  # refuses more required strings than the budget holds

    def paid_alone(start: int, length: int) -> Fraction:
        own_cost = costs.string_cost(corpus.string_at(start, length))
        return own_cost + problem.lam * costs.pointer_cost(start, length)

    def cheapest() -> Spans:
        pointers = [
            (start, length)
            for start, left in enumerate(tokens_to_end(corpus.lengths).tolist())
            for length in range(min(left, problem.k) + 1)
            if rules.permits(corpus.string_at(start, length))
        ]
        if isinstance(spans := cheapest_exactly(problem, pointers, paid_alone), int):
            raise no_cover(corpus, Spans(*np.array(pointers, np.int64).reshape(-1, 2).T), spans)
        return spans

    attempts: list[Callable[[], Spans]] = [partial(tiling, corpus, n) for n in (problem.longest, 1)]
    attempts.append(partial(all_escaped, corpus))
    attempts.insert(0 if isinstance(problem.costs, TableCosts) else 2, cheapest)
    for attempt in attempts:
        spans = attempt()
        with suppress(InputError):
            feasible_cover(problem, spans)
            return spans
    return None


def no_cover(
    corpus: Corpus, usable: Spans, stuck_at: int, strings: str = "no allowed string"
) -> InfeasibleError:
    """Why no path by the `usable` pointers, sorted by position, gets past `stuck_at`."""
    if (hole := _first_hole(corpus, *usable)) is not None:
        return InfeasibleError(f"{strings} covers {_token(corpus, hole)}")
    return InfeasibleError(f"without overlaps, {strings} covers {_token(corpus, stuck_at)}")


def require_cover(corpus: Corpus, positions: Ints, lengths: Ints) -> None:
    """Refuse pointers, sorted by position, that leave a document or miss a token."""
    ends = Spans(positions, lengths).ends
    if np.any((positions < 0) | (lengths < 0) | (ends > corpus.token_count)):
        raise InputError("a pointer lies outside the corpus")
    if np.any(ends > corpus.offsets[corpus.document_of(positions) + 1]):
        raise InputError("a pointer crosses from one document into the next")
    if (hole := _first_hole(corpus, positions, lengths)) is not None:
        raise InputError(f"nothing covers {_token(corpus, hole)}")


def _first_hole(corpus: Corpus, positions: Ints, lengths: Ints) -> int | None:
    reached = np.maximum.accumulate(np.append(0, Spans(positions, lengths).ends))
    holes = reached[reached < np.append(positions, corpus.token_count)]
    return int(holes[0]) if len(holes) else None


def _token(corpus: Corpus, position: int) -> str:
    document = int(corpus.document_of(np.array([position]))[0])
    shown = quoted(corpus, corpus.string_at(position, 1))
    return f"{shown}, token {position - corpus.offsets[document]} of document {document}"


def _number_strings(corpus: Corpus, positions: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """One pointer to each distinct string, in sorted order, and each pointer's string."""
    radix = len(corpus.vocabulary) + 1
    keys, ceiling = np.zeros(len(positions), dtype=np.int64), 1
    for offset in range(int(lengths.max(initial=0))):
        if ceiling * radix >= 2**63:
            keys, ceiling = np.unique(keys, return_inverse=True)[1], len(positions)
        tokens = corpus.codes.take(positions + offset, mode="clip") + 1
        keys = keys * radix + np.where(offset < lengths, tokens, 0)
        ceiling *= radix
    distinct, strings = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), dtype=np.int64)
    examples[strings] = np.arange(len(strings))
    return examples, strings


def _strings_at(corpus: Corpus, positions: Ints, lengths: Ints) -> tuple[String, ...]:
    """`Corpus.string_at` for many spans at once."""
    bounds = np.append(0, np.cumsum(lengths))
    places = ranges(positions, lengths)
    tokens = tuple(np.array(corpus.vocabulary, dtype=object)[corpus.codes[places]].tolist())
    return tuple(tokens[low:high] for low, high in pairwise(bounds.tolist()))
