"""Counted words as a problem, which asks for the fewest tokens under rules; and its solving."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from .._support.arrays import Bools, Ints
from .._support.rationals import to_gap, to_integer, to_seconds
from .._support.tables import show_percent
from .._support.trie import Trie, tokens_to_end
from ..core.corpus import Corpus
from ..core.problem import MAX_STRING_LENGTH, Problem
from ..core.result import Progress, Result
from ..core.rules import Strings, to_strings
from ..errors import InputError
from ..solvers.encoding import encode
from ..solvers.solving import solve
from .counting import Status
from .splitting import Step, Words, split

BYTES = 256
# Special tokens take one token each under any vocabulary, like this byte, which no UTF-8 holds.
SPECIAL = b"\xff"
# A word of n bytes has n² / 2 pointers. Entries past USUAL_K may add half as many again, and these.
USUAL_K = 24
SPARE_POINTERS = 1_000_000
# So many pointers take about 2 GB. To stay within them k falls further, but not below LEAST_K.
MANY_POINTERS = 25_000_000
LEAST_K = 16
# The most bytes in the list that keeps entries to whole characters. The result's file holds it too.
LISTED_BYTES = 3_000_000
LISTED_BYTES_PER_ENTRY = 100
LIMITS = ("method", "time_limit", "gap", "seed", "threads")
RARE_USES, RARE_SHARE = 5, 0.1
WIDE_GAP = 0.05  # beyond which a search counts as unfinished


def word_corpus(words: Words) -> Corpus:
    """Each distinct word as a document of bytes, weighted by its count; the commonest first."""
    counts = {word.encode(): count for word, count in words.counts.items()}
    if words.added:
        counts[SPECIAL] = words.added
    order = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    return Corpus.from_texts(order, "byte", weights=[counts[word] for word in order])


def corpus_bytes(corpus: Corpus) -> bytes:
    """The documents of a corpus of bytes, end to end."""
    return np.array(corpus.vocabulary, dtype=np.uint8)[corpus.codes].tobytes()


def substrings(
    text: bytes, edges: Ints, k: int, in_word: Bools
) -> Iterator[tuple[int, Ints, Ints, Ints]]:
    """The strings of 2 to `k` bytes, in those words between `edges` that `in_word` picks.

    Each length comes with the starts, the number of the string at each, and one start for each
    number. The numbers are in the strings' sorted order.
    """
    codes, sizes = np.frombuffer(text, np.uint8), np.diff(edges)
    starts, left = np.flatnonzero(np.repeat(in_word, sizes)), tokens_to_end(sizes)
    numbers = codes[starts].astype(np.int64)
    for length in range(2, k + 1):
        fits = left[starts] >= length
        starts = starts[fits]
        keys = numbers[fits] * BYTES + codes[starts + length - 1]
        _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        yield length, starts, numbers, starts[first]


def fewest_tokens_problem(corpus: Corpus, budget: int | None, k: int) -> Problem:
    """Cut the words into single bytes and at most `budget` longer strings."""
    return Problem(corpus, k, costs="pointers", overlap=False, free_tokens=True, max_strings=budget)


def choose_k(corpus: Corpus, k: int | None, at_least: int = 1) -> int:
    """`k` if it is given; else the longest word, or as much of it as time and memory allow.

    `at_least` is the length of an entry that the vocabulary must be able to hold.
    """
    if k is not None:
        if (k := to_integer(k, "k", least=1)) < at_least:
            raise InputError(f"k must be at least {at_least}, since an entry has so many bytes")
        return k
    pointers = np.cumsum(pointers_by_length(corpus.lengths))
    affordable = min(1.5 * pointers[:USUAL_K][-1] + SPARE_POINTERS, MANY_POINTERS)
    fitting = int(np.searchsorted(pointers, affordable, side="right"))
    return max(fitting, len(pointers[:LEAST_K]), at_least)


def pointers_by_length(lengths: Ints) -> Ints:
    """The number of pointers of 1, 2, … tokens in documents of these lengths."""
    at_least = np.cumsum(np.bincount(np.minimum(lengths, MAX_STRING_LENGTH))[:0:-1])
    beyond = int(np.maximum(lengths - MAX_STRING_LENGTH, 0).sum())
    pointers: Ints = np.cumsum(at_least)[::-1] + beyond
    return pointers


def best_parse(corpus: Corpus, entries: Iterable[bytes]) -> Result:
    """The words in the fewest tokens that single bytes and `entries` allow."""
    longest = int(corpus.lengths.max())
    usable = [entry for entry in entries if 1 < len(entry) <= longest]
    problem = fewest_tokens_problem(corpus, None, max(map(len, usable), default=1))
    return encode(problem, usable)


def entry_uses(result: Result) -> dict[bytes, int]:
    """How often the text uses each string of two or more bytes; the most used first."""
    strings, uses = result.dictionary, result.cover.uses.tolist()
    longer = (s for s in result.cover.most_used_first() if len(strings[s]) > 1)
    return {bytes(map(int, strings[s])): uses[s] for s in longer}


def whole_bound(result: Result) -> int:
    """The result's bound as a number of tokens."""
    return math.ceil(result.lower_bound or 0)


