"""Easier problems, whose dictionaries serve the real one: a sample of the text, or a smaller k.

Under a budget, a few strings are chosen almost as well from a part of a long text, and many times
sooner. A smaller k has fewer pointers, and fewer long strings to mislead the search.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from ..._support.arrays import Floats, Ints, ranges
from ...core.costs import AffineCosts, Costs
from ...core.cover import feasible_cover
from ...core.problem import Problem, required_spans
from ...core.spans import Spans
from ...errors import InfeasibleError
from ..arrangement import Arrangement
from ..encoding import cheapest_parse, usable_pointers
from ..run import Run
from ..settings import Settings
from .proving import prove_least_pointers
from .root import Hint, Root

SAMPLE_GROWTH, SAMPLE_SAVING = 4, 3  # from one to the next; the text is at least so much longer
MOST_SAMPLE_K = 64
STAGES = 5  # after which the next takes over: a small sample is soon learned by heart, and misleads
HEAD_START = 4  # for smaller values of k, in first stages of the real problem
POINTERS_SHARE = 0.06  # of the cost: if the fewest pointers take less, longer ones save little
MOST_WORTH = 4  # where tokens are heavy, so many times fewer will do: a sample takes the heaviest
SUFFICIENT = 400  # tokens for each place: a sample this long finds covers sooner than the whole
PIECE_TOKENS, PIECE_STRINGS = 256, 8  # a piece is long enough that its two ends matter little


class EasierProblems:
    """Solves them one at a time, the easiest first. That begins before the real text is indexed."""

    def __init__(self, run: Run, text: Arrangement) -> None:
        self._run, self._text, problem = run, text, run.problem
        self._sizes = sample_sizes(problem, text, run.options.settings)
        self._ks = smaller_ks(problem, text, run.options.settings)
        if self._sizes:  # samples make a better start than the whole text does at a small k
            self._ks = [k for k in self._ks if k >= MOST_SAMPLE_K]
        self._origin: Ints | None = None  # of each position of the present sample
        self._roots = chain(self._samples(), self._shorter())
        self._root, self._credit = next(self._roots, None), 0.0
        self.hint: Hint | None = None
        if self._root is not None:
            self._work((HEAD_START if self._ks else 0.5) * text.pointers(problem.longest))
        if (root := self._root) is not None and self._origin is not None:
            root.open()
            self.hint = Hint(self._best_spans(root), root.guess)

    def suffice_for(self, root: Root) -> bool:
        """Whether a local search on the whole text can wait."""
        if self._root is None or self._origin is None or root.presolved.is_tight:
            return False
        return self._sizes[-1] >= SUFFICIENT * root.presolved.model.budget

    def work_beside(self, root: Root) -> None:
        """As much as the stage that the real problem has just had."""
        if (better := self._work(root.effort / 2)) is not None:
            root.incumbent.offer_spans(better)
            self._run.checkpoint()

    def _work(self, effort: float) -> Spans | None:
        """Returns the last cover that was better than its problem's best, in the real corpus."""
        self._credit, better = self._credit + effort, None
        while (root := self._root) is not None and root.effort <= self._credit:
            goal = self._run.cost if self._origin is None else root.run.cost
            if root.stage >= STAGES or (root.run.bound or 0) >= (goal or 0):
                self._root = next(self._roots, None)
                continue
            self._credit, cost = self._credit - root.effort, root.incumbent.cost
            root.work_one_stage()
            better = self._best_spans(root) if root.incumbent.cost < cost else better
        return better

    def _samples(self) -> Iterator[Root]:
        for size in self._sizes:
            problem = self._with_k(min([self._run.problem.longest, *self._ks]))
            sample, self._origin = sample_of(problem, self._text, size)
            child = self._child(sample)
            try:
                root = Root(child, Arrangement.of(sample, merge=True))
            finally:  # also if time has run out
                if self._run.cost is None and child.best_spans is not None:
                    self._run.propose(_cover_by(self._run.problem, sample, child.best_spans))
            yield root
        self._origin = None

    def _shorter(self) -> Iterator[Root]:
        """While longer strings look useful, the next k gets a first cover before any search.

        The largest is then searched first, since its covers soon rule the smaller ones out.
        """
        run, waiting = self._run, list[Root]()
        for k in self._ks:
            child = self._child(self._with_k(k))
            if run.best_spans is not None and run.best_spans.lengths.max() <= k:
                child.propose(run.best_spans, run.cost)
            with suppress(InfeasibleError):  # the rules may call for longer strings
                waiting.insert(0, root := Root(child, self._text))
                if not _wants_longer_strings(root):
                    yield from waiting
                    waiting = []
        yield from waiting

    def _with_k(self, k: int) -> Problem:
        """Named costs would be worked out anew, and `bits` would change."""
        problem, costs = self._run.problem, self._run.problem.costs
        assert isinstance(costs, AffineCosts)
        fixed = Costs(costs.per_string, costs.per_token, costs.per_pointer)
        return problem.replace(k=k, costs=fixed)

    def _child(self, problem: Problem) -> Run:
        # It works in stages inside the real search, which must go on when it is solved.
        child = self._run.child(problem, shares_covers=self._origin is None, stops_at_gap=False)
        prove_least_pointers(child)
        return child

    def _best_spans(self, root: Root) -> Spans:
        spans = root.run.best_spans
        assert spans is not None
        return spans if self._origin is None else Spans(self._origin[spans[0]], spans.lengths)


