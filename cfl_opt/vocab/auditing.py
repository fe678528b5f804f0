"""`audit`: how far a tokeniser is from the fewest tokens that its size allows."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._support.files import PathName
from .._support.json_files import header, write_json
from .._support.rationals import to_integer
from ..core.repeats import Repeats
from ..core.result import Result
from ..errors import InputError
from ..version import __version__
from . import problems
from .counting import Counting, HeldOutText, Text, held_out_fields
from .earnings import Earning, Earnings
from .loading import load_subject
from .problems import best_parse, entry_uses, word_corpus
from .splitting import Words
from .subject import NoBoundError, TokenCount


class HeldOut(NamedTuple):
    """An audit's counts on text that the search for `best_known` did not see."""

    bytes: int
    tokens: int
    best_parse: int
    best_known: int


@dataclass(frozen=True)
class Audit:
    """What `audit` returns. On its text, tokens ≥ best_parse ≥ best_known ≥ lower_bound.

    Attributes
    ----------
    tokenizer : str
        The path or the name.
    size, budget : int
        The number of its ids, and of those that are neither single bytes nor added tokens.
    k : int
        The most bytes in an entry of the vocabularies that the bound is for.
    bytes : int
        The size of the text.
    tokens : int
        The number of tokens, as the tokeniser encodes the text.
    best_parse : int
        The fewest tokens that its own vocabulary allows.
    best_known, lower_bound : int
        The fewest tokens that any vocabulary of its size allows lie between these.
    unused : int
        The entries, of `budget`, that the best parse does without.
    least_earning, most_saving : list of (bytes, int)
        The entries in use whose removal would add the fewest tokens to the best parse, and the
        repeated strings whose addition would save the most, each alone.
    too_small : bool
        Whether over a tenth of the best known entries are used fewer than five times.
    held_out : HeldOut or None
        ``bytes``, ``tokens``, ``best_parse`` and ``best_known`` on the held-out text.
    held_out_by_input : dict or None
        The same for each held-out input by its name, if there are several.
    result : Result
        The best known vocabulary with the proof of the bound, for `cfl_opt.check`.

    Examples
    --------
    >>> from cfl_opt.vocab import audit
    >>> report = audit("openai-community/gpt2", "book.txt")  # doctest: +SKIP
    >>> report.tokens - report.best_parse  # what a better parse would save  # doctest: +SKIP
    """

    tokenizer: str
    size: int
    budget: int
    k: int
    bytes: int
    tokens: int
    best_parse: int
    best_known: int
    lower_bound: int
    unused: int
    least_earning: list[Earning] = field(repr=False)
    most_saving: list[Earning] = field(repr=False)
    too_small: bool
    held_out: HeldOut | None
    result: Result = field(repr=False, compare=False)
    held_out_by_input: dict[str, HeldOut] | None = None

    @property
    def parse_excess(self) -> int:
        """The tokens that a better parse with the same vocabulary would save."""
        return self.tokens - self.best_parse

    @property
    def vocabulary_excess(self) -> tuple[int, int]:
        """The least and the most tokens that the best vocabulary would save beyond that."""
        return self.best_parse - self.best_known, self.best_parse - self.lower_bound

    def to_json(self) -> dict[str, Any]:
        """What `save` writes: a `cfl-opt/audit`, of version 2 if it has `held_out_by_input`."""
        inputs = {name: row._asdict() for name, row in (self.held_out_by_input or {}).items()}
        fields = vars(self).items()
        return {
            **header("audit", 2 if inputs else 1),
            "producer": f"cfl-opt {__version__}",
            **{name: v for name, v in fields if name not in ("result", "held_out_by_input")},
            "least_earning": list(map(_earning_to_json, self.least_earning)),
            "most_saving": list(map(_earning_to_json, self.most_saving)),
            "held_out": self.held_out and self.held_out._asdict(),
            **({"held_out_by_input": inputs} if inputs else {}),
            "parse_excess": self.parse_excess,
            "vocabulary_excess": list(self.vocabulary_excess),
            "stop_reason": self.result.stop_reason,
        }

    def save(self, path: PathName) -> None:
        """Write `to_json` to a file."""
        write_json(path, self.to_json())