def is_whole(string: bytes) -> bool:
    """Whether it neither begins nor ends inside a character."""
    return string.decode(errors="ignore").encode() == string


def of_whole_characters(problem: Problem) -> Problem:
    """`problem`, where every string of two or more bytes `is_whole`.

    English has few strings that are not, and they are forbidden. Russian and Chinese have many, so
    the others are allowed. If those are too many to list as well, `min_count` rises.
    """
    corpus, text = problem.corpus, corpus_bytes(problem.corpus)
    room = max(LISTED_BYTES, LISTED_BYTES_PER_ENTRY * (problem.max_strings or 0))

    def listed(strings: Ints) -> list[bytes]:
        return [text[start : start + length] for start, length, _ in strings.tolist()]

    has_wide = np.maximum.reduceat(np.frombuffer(text, np.uint8), corpus.offsets[:-1]) > 127
    broken, left = list[bytes](), room
    for strings in _common_strings(problem, has_wide, whole=False):
        if (left := left - int(strings[:, 1].sum())) < 0:
            break
        broken += listed(strings)
    else:
        return problem.replace(forbid=[*problem.forbid, *broken])

    strings = np.concatenate([*_common_strings(problem, np.ones_like(has_wide), whole=True)])
    strings = strings[np.argsort(-strings[:, 2])]
    _, lengths, counts = strings.T
    fitting = np.searchsorted(np.cumsum(lengths), room, side="right")
    least = int(counts[fitting]) + 1 if fitting < len(strings) else problem.min_count
    if least > problem.min_count:
        warnings.warn(
            f"this text has too many strings of whole characters to list, so an entry must occur "
            f"at least {least:,} times. The bound holds for such entries",
            stacklevel=3,
        )
    return problem.replace(allow=listed(strings[counts >= least]), min_count=least)


def _common_strings(problem: Problem, in_word: Bools, whole: bool) -> Iterator[Ints]:
    """For each length, a row (start, length, count) for each string that keeps `min_count`."""
    corpus, text = problem.corpus, corpus_bytes(problem.corpus)
    # UTF-8 continues a character with 10xxxxxx.
    is_boundary = np.append(np.frombuffer(text, np.uint8) >> 6 != 0b10, True)
    weights = np.repeat(corpus.weights, corpus.lengths)
    for length, starts, numbers, once in substrings(text, corpus.offsets, problem.longest, in_word):
        counts = np.bincount(numbers, weights[starts]).astype(np.int64)
        is_kept = (is_boundary[once] & is_boundary[once + length]) == whole
        rows = np.column_stack([once, np.full(len(once), length), counts])
        yield rows[is_kept & (counts >= problem.min_count)]


class Lists:
    """The entries that a user requires and forbids, checked as far as can be before the reading."""

    def __init__(self, require: Strings, forbid: Strings, budget: int, for_export: bool) -> None:
        self.required = [entry for entry in _to_bytes(require, "require") if len(entry) > 1]
        self.forbidden = _to_bytes(forbid, "forbid")
        if len(self.required) > budget:
            raise InputError(
                f"{len(self.required):,} entries are required, but the size has room for {budget:,}"
            )
        for entry in self.forbidden:
            if len(entry) == 1:
                raise InputError(f"cannot forbid {_shown(entry)}: every single byte has an id")
        for entry in sorted({*self.required} & {*self.forbidden}):
            raise InputError(f"{_shown(entry)} is both required and forbidden")
        for entry in self.required if for_export else ():
            if not is_whole(entry):
                raise InputError(f"cannot export {_shown(entry)}: it is not whole characters")

    def applied_to(
        self, problem: Problem, steps: Sequence[Step]
    ) -> tuple[Problem, tuple[bytes, ...]]:
        """`problem` under the lists, and the required entries that its text lacks.

        A problem cannot require those, so each just takes a place from the budget.
        """
        absent = _absent(self.required, problem.corpus)
        for entry in absent:
            with suppress(UnicodeDecodeError):
                if split(steps, [text := entry.decode()]).counts != {text: 1}:
                    raise InputError(
                        f"the required entry {_shown(entry)} could never be a token: the pattern "
                        "or a special token cuts it. Require its parts, or make it a special token"
                    )
        for kind, lacking, consequence in (
            ("required", absent, "Each has an id all the same"),
            ("forbidden", _absent(self.forbidden, problem.corpus), "That changes nothing"),
        ):
            if lacking:
                more = f" and {len(lacking) - 3:,} more" * (len(lacking) > 3)
                names = ", ".join(map(_shown, lacking[:3])) + more
                note = f"no word of the text has the {kind} {names}. {consequence}"
                warnings.warn(note, stacklevel=3)
        ruled = problem.replace(
            require={*self.required} - {*absent},
            forbid=self.forbidden,
            max_strings=(problem.max_strings or 0) - len(absent),
        )
        return ruled, tuple(absent)