def smaller_ks(problem: Problem, text: Arrangement, settings: Settings) -> list[int]:
    """Each is twice the last, and has at most half of the real problem's pointers."""
    ks, k = [], max([settings.limits.first_k, *map(len, problem.require)])
    if k >= problem.longest or not isinstance(problem.costs, AffineCosts):  # a table is for one k
        return []
    pointers = text.pointers(problem.longest)
    while 2 * text.pointers(k) <= pointers > settings.limits.few_pointers:
        ks.append(k)
        k *= 2
    return ks if settings.parts.smaller_k else []


def _wants_longer_strings(root: Root) -> bool:
    run = root.run
    is_dear = (run.bound or 0) > POINTERS_SHARE * (run.cost or 0)
    return is_dear and run.problem.longest <= root.presolved.usual_repeat


def sample_sizes(problem: Problem, text: Arrangement, settings: Settings) -> list[int]:
    """In tokens, the smallest first. There are none where a sample would not help."""
    corpus, places, limits = problem.corpus, problem.rules.open_places, settings.limits
    if places is None or not settings.parts.samples or not isinstance(problem.costs, AffineCosts):
        return []
    mean_weight = corpus.weights.astype(float) @ corpus.lengths / corpus.token_count
    per_place = round(limits.sample_tokens_per_place / min(mean_weight, MOST_WORTH))
    sizes, size = [], max(limits.least_sample_tokens, per_place * places)
    while SAMPLE_SAVING * size <= text.offsets[-1]:
        sizes.append(size)
        size *= SAMPLE_GROWTH
    return sizes if sizes and _any_piece_has_a_cover(problem) else []


def _any_piece_has_a_cover(problem: Problem) -> bool:
    if problem.escape is not None:
        return True
    singles = list(zip(problem.corpus.vocabulary))
    fits = problem.free_tokens or len(singles) <= (problem.rules.open_places or 0)
    return fits and all(map(problem.rules.permits, singles))


def sample_of(problem: Problem, text: Arrangement, size: int) -> tuple[Problem, Ints]:
    """Pieces of about `size` tokens in all, and where each position lies in the corpus."""
    corpus = problem.corpus
    pieces, weights = _weighted_pieces(text, problem.longest, size)
    # With each token as a document, a dictionary for the sample covers the whole text too.
    tokens = np.full(len(corpus.vocabulary), -1)
    tokens[corpus.codes] = np.arange(corpus.token_count)
    tokens = tokens[tokens >= 0]  # a part of a corpus may keep the vocabulary of the whole
    extras = zip(pieces, (tokens, np.ones_like(tokens)), required_spans(problem), strict=True)
    positions, lengths = map(np.concatenate, extras)
    origin, names = ranges(positions, lengths), (None,) * len(lengths)
    part = replace(
        corpus,
        codes=corpus.codes[origin],
        offsets=np.append(0, np.cumsum(lengths)),
        ids=names,
        labels=names,
        _weights=np.append(weights, np.ones(len(lengths) - len(weights), dtype=np.int64)),
    )
    return problem.replace(corpus=part), origin


def _weighted_pieces(text: Arrangement, longest: int, size: int) -> tuple[Spans, Ints]:
    """Every heavy piece, and an even spread of light ones that each stand for several."""
    width = max(PIECE_TOKENS, PIECE_STRINGS * longest)
    counts = -(-text.lengths // width)
    within = width * ranges(np.zeros_like(counts), counts)
    starts = np.repeat(text.offsets[:-1], counts) + within
    lengths = np.minimum(np.repeat(text.lengths, counts) - within, width)
    weights = np.repeat(text.weights, counts)

    def chances(heavy: float) -> Floats:
        return np.minimum(1.0, weights / heavy)

    heavy = 1.0  # the weight from which a piece is sure to be taken
    while (expected := chances(heavy) @ lengths) > 1.1 * size:
        heavy *= expected / size
    taken = np.flatnonzero(np.diff(np.floor(np.cumsum(chances(heavy))), prepend=0))
    pieces = Spans(text.source(starts[taken]), lengths[taken])
    return pieces, np.maximum(weights[taken], round(heavy))


def _cover_by(whole: Problem, sample: Problem, spans: Spans) -> Spans:
    """The whole text's cover by the dictionary of a sample's. That needs no index of the text."""
    # A piece weighs more in the sample, so a string in it may only seem to reach `min_count`.
    strings = list(filter(whole.rules.permits, feasible_cover(sample, spans).dictionary))
    cover = cheapest_parse(whole, usable_pointers(whole, strings), may_round=True)
    assert not isinstance(cover, int)  # the sample has every token as a document
    return cover
