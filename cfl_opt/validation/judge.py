"""Score a solver's answers by our own arithmetic, and test what it claims about them."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Self

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .._support.json_files import header, parse_json
from .._support.tables import show_number, show_string
from ..checker.suite import bound_of_prices
from ..core.corpus import Corpus
from ..core.costs import TableCosts
from ..core.cover import feasible_cover, require_permitted
from ..core.problem import Problem
from ..core.result import Result
from ..core.spans import Spans, all_escaped
from ..core.spelling import items_of
from ..core.tokenizer import String
from ..errors import InputError
from ..formats.evidence import Attempt, Step
from ..formats.suite import meaning_of
from ..kernels import interrupts
from ..relaxation.outcome import Relaxation, proof_by
from ..relaxation.relax import first_fractional_cover
from ..relaxation.repair import by_place, repaired, scored
from ..solvers.encoding import cheapest_parse, encode, usable_pointers
from .contender import Contender
from .solution import (
    Pointers,
    RememberingSplitter,
    Solution,
    fields_of,
    to_claim,
    to_float,
    to_solution,
)

Strings = tuple[String, ...]
Shares = dict[tuple[int, int], float]  # w, by a pointer's position and length

MOST_LISTED = 20_000  # pointers


class Judge:
    """Takes the answers of one run in their order, and keeps the best. It needs no optimum.

    With `keeps_evidence`, its record has all that `check` needs to verify each step.
    """

    def __init__(self, problem: Problem, keeps_evidence: bool = False) -> None:
        self.problem, self.keeps_evidence, self.record = problem, keeps_evidence, Attempt()
        self.solution: Result | None = None
        self.encoded: Result | None = None
        self.fractional: Relaxation | None = None
        self.unused: tuple[String, ...] = ()
        self._last_shares: dict[bool, Shares] = {}  # of the last whole and fractional step
        self._splitter = RememberingSplitter(problem.corpus)
        self._pointers_into = lru_cache(maxsize=1)(self._find_pointers)
        self._cheapest = lru_cache(maxsize=64)(self._encode)

    def run(self, contender: Contender, seed: int = 0) -> Self:
        record, output, timeout = self.record, contender.run(self.problem, seed), contender.timeout
        record.seed, record.timeout = seed, timeout if timeout < math.inf else None
        record.timed_out, record.error = output.timed_out, output.failure
        seconds, seen = 0.0, set[bytes]()
        with interrupts.guarded():  # once for all answers, and not for each call of a kernel
            for stamp, answer in () if output.failure else output.answers:
                seconds = max(seconds, stamp)  # a clock goes back when another thread has compiled
                try:
                    if isinstance(answer, Spans):
                        self._offer(self._result_of(answer), seconds)
                    elif answer not in seen:
                        seen.add(answer)
                        name = f"what the solver printed ({answer[:40].decode(errors='replace')!r})"
                        self._take(parse_json(answer, name), seconds)
                except InputError as error:
                    record.rejected, record.error = record.rejected + 1, record.error or str(error)
        record.seconds = max(seconds, output.seconds)
        if output.timed_out:
            late = f"the solver gave no answer within {timeout:g} s"
            record.error = f"{late}, but for this: {record.error}" if record.error else late
        return self._finished()

    def take(self, answer: object) -> Self:
        """Judge a single answer. If it is malformed, that is an `InputError`."""
        self._take(answer, 0.0)
        return self._finished()

    def _take(self, answer: object, seconds: float) -> None:
        fields = fields_of(self.problem, answer)
        self._take_bound(fields.get("lower_bound"))
        self._take_prices(fields.get("prices"))
        if fields and fields.keys() <= {"lower_bound", "prices"}:
            return
        solution = to_solution(self.problem.corpus, fields, self._splitter)
        try:
            self._score(solution, fields.get("objective"), seconds)
        except InputError as error:  # which says more than that some line of a log is no JSON
            self.record.rejected, self.record.error = self.record.rejected + 1, str(error)

    def _finished(self) -> Self:
        record, given = self.record, self.solution
        if given is not None:
            cheapest = given if given.method == "encode" else self._encode(given.dictionary)
            self.encoded = min(given, cheapest, key=lambda result: result.objective)
            record.costs = str(given.objective), str(self.encoded.objective)
            record.sizes = given.cover.size, self.encoded.cover.size
        error = record.error or 'the solver gave no answer with a "dictionary"'
        record.error = None if given or self.fractional else error
        return self

    def _score(self, solution: Solution, claim: object, seconds: float) -> None:
        """A listed string that no pointer could stand for is merely unused."""
        problem, tokens = self.problem, self._splitter.known
        listed = dict.fromkeys(solution.dictionary)
        usable = tuple(s for s in listed if 1 <= len(s) <= problem.k and tokens.issuperset(s))
        if solution.weights is not None and problem.corpus.token_count:
            least = self._take_fractional(_shares(problem, solution, solution.weights), seconds)
            if solution.pointers is None:
                return self._test_cost(claim, least, usable)
        require_permitted(problem, usable if problem.rules.bars_strings else ())
        for string in problem.require:
            if string not in listed:
                shown = as_text(problem.corpus, string)
                raise InputError(f"the string '{shown:.80}' is required, but is not listed")
        if solution.pointers is None:
            given = self._cheapest_by(usable, solution.dictionary)
        else:
            given = self._result_of(_spans(problem, _shares(problem, solution, solution.pointers)))
        pointer_cost = None if solution.pointers is None else given.pointer_cost
        self._test_cost(claim, given.objective, usable, pointer_cost)
        if self._offer(given, seconds):
            used = set(given.dictionary)
            self.unused = tuple(string for string in listed if string not in used)

    def _result_of(self, spans: Spans, method: str = "outside") -> Result:
        cover = feasible_cover(self.problem, spans)
        return Result(self.problem, cover, None, method, "converged")

    def _find_pointers(self, usable: Strings) -> Spans:
        """For a run of many answers on a short text, a look-up beats a search for each."""
        problem = self.problem
        if self.solution is None or problem.corpus.token_count * problem.longest > MOST_LISTED:
            return usable_pointers(problem, usable)
        numbers, spans, string_of, is_given = self._all_pointers
        is_listed = is_given.copy()
        is_listed[[numbers[string] for string in usable if string in numbers]] = True
        return Spans(*(part[is_listed[string_of]] for part in spans))

    @cached_property
    def _all_pointers(self) -> tuple[dict[String, int], Spans, Ints, Bools]:
        """Each string's number; the pointers, with their strings; which need not be listed."""
        problem, corpus, numbers = self.problem, self.problem.corpus, dict[String, int]()
        pointers = [
            (offset + start, end - start, numbers.setdefault(text[start:end], len(numbers)))
            for offset, text in zip(corpus.offsets.tolist(), corpus.documents, strict=False)
            for start in range(len(text))
            for end in range(start + 1, min(start + problem.k, len(text)) + 1)
        ]
        positions, lengths, string_of = np.array(pointers, dtype=np.int64).reshape(-1, 3).T
        given, is_given = usable_pointers(problem, []), np.full(len(numbers), False)
        is_given[string_of[np.searchsorted(positions, given.positions) + given.lengths - 1]] = True
        return numbers, Spans(positions, lengths), string_of, is_given

    def _encode(self, usable: Strings) -> Result:
        """`encode`, for strings that are checked already."""
        if isinstance(spans := cheapest_parse(self.problem, self._pointers_into(usable)), int):
            return encode(self.problem, usable)  # which says what is left uncovered
        return self._result_of(spans, "encode")

    def _cheapest_by(self, usable: Strings, listed: Strings) -> Result:
        try:
            return self._cheapest(usable)
        except InputError as error:
            if len(longest := max(listed, key=len, default=())) <= (k := self.problem.k):
                raise
            shown = as_text(self.problem.corpus, longest)
            raise InputError(f"{error} ('{shown:.80}' is longer than k = {k})") from None

    def _offer(self, given: Result, seconds: float) -> bool:
        if is_best := self.solution is None or given.objective < self.solution.objective:
            self.solution, changes = given, self._changes(given.cover.spans)
            self.record.steps.append(Step(seconds, str(given.objective), changes))
        return is_best

    def _take_fractional(self, shares: Shares, seconds: float) -> Fraction:
        """Repair it as `relax` would. Returns the lesser of its costs before and after."""
        problem, spans = self.problem, _as_spans(shares)
        w = by_place(problem, spans, listed := np.clip([*shares.values()], 0, 1))
        if problem.escape is not None:  # what the pointers leave of a token is escaped
            rises = np.bincount(spans.positions, listed, len(w) + 1)
            falls = np.bincount(spans.ends, listed, len(w) + 1)
            w[:, -1] = np.maximum(0, 1 - np.cumsum(rises - falls)[:-1])
        if (lp := repaired(problem, w) or repaired(problem, w, self._within_budget)) is None:
            raise InputError("no fractional cover near these weights keeps the rules")
        if self.fractional is None or lp.objective < self.fractional.objective:
            self.fractional, self.record.fractional_size = lp, lp.dictionary_size
            step = Step(seconds, str(Fraction(str(lp.objective))), self._changes(lp.spans, lp.w))
            self.record.fractional_steps.append(step)
        return Fraction(str(min(lp.objective, scored(problem, w).objective)))

    @cached_property
    def _within_budget(self) -> Relaxation:
        return first_fractional_cover(self.problem)

    def _changes(self, spans: Spans, w: Floats | None = None) -> list[tuple[int, int, float]]:
        """How a cover, or with `w` a fractional one, differs from the last of its kind."""
        if not self.keeps_evidence:
            return []
        pointers = zip(spans.positions.tolist(), spans.lengths.tolist(), strict=True)
        now = dict(zip(pointers, repeat(1) if w is None else w.tolist(), strict=False))
        before, self._last_shares[w is None] = self._last_shares.get(w is None, {}), now
        changed = sorted({pointer for pointer, _ in now.items() ^ before.items()})
        return [(at, length, now.get((at, length), 0)) for at, length in changed]

    def _test_cost(
        self, stated: object, cost: Fraction, usable: Strings, pointers: Fraction | None = None
    ) -> None:
        """A solver may count more than we do: strings that it leaves unused, or a worse parse."""
        if stated is None or "objective" in self.record.refuted:
            return
        if (claim := to_claim(stated)) is not None:
            low, high = meaning_of(claim)
            if cost <= high and (low <= cost or low <= self._dearest(usable, pointers)):
                return
        reason = f"{stated!s:.40} is claimed; the answer costs {show_number(cost)}"
        self.record.refuted["objective"] = reason

    def _dearest(self, usable: Strings, pointers: Fraction | float | None) -> float:
        """The cost if every string is paid for and, unless the `pointers` are known, every use."""
        problem, costs = self.problem, self.problem.effective_costs
        if pointers is None:
            uses = [self._pointers_into(usable)]
            uses += [all_escaped(problem.corpus)] * (problem.escape is not None)
            pointers = sum(costs.in_floats(*spans)[1].sum() for spans in uses)
        paid = {*usable, *problem.require}
        if isinstance(problem.costs, TableCosts):
            paid.intersection_update(problem.costs.strings)
        return (1 + 1e-12) * float(costs.dictionary_cost([*paid]) + problem.lam * pointers)

    def _take_bound(self, stated: object) -> None:
        if stated is None or (isinstance(stated, float) and stated == -math.inf):
            return
        greatest = self.record.claimed_bound
        if (claim := to_claim(stated)) is None:
            self.record.refuted["lower_bound"] = f"{stated!r:.40} is no finite number"
        elif greatest is None or meaning_of(claim) > meaning_of(greatest):
            self.record.claimed_bound = claim

    def _take_prices(self, stated: object) -> None:
        """Where pointers may overlap, a negative price counts as 0, as it does in `relax`."""
        if stated is None:
            return
        try:
            listed = items_of(stated, "the prices must be a list")
            prices = np.array([to_float(price, "a price") for price in listed])
            if len(prices) != (tokens := self.problem.corpus.token_count):
                raise InputError(f"there are {len(prices):,} prices for {tokens:,} tokens")
        except InputError as error:
            self.record.refuted["prices"] = str(error)
            return
        proof = header("prices") | proof_by(prices.clip(0) if self.problem.overlap else prices)
        bound = bound_of_prices(self.problem, proof)
        if bound > Fraction(self.record.proved_bound or -1):
            self.record.proved_bound = str(bound)
            self.record.prices = proof if self.keeps_evidence else None


