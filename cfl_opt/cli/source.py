"""The input and the problem that a command line names, read when the command asks for them."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from importlib import resources
from itertools import compress
from pathlib import Path

from .._support.files import at_home, file_name
from .._support.trie import Trie
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.spelling import quoted
from ..core.tokenizer import String, Tokenizer
from ..errors import InputError
from ..reading import Files, Input, Reader, files_read, read_list


@dataclass(frozen=True, kw_only=True)
class Source(Files):
    """The values of `input_options` or `problem_options`. None stands for an option not given."""

    inputs: tuple[str, ...] = ()
    sample: bool = False
    k: int | None = None
    costs: str | None = None
    overlap: bool | None = None
    max_strings: int | None = None
    free_tokens: bool | None = None
    escape: str | None = None
    min_count: int | None = None
    require: tuple[str, ...] = ()  # these three are files of strings
    forbid: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    _drained: set[str] = field(default_factory=set, compare=False, repr=False)  # pipes already read

    @property
    def given(self) -> bool:
        """Whether the command line names any input."""
        return bool(self.inputs or self.texts or self.sample)

    @property
    def files(self) -> Files:
        """The input alone, for a `Reader`."""
        if bool(self.inputs) + bool(self.texts) + self.sample != 1:
            raise InputError("give one of: INPUT files, --text STRING or --sample")
        if "-" in self.inputs and "-" in (*self.require, *self.forbid, *self.allow):
            raise InputError("standard input can hold the text or a list of strings, but not both")
        sample = str(resources.files("cfl_opt") / "data" / "sample.txt")
        described = {option.name: getattr(self, option.name) for option in fields(Files)}
        return replace(Files(**described), paths=(sample,) if self.sample else self.inputs)

    def problem(self, lam: Fraction | None = None) -> Problem:
        """The problem that the input and the options state together."""
        return self.problem_from(*self.read(), lam)

    def problem_from(
        self, corpus: Corpus, stated: Problem | None, lam: Fraction | None = None
    ) -> Problem:
        """An instance file brings its own k, λ, costs and rules, which options override."""
        return self.restate(stated or Problem(corpus, k=self._k), lam)

    def restate(self, problem: Problem, lam: Fraction | None = None) -> Problem:
        """`problem` with the k, costs and rules that the command line gives, and all else kept."""
        if self.weight_column is not None and not self.given:
            raise InputError("--weight-column needs a table or JSON Lines as input")
        plain = ("k", "costs", "overlap", "max_strings", "free_tokens", "escape", "min_count")
        given = {name: getattr(self, name) for name in plain}
        for rule in ("require", "forbid", "allow"):
            if paths := getattr(self, rule):
                given[rule] = [s for path in paths for s in self.strings(problem.corpus, path)]
                if getattr(problem, rule):
                    warnings.warn(f"--{rule} takes the place of the instance's list", stacklevel=1)
        changes = {
            name: value for name, value in {**given, "lam": lam}.items() if value is not None
        }
        return problem.replace(**changes) if changes else problem

    def files_read(self) -> Iterator[Path]:
        """The input's files and the lists of strings, which no output may replace."""
        return files_read((*self.inputs, *self.require, *self.forbid, *self.allow))

    def read(self, default: Tokenizer | None = None) -> tuple[Corpus, Problem | None]:
        """The corpus and, if the input is an instance file, the problem that it states."""
        found = self.read_fully(default)
        return found.corpus, found.stated

    def read_fully(self, default: Tokenizer | None = None) -> Input:
        """As `read`, with the record of each document.

        It is tokenised like `default` where the options leave that open. With no `default` it is
        for a new problem, and too many tokens for that are refused as they come.
        """
        reader = Reader(self.files.like(default or Tokenizer()))
        found = reader.read(k=1 if default else self._k)
        corpus = found.corpus
        if self.unit not in (None, corpus.unit):
            is_tokenised = found.stated or corpus.unit == "token"
            why = "the input is already tokenised" if is_tokenised else "sequences have no words"
            raise InputError(f"--unit {self.unit} cannot apply, since {why}: leave it out")
        if self.keep_case and found.stated is not None and corpus.tokenizer == Tokenizer("word"):
            raise InputError("--keep-case cannot apply: the instance is already in lower case")
        if not corpus.token_count:
            raise reader.no_tokens(corpus.unit)
        return found

    @property
    def _k(self) -> int:
        return 5 if self.k is None else self.k

    def strings(self, corpus: Corpus, path: str) -> tuple[String, ...]:
        from ..validation.solution import to_solution

        if path in self._drained:  # a second reading would find no strings
            raise InputError(f"{file_name(path)} can be read only once: put its strings in a file")
        listed = read_list(path, self.encoding)
        try:
            strings = to_solution(corpus, listed).dictionary
        except InputError as error:
            raise InputError(f"{file_name(path)}: {error}") from None
        if isinstance(listed, tuple):  # of lines, of which some may hold no token
            strings = tuple(filter(None, strings))
        if path == "-" or not at_home(path).is_file():
            self._drained.add(path)
        _note_absent(corpus, strings, path)
        return strings


def _note_absent(corpus: Corpus, strings: Sequence[String], path: str) -> None:
    """A list in another layout, case or encoding would otherwise have no effect, in silence."""
    distinct = list(dict.fromkeys(filter(None, strings)))
    absent = list(compress(distinct, Trie(distinct).examples(corpus, len(distinct)) < 0))
    if not distinct:
        warnings.warn(f"{file_name(path)} lists no string", stacklevel=1)
    elif corpus.unit in ("word", "char") and any(type(s[0]) is int for s in absent):
        cause = f"{file_name(path)} lists integers, and the input's tokens are text"
        raise InputError(f"{cause}: if they are bytes, pass --unit byte")
    elif absent:
        shown = ", ".join(quoted(corpus, string) for string in absent[:3])
        shown += ", …" * (len(absent) > 3)
        warnings.warn(
            f"the input lacks {len(absent):,} of the {len(distinct):,} strings in "
            f"{file_name(path)}, which is read as one string a line, or as JSON: {shown}",
            stacklevel=1,
        )