def audit(
    tokenizer: PathName,
    text: Text,
    *,
    pattern: str | None = None,
    k: int | None = None,
    held_out: HeldOutText | None = None,
    top: int = 10,
    jobs: int = 1,
    scheduler: str | None = None,
    status: Callable[[str], None] | None = None,
    **limits: Any,
) -> Audit:
    """Compare a tokeniser with the best vocabulary of its size for a text::

        tokens − optimum = (tokens − best_parse) + (best_parse − optimum)
                            the parse's part        the vocabulary's part

    The text is split into words as the tokeniser splits it. The bound is for every vocabulary,
    however rare its entries. This needs the ``vocab`` extra, and warns as `train` does.

    Parameters
    ----------
    tokenizer : path or str
        A ``tokenizer.json``, a SentencePiece ``.model`` or a ``.tiktoken`` file; or a model's
        folder, or its name on the Hugging Face Hub.
    text, held_out, jobs, scheduler, status, **limits
        As in `train`.
    pattern : str, optional
        As in `train`. Only a ``.tiktoken`` file needs it, unless its name is that of a pattern.
    k : int, optional
        As in `train`, but at least the longest of the tokeniser's entries in use.
    top : int
        How many entries and strings to list.

    Raises
    ------
    NoBoundError
        If no bound would be comparable. This kind of `InputError` has the reason and the count.

    Examples
    --------
    >>> from cfl_opt.vocab import audit
    >>> report = audit("openai-community/gpt2", "book.txt")  # doctest: +SKIP
    >>> report.tokens >= report.best_parse >= report.best_known  # doctest: +SKIP
    True
    """
    if not isinstance(tokenizer, str | os.PathLike):
        raise InputError("the tokeniser must be a path or a name: save it as a tokenizer.json")
    search, top = problems.Search(limits, status), to_integer(top, "top", least=0)
    subject = load_subject(tokenizer, pattern)
    try:
        steps, reason = subject.steps(), None
    except NoBoundError as refusal:  # its tokens are counted all the same
        steps, reason = None, refusal.reason
    words, others = Counting(steps, jobs, scheduler, status, subject.encode).each(text, held_out)
    for each in (words, *others.values()):
        reason = reason or subject.objection(each)
    if reason:
        counts = {name: TokenCount(other.bytes, other.tokens) for name, other in others.items()}
        raise NoBoundError(reason, TokenCount(words.bytes, words.tokens), counts)
    for each in (words, *others.values()):
        each.counts = subject.unmarked(each.counts)

    corpus, entries = word_corpus(words), subject.entries()
    own = set(entries.values())
    parse = best_parse(corpus, own)
    in_use = entry_uses(parse)
    # An added token that can also arise within a word is an entry like any other.
    budget = sum(
        len(entry) > 1 and (number not in subject.added or entry in in_use)
        for number, entry in entries.items()
    )
    longest = problems.choose_k(corpus, k, at_least=max(map(len, in_use), default=1))
    search.status("weighing the entries")
    least, most = _earnings(parse, own, longest, top) if top else ([], [])
    result = search(problems.fewest_tokens_problem(corpus, budget, longest), list(in_use))
    best = entry_uses(result)
    measured = {name: _held_out(other, own, best) for name, other in others.items()}
    return Audit(
        tokenizer=os.fspath(tokenizer),
        size=subject.size,
        budget=budget,
        k=longest,
        bytes=words.bytes,
        tokens=words.tokens,
        best_parse=int(parse.objective),
        best_known=int(result.objective),
        lower_bound=problems.whole_bound(result),
        unused=budget - len(in_use),
        least_earning=least,
        most_saving=most,
        too_small=problems.warn_of_limits(result, budget, k is not None),
        result=result,
        **held_out_fields(measured),
    )


def _earnings(
    parse: Result, own: Collection[bytes], k: int, top: int
) -> tuple[list[Earning], list[Earning]]:
    earnings = Earnings(parse, own)
    repeats = Repeats(parse.problem.corpus, k, 2)  # a report must not publish what occurs once
    return earnings.least_earning(top), earnings.most_saving(repeats, top)


def _held_out(words: Words, own: Collection[bytes], best: Collection[bytes]) -> HeldOut:
    corpus = word_corpus(words)
    counts = (int(best_parse(corpus, entries).objective) for entries in (own, best))
    return HeldOut(words.bytes, words.tokens, *counts)


def _earning_to_json(earning: Earning) -> dict[str, Any]:
    text = earning.string.decode(errors="backslashreplace")
    return {"string": list(earning.string), "text": text, "tokens": earning.tokens}