def as_text(corpus: Corpus, string: String) -> str:
    """A solver's string may hold tokens that are no bytes or no characters at all."""
    fits = {
        "byte": all(token in range(256) for token in string),
        "char": all(isinstance(token, str) and len(token) == 1 for token in string),
    }.get(corpus.unit, True)
    return show_string(string, corpus.unit if fits else "token")


def _shares(problem: Problem, solution: Solution, pointers: Pointers) -> Shares:
    """Refuses the first pointer that is wrong, by name. One that is listed twice counts once."""
    corpus, shares = problem.corpus, {}
    if len(pointers) != len(corpus):
        raise InputError(f"there are {len(pointers)} lists of pointers for {len(corpus)} documents")
    for number, document in enumerate(corpus.documents):
        offset = int(corpus.offsets[number])
        for start, index, w in pointers[number]:
            if fault := _fault(problem, document, solution.dictionary, start, index):
                raise InputError(f"pointer [{start}, {index}] of document {number} {fault}")
            shares[offset + start, len(solution.dictionary[index])] = w
    return shares


def _spans(problem: Problem, shares: Shares) -> Spans:
    """Where the problem has escapes, the tokens that no pointer covers are escaped."""
    if problem.escape is not None:
        covered = {at + offset for at, length in shares for offset in range(length)}
        shares = shares | {(j, 0): 1 for j in range(problem.corpus.token_count) if j not in covered}
    return _as_spans(shares)


def _as_spans(shares: Mapping[tuple[int, int], float]) -> Spans:
    return Spans(*np.array(list(shares), dtype=np.int64).reshape(-1, 2).T)


def _fault(
    problem: Problem, document: String, dictionary: Sequence[String], start: int, index: int
) -> str:
    if not 0 <= index < len(dictionary):
        return f"names no string: the dictionary has {len(dictionary)}, numbered from 0"
    string, corpus = dictionary[index], problem.corpus
    if not 1 <= len(string) <= problem.k:
        length = f"1 to k = {problem.k} tokens"
        return f"stands for '{as_text(corpus, string):.80}', which must have {length}"
    if not 0 <= start <= len(document) - len(string):
        return f"lies outside its {len(document)} tokens"
    if (text := document[start : start + len(string)]) != string:
        meant, found = as_text(corpus, string), as_text(corpus, text)
        return f"stands for '{meant:.80}', but the text there is '{found:.80}'"
    return ""
