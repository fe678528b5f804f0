"""`audit`: how far a tokeniser is from the fewest tokens that its size allows."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._support.files import at_home
from .._support.json_files import header, write_json
from .._support.rationals import to_integer
from ..core.result import Result
from ..errors import InputError
from ..version import __version__
from .caveats import warn_of_limits
from .counting import Counting, Text, Words
from .earnings import Earning, earnings
from .held_out import HeldOutText, added_up, by_name, if_several
from .loading import load_subject
from .no_bound import NoBoundError, TokenCount
from .problems import (
    best_parse,
    choose_k,
    entry_uses,
    fewest_tokens_problem,
    whole_bound,
    word_corpus,
)
from .searching import Search
from .streams import Files, PathName
from .subject import Subject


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
    held_out_by_input : dict or None
        The same for each held-out input by its name, if there are several.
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
        """The object that `save` writes.

        Returns
        -------
        dict
            Of the format `cfl-opt/audit`: version 2 if it has `held_out_by_input`, and else 1.
        """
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

    The text is split into words as the tokeniser splits it. This needs the ``vocab`` extra.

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

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        If the tokeniser or the text cannot be read.
    NoBoundError
        If no bound would be comparable. This kind of `InputError` has the reason and the count.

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
    if not isinstance(tokenizer, str | os.PathLike):
        raise InputError("the tokeniser must be a path or a name: save it as a tokenizer.json")
    search, top = Search(limits, status), to_integer(top, "top", least=0)
    subject, counting = load_subject(tokenizer, pattern), Counting([], jobs, scheduler, status)
    (words, tokens), others = _counted(subject, counting, text, by_name(held_out))

    corpus, entries = word_corpus(words), subject.entries()
    own = set(entries.values())
    parse = best_parse(corpus, own)
    in_use = entry_uses(parse)
    # An added token that can also arise within a word is an entry like any other.
    budget = sum(
        len(entry) > 1 and (number not in subject.added or entry in in_use)
        for number, entry in entries.items()
    )
    longest = choose_k(corpus, k, at_least=max(map(len, in_use), default=1))
    search.status("weighing the entries")
    least, most = earnings(parse, own, longest, top) if top else ([], [])
    result = search(fewest_tokens_problem(corpus, budget, longest), list(in_use))
    best = entry_uses(result)
    measured = {name: _held_out(*other, own, best) for name, other in others.items()}
    return Audit(
        tokenizer=os.fspath(tokenizer),
        size=subject.size,
        budget=budget,
        k=longest,
        bytes=words.bytes,
        tokens=tokens,
        best_parse=int(parse.objective),
        best_known=int(result.objective),
        lower_bound=whole_bound(result),
        unused=budget - len(in_use),
        least_earning=least,
        most_saving=most,
        too_small=warn_of_limits(result, budget, k is not None),
        held_out=added_up(measured),
        held_out_by_input=if_several(measured),
        result=result,
    )


def _counted(
    subject: Subject, counting: Counting, text: Text, held_out: dict[str, Text]
) -> tuple[tuple[Words, int], dict[str, tuple[Words, int]]]:
    """The words and the tokens of each text, or a `NoBoundError` with just the tokens."""

    def by_words(words: Words) -> tuple[Words, int]:
        return subject.unmarked(words), subject.checked_count(words)

    def by_documents(documents: Words) -> TokenCount:
        encoded = zip(documents.counts.values(), subject.encode([*documents.counts]), strict=True)
        return TokenCount(documents.bytes, sum(weight * len(ids) for weight, ids in encoded))

    steps = None
    try:
        steps = subject.steps()
        words, others = counting._replace(steps=steps).each(text, held_out)
        return by_words(words), {name: by_words(other) for name, other in others.items()}
    except NoBoundError as refusal:
        if steps is not None and not all(map(_can_be_read_again, [text, *held_out.values()])):
            raise
        words, others = counting.each(text, held_out)
        counts = {name: by_documents(other) for name, other in others.items()}
        raise NoBoundError(refusal.reason, by_documents(words), counts) from None


def _can_be_read_again(text: Text) -> bool:
    """An iterator, standard input and a pipe cannot."""
    if isinstance(text, str | os.PathLike):
        return os.fspath(text) != "-" and (at_home(text).is_file() or at_home(text).is_dir())
    if isinstance(text, Files):
        paths = [text.paths] if isinstance(text.paths, str | os.PathLike) else text.paths
        return all(map(_can_be_read_again, paths))
    return not isinstance(text, Iterator)


def _held_out(
    words: Words, tokens: int, own: Collection[bytes], best: Collection[bytes]
) -> HeldOut:
    corpus = word_corpus(words)
    counts = (int(best_parse(corpus, entries).objective) for entries in (own, best))
    return HeldOut(words.bytes, tokens, *counts)


def _earning_to_json(earning: Earning) -> dict[str, Any]:
    text = earning.string.decode(errors="backslashreplace")
    return {"string": list(earning.string), "text": text, "tokens": earning.tokens}
