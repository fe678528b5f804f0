"""`train`: the vocabulary of a given size that cuts a text into the fewest tokens."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from .._support.files import replacing
from .._support.rationals import to_integer
from ..core.result import Result
from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from . import library
from .caveats import warn_if_unfilled, warn_of_limits
from .characters import of_whole_characters
from .counting import Counting, Text, Words
from .exporting import export_patterns, fallback_width, tokenizer_json
from .problems import (
    BYTES,
    best_parse,
    choose_k,
    entry_uses,
    fewest_tokens_problem,
    word_corpus,
)
from .searching import Search
from .splitting import Step, any_of
from .streams import PathName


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
    pattern : str or None
    for_export : bool
        Whether entries had to be whole characters. If so, the bound is for such vocabularies.
    least_count : int
        How often an entry had to occur. It is above 1 only for export, on a large alphabet.
    training, held_out : Count
        Each text's ``bytes``, ``tokens``, ``bytes_per_token`` and ``exported_tokens``. The last is
        the library's count with the exported file. `held_out` is None if there was none.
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

    @cached_property
    def entries(self) -> dict[bytes, int]:
        """Each string of two or more bytes with its uses in the text, the most used first."""
        return entry_uses(self)

    def export(self, path: PathName) -> None:
        """Write a ``tokenizer.json`` that Hugging Face's `tokenizers` loads, in 0.23 and in 1.x.

        Parameters
        ----------
        path : path
            The file to write.

        Raises
        ------
        InputError
            If the vocabulary was not trained with ``for_export=True``, or the file cannot be
            written.

        Warns
        -----
        UserWarning
            If the file has fewer ids than `size`.
        """
        if not self.for_export:
            raise InputError("an exported entry must be whole characters: pass for_export=True")
        warn_if_unfilled(self, BYTES + len(self.entries) + len(self.special_tokens), self.size)
        with replacing(path) as scratch:
            scratch.write_bytes(json.dumps(_spec(self), ensure_ascii=False).encode())


def train(
    text: Text,
    size: int,
    *,
    special_tokens: Iterable[str] = (),
    pattern: str | None = GPT2_PATTERN,
    k: int | None = None,
    for_export: bool = False,
    held_out: Text | None = None,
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
    pattern : str or None
        A regular expression whose matches are words, as is any text between them. No token
        crosses from one word into the next. The default is GPT-2's. With None, each document is
        one word.
    k : int, optional
        The most bytes in an entry. By default, the longest word, unless that would cost too much.
    for_export : bool
        Allow only entries of whole characters, as `Vocabulary.export` needs.
    held_out : like `text`, optional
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
        If the text is too small for the size, or the choice of entries had to be narrowed.

    Examples
    --------
    >>> words = dict.fromkeys(["abc", "abd", "abe", "bc", "bd", "be"], 10)
    >>> vocabulary = train(words, 256 + 3, pattern=None)
    >>> vocabulary.status, vocabulary.training.tokens, sorted(vocabulary.entries)
    ('optimal', 90, [b'bc', b'bd', b'be'])
    """
    special = _special_tokens(special_tokens)
    size = to_integer(size, "the size", least=1)
    if (budget := size - BYTES - len(special)) < 0:
        raise InputError(
            f"the size counts the 256 bytes and the special tokens: {size} is below {size - budget}"
        )
    search, steps = Search(limits, status), _steps(special, pattern, for_export)
    words, other = Counting(steps, jobs, scheduler, status).both(text, held_out)
    if for_export:
        _try_export(words, steps, special, pattern)
    corpus = word_corpus(words)
    problem = fewest_tokens_problem(corpus, budget, choose_k(corpus, k))
    problem, least_count = of_whole_characters(problem) if for_export else (problem, 1)
    result = search(problem)
    vocabulary = Vocabulary(
        **{name: getattr(result, name) for name in Result.__dataclass_fields__},
        size=size,
        special_tokens=special,
        pattern=pattern,
        for_export=for_export,
        least_count=least_count,
        too_small=warn_of_limits(result, budget, k is not None),
    )
    return _measured(vocabulary, words, other)


def _special_tokens(given: Iterable[str]) -> tuple[str, ...]:
    tokens = () if isinstance(given, str) else tuple(given)
    if isinstance(given, str) or not all(isinstance(token, str) for token in tokens):
        raise InputError('special tokens must be a list of str, such as ["<|endoftext|>"]')
    for token in tokens:
        if (
            len(token.encode(errors="ignore")) < 2
            or token != token.encode(errors="ignore").decode()
        ):
            raise InputError(f"a special token must be text of two or more bytes, not {token!r}")
    return tuple(dict.fromkeys(tokens))


def _steps(special: Sequence[str], pattern: str | None, for_export: bool) -> list[Step]:
    if pattern is not None and not (isinstance(pattern, str) and pattern):
        raise InputError(f"the pattern must be a regular expression or none, not {pattern!r:.60}")
    patterns = export_patterns(pattern) if for_export else [pattern] if pattern else []
    return [Step("added", any_of(special))] * bool(special) + [Step("split", p) for p in patterns]


def _try_export(
    words: Words, steps: Sequence[Step], special: Sequence[str], pattern: str | None
) -> None:
    """Find out before the search whether the library reads the pattern as we do."""
    if not library.is_installed():
        warnings.warn(f"the exported file is not tried or counted: {library.ADVICE}", stacklevel=3)
        return
    # With the sample's own words as entries, another split would give another count.
    sample = Counting(steps).words(iter(words.sample)).counts
    entries = [word.encode() for word in sample if 1 < len(word) <= 100]
    if not library.WordEncoder(tokenizer_json(entries, special, pattern)).splits_alike(
        words, steps
    ):
        raise InputError(
            "the tokenizers library splits this text differently with this pattern: "
            "write it without anchors or flags, and with explicit classes such as \\p{L}"
        )


def _spec(vocabulary: Vocabulary) -> dict[str, Any]:
    entries, width = list(vocabulary.entries), fallback_width(vocabulary)
    return tokenizer_json(entries, vocabulary.special_tokens, vocabulary.pattern, width)


def _measured(vocabulary: Vocabulary, words: Words, other: Words | None) -> Vocabulary:
    has_file = vocabulary.for_export and library.is_installed()
    encoder = library.WordEncoder(_spec(vocabulary)) if has_file else None

    def count(text: Words, parse: Result) -> Count:
        return Count(text.bytes, int(parse.objective), encoder.count(text) if encoder else None)

    held_out = count(other, best_parse(word_corpus(other), vocabulary.entries)) if other else None
    return replace(vocabulary, training=count(words, vocabulary), held_out=held_out)