def _to_bytes(entries: Strings, rule: str) -> list[bytes]:
    strings = to_strings(Corpus.from_texts([], "byte"), entries, rule)
    try:
        return [bytes(string) for string in strings]  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(f"a string in {rule} must be text, or numbers from 0 to 255") from None


def _absent(entries: Sequence[bytes], corpus: Corpus) -> list[bytes]:
    places = Trie(entries).examples(corpus, len(entries))
    return [entry for entry, place in zip(entries, places, strict=True) if place < 0]


def _shown(entry: bytes) -> str:
    return f"{entry.decode(errors='backslashreplace')[:40]!r}"


class Search:
    """Limits for `solve`, checked before a long reading and not after it."""

    def __init__(self, limits: Mapping[str, Any], status: Status | None) -> None:
        for name in limits.keys() - {*LIMITS}:
            raise InputError(f"there is no option {name!r}; the solver's are {', '.join(LIMITS)}")
        to_seconds(limits.get("time_limit")), to_gap(limits.get("gap", 0))
        self.limits, self.status = limits, status or (lambda _: None)

    def __call__(self, problem: Problem, start: Sequence[bytes] | None = None) -> Result:
        """Solve with a proof, setting out from the entries `start`."""
        self.status(f"solving for {len(problem.corpus):,} distinct words")
        # Only a method with a bound can prove it, and None would give up a large proof.
        prove = self.limits.get("method", "exact") == "exact" or None
        first = None if start is None else encode(problem, start)
        return solve(problem, prove=prove, warm_start=first, progress=self._show, **self.limits)

    def _show(self, point: Progress) -> None:
        bound = point.lower_bound or 0
        gap = show_percent(1 - bound / point.objective)
        self.status(f"{point.objective:,.0f} tokens, bound {bound:,.0f}, gap {gap}")


def warn_of_limits(result: Result, budget: int, k_was_given: bool) -> bool:
    """Give each warning that applies. Returns whether the text is too small for `budget`."""
    k, longest = result.problem.k, int(result.problem.corpus.lengths.max())
    if k < longest and not k_was_given:
        warnings.warn(
            f"the longest word has {longest:,} bytes, but entries were limited to k = {k:,} to "
            "save time and memory. The bound holds for that k; set k to change it",
            stacklevel=3,
        )
    uses = entry_uses(result).values()
    if (result.gap or 0) > WIDE_GAP:  # so its entries show nothing about the text
        if result.stop_reason != "gap":
            warnings.warn(
                f"the search is unfinished: it stopped at a gap of {show_percent(result.gap)}, "
                f"with {len(uses):,} of {budget:,} entries in use. {_remedy(result)}",
                stacklevel=3,
            )
        return False
    rare = budget - sum(count >= RARE_USES for count in uses)
    is_small = rare > RARE_SHARE * budget
    if is_small:
        warnings.warn(
            f"the text is too small for this size: {rare:,} of the {budget:,} entries to choose "
            f"are used fewer than {RARE_USES} times, if at all. The best vocabulary for it says "
            "little about other text: use more text or a smaller size, and hold some out",
            stacklevel=3,
        )
    return is_small


def why_unfilled(result: Result) -> str:
    """Why a vocabulary has fewer entries than its size allows."""
    if (result.gap or 0) > WIDE_GAP:
        return f"the search is unfinished. {_remedy(result)}"
    return "no more entries were of use on this text"


def _remedy(result: Result) -> str:
    if result.stop_reason == "gap":
        return "Ask for a smaller gap (--gap)"
    shorter = f", or shorter entries (-k {LEAST_K})" * (result.problem.longest > LEAST_K)
    return f"Give it more time (--time-limit){shorter}"
