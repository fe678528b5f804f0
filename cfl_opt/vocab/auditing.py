"""`audit`: how far a tokeniser is from the fewest tokens that its size allows."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._support.json_files import header, write_json
from .._support.rationals import to_integer
from ..core.result import Result
from ..errors import InputError
from ..version import __version__
from . import library
from .caveats import warn_of_limits
from .counting import Counting, Text, Words
from .earnings import Earning, earnings
from .problems import (
    best_parse,
    choose_k,
    entry_uses,
    fewest_tokens_problem,
    whole_bound,
    word_corpus,
)
from .searching import Search
from .streams import PathName
from .tokenizer_file import TokenizerFile, refuse, understand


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
        strings whose addition would save the most, each alone.
    too_small : bool
        Whether over a tenth of the best known entries are used fewer than five times.
    held_out : HeldOut or None
        ``bytes``, ``tokens``, ``best_parse`` and ``best_known`` on the held-out text.
    result : Result
        The best known vocabulary with the proof of the bound, for `cfl_opt.check`.

    Examples
    --------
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

    @property
    def parse_excess(self) -> int:
        """The tokens that a better parse with the same vocabulary would save."""
        return self.tokens - self.best_parse

    @property
    def vocabulary_excess(self) -> tuple[int, int]:
        """The least and the most tokens that the best vocabulary would save beyond that."""
        return self.best_parse - self.best_known, self.best_parse - self.lower_bound

    def to_json(self) -> dict[str, Any]:
        """The object that `save` writes.

        Returns
        -------
        dict
            Of the format `cfl-opt/audit`.
        """
        return {
            **header("audit"),
            "producer": f"cfl-opt {__version__}",
            **{name: value for name, value in vars(self).items() if name != "result"},
            "least_earning": list(map(_earning_to_json, self.least_earning)),
            "most_saving": list(map(_earning_to_json, self.most_saving)),
            "held_out": self.held_out and self.held_out._asdict(),
            "parse_excess": self.parse_excess,
            "vocabulary_excess": list(self.vocabulary_excess),
            "stop_reason": self.result.stop_reason,
        }

    def save(self, path: PathName) -> None:
        """Write `to_json` to a file.

        Parameters
        ----------
        path : path
        """
        write_json(path, self.to_json())


def audit(
    tokenizer: PathName,
    text: Text,
    *,
    k: int | None = None,
    held_out: Text | None = None,
    top: int = 10,
    jobs: int = 1,
    scheduler: str | None = None,
    status: Callable[[str], None] | None = None,
    **limits: Any,
) -> Audit:
    """Compare a byte-level tokeniser with the best vocabulary of its size for a text::

        tokens − optimum = (tokens − best_parse) + (best_parse − optimum)
                            the parse's part        the vocabulary's part

    The text is split into words as the tokeniser splits it. This needs the ``vocab`` extra.

    Parameters
    ----------
    tokenizer : path or str
        A ``tokenizer.json``, its folder, or a model's name on the Hugging Face Hub.
    text, held_out, jobs, scheduler, status, **limits
        As in `train`.
    k : int, optional
        As in `train`, but at least the longest of the tokeniser's entries in use.
    top : int
        How many entries and strings to list.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        If the tokeniser cannot be had, or cannot be judged fairly; the message gives the reason.

    Warns
    -----
    UserWarning
        As `train` does.

    Examples
    --------
    >>> report = audit("openai-community/gpt2", "book.txt")  # doctest: +SKIP
    >>> report.tokens >= report.best_parse >= report.best_known  # doctest: +SKIP
    True
    """
    if not library.is_installed():
        raise InputError(f"an audit needs Hugging Face's tokenizers: {library.ADVICE}")
    if not isinstance(tokenizer, str | os.PathLike):
        raise InputError("the tokeniser must be a path or a name: save it as a tokenizer.json")
    search, top = Search(limits, status), to_integer(top, "top", least=0)
    subject = understand(library.read_spec(tokenizer))
    words, other = Counting(subject.steps, jobs, scheduler, status).both(text, held_out)
    tokens, other_tokens = _tokens(subject, words), _tokens(subject, other) if other else 0
    corpus, own = word_corpus(words), set(subject.entries.values())
    parse = best_parse(corpus, own)
    in_use = list(entry_uses(parse))
    longest = max(map(len, in_use), default=1)
    if k is not None and choose_k(corpus, k) < longest:
        raise InputError(f"k must be at least {longest}, the longest of the entries in use")
    problem = fewest_tokens_problem(corpus, subject.budget, max(choose_k(corpus, k), longest))
    search.status("weighing the entries")
    least, most = earnings(parse, own, problem.k, top) if top else ([], [])
    result = search(problem, in_use)
    return Audit(
        tokenizer=os.fspath(tokenizer),
        size=subject.size,
        budget=subject.budget,
        k=problem.k,
        bytes=words.bytes,
        tokens=tokens,
        best_parse=int(parse.objective),
        best_known=int(result.objective),
        lower_bound=whole_bound(result),
        unused=subject.budget - len(in_use),
        least_earning=least,
        most_saving=most,
        too_small=warn_of_limits(result, subject.budget, k is not None),
        held_out=_held_out(other, other_tokens, own, entry_uses(result)) if other else None,
        result=result,
    )


def _tokens(subject: TokenizerFile, words: Words) -> int:
    """The tokeniser's own count, once it is seen to lose nothing and to split as we do."""
    total = words.added
    for word, ids in subject.encoder.ids(words):
        if b"".join(subject.entries.get(number, b"") for number in ids) != word.encode():
            refuse(f"it loses part of {word[:30]!r}, for which it lacks a byte")
        total += words.counts[word] * len(ids)
    if not subject.encoder.splits_alike(words, subject.steps):
        refuse("the library splits this text differently than its file led us to")
    return total


def _held_out(
    words: Words, tokens: int, own: Collection[bytes], best: Collection[bytes]
) -> HeldOut:
    corpus = word_corpus(words)
    counts = (int(best_parse(corpus, entries).objective) for entries in (own, best))
    return HeldOut(words.bytes, tokens, *counts)


def _earning_to_json(earning: Earning) -> dict[str, Any]:
    text = earning.string.decode(errors="backslashreplace")
    return {"string": list(earning.string), "text": text, "tokens": earning.tokens}
