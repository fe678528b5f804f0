"""`train`: the vocabulary of a given size that cuts a text into the fewest tokens."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from .._support.files import PathName
from .._support.json_files import write_json
from .._support.rationals import to_integer
from ..core.result import Result
from ..core.rules import Strings
from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from ..formats.result import read_saved, result_fields, result_from_json
from . import exporting, problems, tokenizer_file
from .counting import Counting, HeldOutText, Text, held_out_fields
from .problems import BYTES, best_parse, entry_uses, word_corpus
from .splitting import NAMES, Words, compiled, to_pattern

UNKNOWN_PATTERN = ""
# The roles of special tokens, with the names that usually have them.
ROLES = {
    "bos_token": r"(?i)<s>|[<\[]\|?(bos|start_?of_?text|begin_?of_?text)\|?[>\]]",
    "eos_token": r"(?i)</s>|[<\[]\|?(eos|end|end_?of_?text)\|?[>\]]",
    "pad_token": r"(?i)[<\[]\|?pad(ding)?\|?[>\]]",
}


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
    size : int
        The size that was asked for. A small text may leave some of it unused.
    special_tokens : tuple of str
    bos_token, eos_token, pad_token : str or None
        The special tokens that start a text, end it and pad it.
    pattern : str or None
        It is empty if the saved file did not say.
    absent_entries : tuple of bytes
        Required entries that the text lacks. They are among `entries`, but not in the problem.
    for_export : bool
        Whether entries had to be whole characters. If so, the bound is for such vocabularies.
    min_count : int or None
        The one that was asked for. None for a vocabulary of release 0.1.0, which had no such rule.
    least_count : int
        How often an entry had to occur. Only `for_export` on a large alphabet raises `min_count`.
    training, held_out : Count
        Each text's ``bytes``, ``tokens``, ``bytes_per_token`` and ``exported_tokens``. The last is
        the library's count with the exported file. `held_out` is None if there was none.
    held_out_by_input : dict or None
        A `Count` for each held-out input by its name, if there are several.
    too_small : bool
        Whether over a tenth of the entries to choose are used fewer than five times.

    Examples
    --------
    >>> from cfl_opt.vocab import train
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
    bos_token: str | None = None
    min_count: int | None = None

    @cached_property
    def entries(self) -> dict[bytes, int]:
        """Each string of two or more bytes with its uses in the text, the most used first."""
        return entry_uses(self) | dict.fromkeys(self.absent_entries, 0)

    def export(self, path: PathName, *, force: bool = False) -> list[Path]:
        """Write a ``tokenizer.json`` that Hugging Face's `tokenizers` loads, in 0.23 and in 1.x.

        Such a file holds only whole characters. Other entries, which ``for_export=True`` rules out,
        give their ids to the whole strings that save most. A warning says so, and another if the
        file has fewer ids than `size`. Returns the files that were written.

        Parameters
        ----------
        path : path
            The file, or its folder, which exists or ends in a slash. A folder, or a file named
            ``tokenizer.json``, also gets the ``tokenizer_config.json`` that `AutoTokenizer` needs.
        force : bool
            Replace another tokeniser. Also export entries that occur once, where no `min_count`
            was chosen.
        """
        if self.pattern == UNKNOWN_PATTERN:
            raise InputError(
                "the saved file does not say how it splits text, nor which special tokens it has: "
                "give --pattern and the tokens, as for training (in Python, to Vocabulary.load)"
            )
        if self.min_count is None and not force:
            rules = self.problem.replace(min_count=2).rules
            if rare := sum(not rules.permits(tuple(entry)) for entry in entry_uses(self)):
                raise InputError(
                    f"{rare:,} of the entries occur only once in the text, and would publish that "
                    "part of it: train again, or pass --force (in Python, force=True)"
                )
        corpus, entries, special = self.problem.corpus, [*self.entries], self.special_tokens
        if not self.for_export:
            words = (bytes(word).decode(errors="ignore") for word in corpus.documents)  # type: ignore[arg-type]
            exporting.try_export([Words(Counter(words))], special, self.pattern)
            entries = exporting.exportable(self, entries)
        spec = exporting.tokenizer_json(entries, special, self.pattern, self)
        written = exporting.write(path, spec, {role: getattr(self, role) for role in ROLES}, force)
        if (ids := BYTES + len(entries) + len(special)) < self.size:
            note = f"the exported tokeniser has only {ids:,} of the {self.size:,} ids asked for"
            warnings.warn(f"{note}: {problems.why_unfilled(self)}", stacklevel=2)
        return written

    def to_json(self) -> dict[str, Any]:
        """What `save` writes: a `cfl-opt/result`, whose field ``vocab`` has what that lacks."""
        return super().to_json() | {"vocab": _record(self)}

    def save(self, path: PathName) -> None:
        """As `Result.save`. The file holds the text's distinct words, which its proof needs."""
        write_json(path, result_fields(self) | {"vocab": _record(self)})

    @staticmethod
    def load(path: PathName, **unsaved: Any) -> Vocabulary:
        """Read a saved vocabulary, as `Result.load` reads a result.

        `unsaved` are `pattern`, `special_tokens`, `bos_token`, `eos_token` and `pad_token`, as in
        `train`. Only a file that lacks them takes them: an audit's result, or one of release 0.1.0.
        """
        saved = read_saved(path)
        result = result_from_json(saved)
        problem = result.problem
        is_of_words = problem.corpus.unit == "byte" and problem.free_tokens and not problem.overlap
        if not is_of_words or problem.max_strings is None or problem.costs.model != "pointers":
            raise InputError(f"{path} is a result, but not one of `vocab train`")
        if "vocab" not in saved:
            return _as_vocabulary(result, **_settings_given(result, **unsaved))
        if unsaved:
            raise InputError(f"{path} has its own pattern and special tokens: give none")
        return _as_vocabulary(result, **_settings_saved(result, saved["vocab"]))


