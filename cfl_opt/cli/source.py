"""The input that a command line names, read when the command asks for it."""

import os
import warnings
from dataclasses import dataclass
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

from .._support.files import require_apart, require_writable
from ..corpus import Corpus
from ..errors import InputError
from ..problem import Problem
from ..tokenizer import Tokenizer


@dataclass(frozen=True)
class Source:
    inputs: tuple[str, ...]
    texts: tuple[str, ...]
    sample: bool
    unit: str | None
    keep_case: bool
    lines: bool
    column: str | None
    label_column: str | None
    encoding: str
    k: int | None = None
    costs: str | None = None

    @property
    def given(self) -> bool:
        return bool(self.inputs or self.texts or self.sample)

    def corpus(self, default: Tokenizer | None = None) -> Corpus:
        """The documents, tokenised as the options say, or else as `default` does."""
        return self.read(default or Tokenizer())[0]

    def problem(self, lam: Fraction | None = None) -> Problem:
        return self.problem_from(*self.read(Tokenizer()), lam)

    def problem_from(
        self, corpus: Corpus, stated: Problem | None, lam: Fraction | None = None
    ) -> Problem:
        """An instance file brings its own k, λ and costs, which options override."""
        stated = stated or Problem(corpus, k=5 if self.k is None else self.k)
        k = stated.k if self.k is None else self.k
        lam = stated.lam if lam is None else lam
        if self.costs is not None or stated.costs.model != "table":
            return Problem(corpus, k, lam, costs=self.costs or stated.costs.model)
        if k != stated.k:
            raise InputError(f"the instance's table of costs is for k = {stated.k}: drop -k")
        return stated.with_lam(lam)

    def prepare_output(self, path: Path) -> None:
        """Fail now if `path` could not be written after the work, or would replace an input."""
        require_apart(path, self.inputs)
        require_writable(path)
        if self.inputs:
            from ..reading.finding import is_read_from

            if is_read_from(path, self.inputs):
                raise InputError(f"cannot write {path}: it is one of the input folder's files")

    def read(self, default: Tokenizer) -> tuple[Corpus, Problem | None]:
        """The corpus and, if the input is an instance file, the problem that it states."""
        if bool(self.inputs) + bool(self.texts) + self.sample != 1:
            raise InputError("give one of: INPUT files, --text STRING or --sample")
        unit = self.unit or ("word" if default.unit == "token" else default.unit)
        lowercase = default.lowercase and not self.keep_case
        if self.texts:
            corpus, stated = self._typed(unit, lowercase), None
        else:
            from ..reading import Layout, read_input

            corpus, stated = read_input(
                self.inputs or [str(files("cfl_opt") / "data" / "sample.txt")],
                Tokenizer.for_text(unit, lowercase),
                Layout(self.lines, self.column, self.label_column, self.encoding),
            )
        if self.unit not in (None, corpus.unit):
            warnings.warn("--unit has no effect: the input is already tokenised", stacklevel=1)
        if self.keep_case and stated is not None and corpus.tokenizer == Tokenizer("word"):
            warnings.warn("--keep-case has no effect: the input is already tokenised", stacklevel=1)
        if not corpus.token_count:
            hint = " (for punctuation, use --unit char)" if corpus.unit == "word" else ""
            raise InputError(f"the input is empty: it has no {corpus.unit}s{hint}")
        return corpus, stated

    def _typed(self, unit: str, lowercase: bool) -> Corpus:
        if self.column or self.label_column:
            raise InputError("--text has no columns: give a CSV, TSV or JSON Lines file")
        texts: list[str | bytes] = [os.fsencode(t) if unit == "byte" else t for t in self.texts]
        if self.lines:
            from ..reading.records import split_lines

            texts = [line for text in texts for line in split_lines(text, unit)]
        ids = ["text"] if len(texts) == 1 else None
        return Corpus.from_texts(texts, unit, lowercase=lowercase, ids=ids)
