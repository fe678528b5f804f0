"""`train`: the vocabulary of a given size that cuts a text into the fewest tokens."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from .._support.rationals import to_integer
from ..core.result import Result
from ..core.rules import Strings
from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from . import library
from .caveats import warn_if_unfilled, warn_of_limits
from .characters import of_whole_characters
from .counting import Counting, Text, Words
from .exporting import (
    export_patterns,
    fallback_width,
    tokenizer_config,
    tokenizer_json,
    write_export,
)
from .held_out import HeldOutText, added_up, by_name, if_several
from .lists import Lists
from .patterns import to_pattern, warn_if_unmatched
from .problems import BYTES, best_parse, choose_k, entry_uses, fewest_tokens_problem, word_corpus
from .searching import Search
from .special import to_special_tokens
from .splitting import Step, any_of
from .streams import PathName
from .subject import ADVICE


class Count(NamedTuple):
    """A text's size in bytes, and in tokens at best. `exported_tokens` is the exported file's."""

    bytes: int
    tokens: int
    exported_tokens: int | None = None

    @property
    def bytes_per_token(self) -> float:
        """The mean length of a token."""
        return self.bytes / self.tokens


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary(Result):
    """What `train` returns: a `Result` whose objective is the number of tokens in the text.

    Attributes
    ----------
    problem, cover, lower_bound, method, stop_reason, seed, seconds, proof, trace
        As in `Result`.
    size : int
        The size that was asked for. A small text may leave some of it unused.
    special_tokens : tuple of str
    eos_token, pad_token : str or None
        The special tokens that end a text and pad it.
    pattern : str or None
    absent_entries : tuple of bytes
        Required entries that the text lacks. They are among `entries`, but not in the problem.
    for_export : bool
        Whether entries had to be whole characters. If so, the bound is for such vocabularies.
    least_count : int
        How often an entry had to occur. It is above 1 only for export, on a large alphabet.
    training, held_out : Count
        Each text's ``bytes``, ``tokens``, ``bytes_per_token`` and ``exported_tokens``. The last is
        the library's count with the exported file. `held_out` is None if there was none.
    held_out_by_input : dict or None
        A `Count` for each held-out input by its name, if there are several.
    too_small : bool
        Whether over a tenth of the entries to choose are used fewer than five times.

    Examples
    --------
    >>> train({"low": 9, "lower": 1}, 256 + 1, pattern=None).training.tokens
    12
    """

    size: int = BYTES
    special_tokens: tuple[str, ...] = ()
    pattern: str | None = GPT2_PATTERN
    for_export: bool = False
    least_count: int = 1
    training: Count = Count(0, 0)  # noqa: RUF009
    held_out: Count | None = None
    too_small: bool = False
    eos_token: str | None = None
    pad_token: str | None = None
    absent_entries: tuple[bytes, ...] = ()
    held_out_by_input: dict[str, Count] | None = None

    @cached_property
    def entries(self) -> dict[bytes, int]:
        """Each string of two or more bytes with its uses in the text, the most used first."""
        return entry_uses(self) | dict.fromkeys(self.absent_entries, 0)

    def export(self, path: PathName) -> None:
        """Write a ``tokenizer.json`` that Hugging Face's `tokenizers` loads, in 0.23 and in 1.x.

        Parameters
        ----------
        path : path
            The file, or its folder, which exists or ends in a slash. A folder, or a file named
            ``tokenizer.json``, also gets the ``tokenizer_config.json`` that `AutoTokenizer` needs.

        Raises
        ------
        InputError
            If the vocabulary was not trained with ``for_export=True``, or the file cannot be
            written.

        Warns
        -----
        UserWarning
            If the file has fewer ids than `size`, or other files would make it load wrongly.
        """
        if not self.for_export:
            raise InputError("an exported entry must be whole characters: pass for_export=True")
        warn_if_unfilled(self, BYTES + len(self.entries) + len(self.special_tokens), self.size)
        write_export(path, _spec(self), tokenizer_config(self.eos_token, self.pad_token))


def train(
    text: Text,
    size: int,
    *,
    special_tokens: Iterable[str] = (),
    eos_token: str | None = None,
    pad_token: str | None = None,
    pattern: str | None = GPT2_PATTERN,
    k: int | None = None,
    require: Strings = (),
    forbid: Strings = (),
    for_export: bool = False,
    held_out: HeldOutText | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    status: Callable[[str], None] | None = None,
    **limits: Any,
) -> Vocabulary:
    r"""Find the vocabulary that cuts a text into the fewest tokens, and a bound on any other::

        minimise    Σ_word count(word) · tokens(word)
        subject to  each word is cut into single bytes and entries
                    there are at most size − 256 − len(special_tokens) entries

    Parameters
    ----------
    text : iterable of str, mapping, path or Files
        Documents; or texts with how often each counts, such as counted words; or files to read.
    size : int
        The number of ids, with the 256 bytes and the special tokens.
    special_tokens : list of str
        Each takes one id, and is one token wherever the text has it.
    eos_token, pad_token : str, optional
        The special tokens that end a text and pad it. By default, those with a usual name.
    pattern : str or None
        A regular expression whose matches are words, as is any text between them; or the name
        ``gpt2``, ``gpt4``, ``gpt4o`` or ``llama3``. No token crosses from one word into the next.
        With None, each document is one word.
    k : int, optional
        The most bytes in an entry. By default, the longest word, unless that would cost too much.
    require, forbid : list of str or bytes
        Strings that must be entries, used or not, and strings that must not be.
    for_export : bool
        Allow only entries of whole characters, as `Vocabulary.export` needs.
    held_out : like `text`, or a mapping from names to such texts, optional
        Other text, on which the vocabulary is only measured.
    jobs, scheduler
        Count files on so many cores, or on this Dask cluster, whose workers must see the files.
    status : callable, optional
        Is called with a line of text as the work goes on.
    **limits
        For `cfl_opt.solve`, such as `time_limit` (60 seconds), `gap` (0), `seed` and `threads`.

    Returns
    -------
    Vocabulary
        A `Result`, which `cfl_opt.check` verifies and ``save`` writes.

    Raises
    ------
    InputError
        If the text is empty or cannot be read, or an argument is invalid.

    Warns
    -----
    UserWarning
        If the search is unfinished, the text is too small for the size, or the choice of entries
        had to be narrowed.

    Examples
    --------
    >>> words = {"abc": 10, "abd": 10, "bc": 15, "bd": 15}
    >>> vocabulary = train(words, 256 + 2, pattern=None)
    >>> vocabulary.status, vocabulary.training.tokens, sorted(vocabulary.entries)
    ('optimal', 70, [b'bc', b'bd'])
    """
    special, eos_token, pad_token = to_special_tokens(special_tokens, eos_token, pad_token)
    size, pattern = to_integer(size, "the size", least=1), to_pattern(pattern)
    if (budget := size - BYTES - len(special)) < 0:
        raise InputError(
            f"the size counts the 256 bytes and the special tokens: {size} is below {size - budget}"
        )
    search, lists = Search(limits, status), Lists(require, forbid, budget, for_export)
    steps = _steps(special, pattern, for_export)
    words, others = Counting(steps, jobs, scheduler, status).each(text, by_name(held_out))
    warn_if_unmatched(pattern, words)
    if for_export:
        _try_export([words, *others.values()], steps, tokenizer_json([], special, pattern))

    corpus = word_corpus(words)
    longest = choose_k(corpus, k, at_least=max(map(len, lists.required), default=1))
    problem, absent = lists.applied_to(fewest_tokens_problem(corpus, budget, longest), steps)
    problem, least_count = of_whole_characters(problem) if for_export else (problem, 1)
    result = search(problem)
    vocabulary = Vocabulary(
        **{name: getattr(result, name) for name in Result.__dataclass_fields__},
        size=size,
        special_tokens=special,
        eos_token=eos_token,
        pad_token=pad_token,
        pattern=pattern,
        absent_entries=absent,
        for_export=for_export,
        least_count=least_count,
        too_small=warn_of_limits(result, budget - len(absent), k is not None),
    )
    return _measured(vocabulary, words, others)


def _steps(special: Sequence[str], pattern: str | None, for_export: bool) -> list[Step]:
    patterns = export_patterns(pattern) if for_export else [pattern] if pattern else []
    unknown = library.unknown() if for_export and pattern and library.is_installed() else ""
    splits = [Step("split", each, unknown if each == pattern else "") for each in patterns]
    return [Step("added", any_of(special))] * bool(special) + splits


def _try_export(texts: Iterable[Words], steps: Sequence[Step], spec: dict[str, Any]) -> None:
    """Find out before the search whether the library ends each word where we do."""
    if not library.is_installed():
        warnings.warn(f"the exported file is not tried or counted: {ADVICE}", stacklevel=3)
        return
    tokenizer = library.JsonTokenizer(spec)
    for words in texts:
        if (word := tokenizer.misread_word(steps, words)) is not None:
            raise InputError(
                f"the tokenizers library splits this text differently, at {word[:30]!r}, so the "
                "bound would not hold for the exported file. Its regular expressions have other "
                "anchors, flags and Unicode tables, and it does not take {1,3}+ as possessive"
            )


def _spec(vocabulary: Vocabulary) -> dict[str, Any]:
    entries, width = list(vocabulary.entries), fallback_width(vocabulary)
    return tokenizer_json(entries, vocabulary.special_tokens, vocabulary.pattern, width)


def _measured(vocabulary: Vocabulary, words: Words, others: dict[str, Words]) -> Vocabulary:
    has_file = vocabulary.for_export and library.is_installed()
    exported = library.JsonTokenizer(_spec(vocabulary)) if has_file else None

    def count(text: Words, parse: Result) -> Count:
        return Count(text.bytes, int(parse.objective), exported.count(text) if exported else None)

    held_out = {
        name: count(other, best_parse(word_corpus(other), vocabulary.entries))
        for name, other in others.items()
    }
    return replace(
        vocabulary,
        training=count(words, vocabulary),
        held_out=added_up(held_out),
        held_out_by_input=if_several(held_out),
    )