def train(
    text: Text,
    size: int,
    *,
    special_tokens: Iterable[str] = (),
    bos_token: str | None = None,
    eos_token: str | None = None,
    pad_token: str | None = None,
    pattern: str | None = GPT2_PATTERN,
    k: int | None = None,
    min_count: int = 2,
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
                    each entry occurs at least min_count times, or is required

    Parameters
    ----------
    text : iterable of str, mapping, path or Files
        Documents; or texts with how often each counts, such as counted words; or files to read.
    size : int
        The number of ids, with the 256 bytes and the special tokens.
    special_tokens : list of str
        Each takes one id, and is one token wherever the text has it.
    bos_token, eos_token, pad_token : str, optional
        The special tokens that start, end and pad a text. By default, those with a usual name.
    pattern : str or None
        A regular expression whose matches are words, as is any text between them; or the name
        ``gpt2``, ``gpt4``, ``gpt4o`` or ``llama3``. No token crosses from one word into the next.
        With None, each document is one word.
    k : int, optional
        The most bytes in an entry. By default, the longest word, unless that would cost too much.
    min_count : int
        How often an entry must occur. With 1 the bound is for every vocabulary, but an entry may
        publish something that the text has only once, such as a password.
    require, forbid : list of str or bytes
        Strings that must be entries, used or not, and strings that must not be.
    for_export : bool
        Allow only entries of whole characters, so that `Vocabulary.export` keeps them all.
    held_out : like `text`, or a mapping from names to such texts, optional
        Other text, on which the vocabulary is only measured. Its files are left out of `text`.
    jobs, scheduler
        Count files on so many cores, or on this Dask cluster, whose workers must see the files.
    status : callable, optional
        Is called with a line of text as the work goes on.
    **limits
        For `cfl_opt.solve`, such as `time_limit` (60 seconds), `gap` (0), `seed` and `threads`.

    Warns
    -----
    UserWarning
        If the search is unfinished, the text is too small for the size, or the choice of entries
        had to be narrowed.

    Examples
    --------
    >>> from cfl_opt.vocab import train
    >>> words = {"abc": 10, "abd": 10, "bc": 15, "bd": 15}
    >>> vocabulary = train(words, 256 + 2, pattern=None)
    >>> vocabulary.status, vocabulary.training.tokens, sorted(vocabulary.entries)
    ('optimal', 70, [b'bc', b'bd'])
    """
    special, roles = _special_tokens(special_tokens, bos_token, eos_token, pad_token)
    size, pattern = to_integer(size, "the size", least=1), to_pattern(pattern)
    min_count = to_integer(min_count, "min_count", least=1)
    if (budget := size - BYTES - len(special)) < 0:
        raise InputError(
            f"the size counts the 256 bytes and the special tokens: {size} is below {size - budget}"
        )
    search = problems.Search(limits, status)
    lists = problems.Lists(require, forbid, budget, for_export)
    steps = exporting.steps_for(special, pattern, for_export)
    words, others = Counting(steps, jobs, scheduler, status).each(text, held_out)
    if pattern and not any(map(compiled(pattern).search, [*words.sample, *words.counts])):
        cause = f"the pattern {pattern:.60} matches nothing"
        if re.fullmatch(r"[\w .-]+", pattern):  # a mistyped name is a regular expression too
            raise InputError(f"{cause}. The patterns with names are {NAMES}")
        warnings.warn(f"{cause}, so each document is one word", stacklevel=2)
    if for_export:
        exporting.try_export([words, *others.values()], special, pattern)

    corpus = word_corpus(words)
    longest = problems.choose_k(corpus, k, at_least=max(map(len, lists.required), default=1))
    problem = problems.fewest_tokens_problem(corpus, budget, longest).replace(min_count=min_count)
    problem, absent = lists.applied_to(problem, steps)
    result = search(problems.of_whole_characters(problem) if for_export else problem)
    entries, exported = [*entry_uses(result), *absent], None
    if for_export and tokenizer_file.is_installed():
        spec = exporting.tokenizer_json(entries, special, pattern, result)
        exported = tokenizer_file.JsonTokenizer(spec)

    def count(text: Words, parse: Result) -> Count:
        return Count(text.bytes, int(parse.objective), exported.count(text) if exported else None)

    measured = {name: count(w, best_parse(word_corpus(w), entries)) for name, w in others.items()}
    return _as_vocabulary(
        result,
        size=size,
        special_tokens=special,
        **roles,
        pattern=pattern,
        absent_entries=absent,
        for_export=for_export,
        min_count=min_count,
        least_count=result.problem.min_count,
        too_small=problems.warn_of_limits(result, budget - len(absent), k is not None),
        training=count(words, result),
        **held_out_fields(measured),
    )


def _as_vocabulary(result: Result, **settings: Any) -> Vocabulary:
    return Vocabulary(**{f.name: getattr(result, f.name) for f in fields(Result)}, **settings)


def _special_tokens(
    given: Iterable[str], *with_roles: str | None
) -> tuple[tuple[str, ...], dict[str, str | None]]:
    """All of them in the order of their ids, and the one for each of the `ROLES`.

    A role that is not given goes to a token with a usual name. The end token can pad too.
    """
    tokens = () if isinstance(given, str) else (*given, *(t for t in with_roles if t is not None))
    if isinstance(given, str) or not all(isinstance(token, str) for token in tokens):
        raise InputError('special tokens must be a list of str, such as ["<|endoftext|>"]')
    for token in tokens:
        if len(spelt := token.encode(errors="ignore")) < 2 or spelt.decode() != token:
            raise InputError(f"a special token must be text of two or more bytes, not {token!r}")
    roles = {
        role: token or next(filter(re.compile(usual).fullmatch, tokens), None)
        for (role, usual), token in zip(ROLES.items(), with_roles, strict=True)
    }
    roles["pad_token"] = roles["pad_token"] or roles["eos_token"]
    return tuple(dict.fromkeys(tokens)), roles


class _CountShape(msgspec.Struct):
    bytes: int
    tokens: int
    exported_tokens: int | None = None


class _RecordShape(msgspec.Struct, kw_only=True):
    """The field `vocab` of a saved result. Release 0.1.0 printed version 1, and did not save it."""

    version: Literal[1, 2] = 1
    size: int
    special_tokens: tuple[str, ...]
    bos_token: str | None = None
    eos_token: str | None = None
    pad_token: str | None = None
    pattern: str | None
    for_export: bool
    min_count: int | None = None
    least_count: int
    too_small: bool
    absent_entries: tuple[tuple[Annotated[int, msgspec.Meta(ge=0, lt=BYTES)], ...], ...] = ()
    training: _CountShape
    held_out: _CountShape | None = None
    held_out_by_input: dict[str, _CountShape] | None = None


def _record(vocabulary: Vocabulary) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, Count):
            return {**value._asdict(), "bytes_per_token": value.bytes_per_token}
        if isinstance(value, dict):
            return {name: plain(count) for name, count in value.items()}
        return list(map(plain, value)) if isinstance(value, tuple | bytes) else value

    names = [name for name in _RecordShape.__struct_fields__ if name != "version"]
    return {"version": 2} | {name: plain(getattr(vocabulary, name)) for name in names}


def _settings_saved(result: Result, record: object) -> dict[str, Any]:
    def count(shape: _CountShape | None) -> Count | None:
        return None if shape is None else Count(*msgspec.structs.astuple(shape))

    try:
        saved = msgspec.convert(record, _RecordShape)
    except msgspec.ValidationError as error:
        raise InputError(f"malformed vocabulary: {error!s:.200}") from None
    special, _ = _special_tokens(saved.special_tokens, *(getattr(saved, role) for role in ROLES))
    ids = BYTES + (result.problem.max_strings or 0) + len(saved.absent_entries) + len(special)
    if (saved.size, saved.training.tokens) != (ids, int(result.objective)):
        raise InputError("malformed vocabulary: its size or its tokens contradict its result")
    settings, inputs = msgspec.structs.asdict(saved), saved.held_out_by_input or {}
    del settings["version"]
    return settings | {
        "absent_entries": tuple(map(bytes, saved.absent_entries)),
        "training": count(saved.training),
        "held_out": count(saved.held_out),
        "held_out_by_input": {name: count(each) for name, each in inputs.items()} or None,
    }


def _settings_given(
    result: Result,
    pattern: str | None = UNKNOWN_PATTERN,
    special_tokens: Iterable[str] = (),
    bos_token: str | None = None,
    eos_token: str | None = None,
    pad_token: str | None = None,
) -> dict[str, Any]:
    special, roles = _special_tokens(special_tokens, bos_token, eos_token, pad_token)
    corpus = result.problem.corpus
    return {
        "size": BYTES + (result.problem.max_strings or 0) + len(special),
        "special_tokens": special,
        **roles,
        "pattern": pattern and to_pattern(pattern),
        "training": Count(int(corpus.weights @ corpus.lengths), int(result.objective)),
    }
