"""Encode any text with a fixed dictionary."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ._support.arrays import Ints
from .corpus import Corpus
from .costs import AffineCosts, TableCosts
from .cover import Cover, Spans, cheapest_exactly, require_cover, tiling
from .errors import InputError
from .kernels.encode import cheapest_cover
from .kernels.index import BLOCKED
from .problem import Problem, require_problem
from .result import Result
from .tokenizer import String, Token


def encode(problem: Problem, dictionary: Iterable[Sequence[Token]]) -> Result:
    """The cover of `problem.corpus` with the cheapest pointers into `dictionary`.

    The result's dictionary holds only the strings that were used. A token that no string covers
    is an error that names it: nothing is dropped.

    >>> problem = Problem(Corpus.from_texts(["banana"], unit="char"))
    >>> encode(problem, ["b", "ana"]).pointers
    (((0, 1), (1, 0), (3, 0)),)
    """
    require_problem(problem, "encode", ", dictionary")
    corpus = problem.corpus
    strings = [as_string(corpus, string) for string in dictionary]
    for string in strings:
        if not 1 <= len(string) <= problem.k:
            raise InputError(f"{string!r:.80} must have 1 to k = {problem.k} tokens")
    cost = np.full((corpus.token_count, problem.longest), BLOCKED, dtype=np.int32)
    reach = np.zeros(corpus.token_count, dtype=np.int64)
    for length, positions, _ in Trie(strings).occurrences(corpus):
        cost[positions, length - 1] = 1
        reach[positions] = length
    starts = np.flatnonzero(reach)
    require_cover(corpus, starts, reach[starts])
    if isinstance(problem.costs, AffineCosts):
        spans = Spans(*cheapest_cover(cost))
    else:
        usable = ((start, column + 1) for start, column in np.argwhere(cost != BLOCKED).tolist())
        spans = cheapest_exactly(corpus, usable, problem.costs.pointer_cost)
    return Result(problem, Cover.from_spans(corpus, spans), None, "encode", "converged")


def cheapest_pointers(problem: Problem) -> Cover:
    """X has consecutive ones in each column, so no fractional cover has cheaper pointers either."""
    if isinstance(problem.costs, TableCosts) and problem.corpus.token_count:
        return encode(problem, problem.costs.strings).cover
    return Cover.from_spans(problem.corpus, tiling(problem.corpus, problem.longest))


def as_string(corpus: Corpus, string: Sequence[Token]) -> String:
    """A tuple of tokens, from one or from text that is to be tokenised like the corpus."""
    return tuple(corpus.tokenizer.split(string) if isinstance(string, str | bytes) else string)


class Trie:
    """Finds every occurrence of a fixed list of strings, one length at a time."""

    def __init__(self, strings: Sequence[String]) -> None:
        self.code_of: dict[Token, int] = {}
        codes = [self.code_of.setdefault(t, len(self.code_of)) for s in strings for t in s]
        flat = np.array(codes, dtype=np.int64)
        sizes = np.array([len(string) for string in strings], dtype=np.int64)
        offsets = np.cumsum(sizes) - sizes
        # Per length: the sorted keys (parent, token) of the prefixes, and the string that each is.
        self.levels: list[tuple[Ints, Ints]] = []
        alive, parents = np.arange(len(strings)), np.zeros(len(strings), dtype=np.int64)
        for length in range(1, int(sizes.max(initial=0)) + 1):
            long_enough = sizes[alive] >= length
            alive, parents = alive[long_enough], parents[long_enough]
            pairs = self._key(parents, flat[offsets[alive] + length - 1])
            keys, parents = np.unique(pairs, return_inverse=True)
            complete = np.full(len(keys), -1)
            ends_here = sizes[alive] == length
            complete[parents[ends_here]] = alive[ends_here]
            self.levels.append((keys, complete))

    def occurrences(self, corpus: Corpus) -> Iterator[tuple[int, Ints, Ints]]:
        """For each length that occurs: that length, the positions, and the string at each."""
        unknown = len(self.code_of)
        recode = np.array([self.code_of.get(t, unknown) for t in corpus.vocabulary], dtype=np.int32)
        codes, room = recode[corpus.codes], room_left(corpus.lengths)
        positions = np.arange(corpus.token_count)
        parents = np.zeros(corpus.token_count, dtype=np.int64)
        for length, (keys, complete) in enumerate(self.levels, start=1):
            fits = room[positions] >= length
            positions = positions[fits]
            wanted = self._key(parents[fits], codes[positions + length - 1])
            places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            found = keys[places] == wanted
            positions, parents = positions[found], places[found]
            whole = complete[parents] >= 0
            if whole.any():
                yield length, positions[whole], complete[parents[whole]]

    def _key(self, parents: Ints, codes: Ints) -> Ints:
        return parents * (len(self.code_of) + 1) + codes


def room_left(lengths: Ints) -> Ints:
    """For each position of documents of these lengths, the tokens from it to its document's end."""
    room: Ints = np.repeat(np.cumsum(lengths).astype(np.int32), lengths)
    room -= np.arange(len(room), dtype=np.int32)
    return room
