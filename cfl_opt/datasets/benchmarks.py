"""The benchmark tables: recipes and known values from data/benchmarks, with their problems."""

import re
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd

from .. import generators
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..formats.fsst import block_problem
from .sources import Folder, fetch, require_known
from .texts import documents, text, word_counts

BENCHMARKS = ("reference", "hard", "vocabularies", "fsst")
FIRST_COLUMNS = ["name", "problem", "lower_bound", "best_known"]

_PURINES = str.maketrans("AGCT", "RRYY")
_GENERATORS = {"fibonacci": generators.fibonacci, "thue-morse": generators.thue_morse}


def benchmark(name: str, folder: Folder = None) -> pd.DataFrame:
    """Build a benchmark's problems from public texts, with what is known of their optima.

    Parameters
    ----------
    name : str
        ``reference`` (words, characters and DNA at k = 5), ``hard`` (few letters, long strings or
        a large λ), ``vocabularies`` (tokenisers for a language model) or ``fsst`` (database
        columns, whose FSST files are 20 bytes larger than the objective).
    folder : path, optional
        Where to look first for the texts, as in `fetch`.

    Returns
    -------
    pandas.DataFrame
        A row for each problem, with ``name``, ``problem``, ``lower_bound`` and ``best_known``. The
        optimum lies between the last two. Rows that differ only in λ share a name. The other
        columns hold the recipe, and what other solvers reached.

    Warns
    -----
    UserWarning
        If a copy of 20 Newsgroups or IMDb has other words than those on which the values were
        measured. Its rows are left out.

    Examples
    --------
    >>> from cfl_opt.datasets import benchmark
    >>> row = benchmark("hard").iloc[0]  # doctest: +SKIP
    >>> row["name"], row["problem"].k  # doctest: +SKIP
    ('run-a-100', 100)
    """
    require_known(name, BENCHMARKS, "benchmark")
    with (files("cfl_opt") / "data" / "benchmarks" / f"{name}.csv").open("rb") as stream:
        table = pd.read_csv(stream)
    recipes = _Recipes(folder)
    build = {"vocabularies": recipes.vocabulary, "fsst": recipes.fsst}.get(name, recipes.excerpt)
    table["problem"] = pd.Series(list(map(build, table.itertuples())), dtype=object)
    columns = [*FIRST_COLUMNS, *table.columns.drop([*FIRST_COLUMNS, "digest"], errors="ignore")]
    return table[columns].dropna(subset="problem", ignore_index=True)


class _Recipes:
    """Builds a row's problem as docs/data.md describes, and reads each source once."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._text = cache(lambda source: text(source, folder))
        self._words = cache(lambda source: _words(self._text(source)))
        self._documents = cache(lambda source: documents(source, folder))
        self._counted = cache(lambda source: _weighted(word_counts(source, folder)))

    def vocabulary(self, row: Any) -> Problem:
        corpus = self._counted(row.source)
        k = int(corpus.lengths.max())
        return Problem(
            corpus, k, costs="pointers", overlap=False, free_tokens=True, max_strings=row.budget
        )

    def fsst(self, row: Any) -> Problem:
        return block_problem([fetch(row.source, self._folder).read_bytes()])

    def excerpt(self, row: Any) -> Problem | None:
        corpus = self._corpus(row)
        # A local copy of a collection has no checksum.
        if row.kind == "openings" and not corpus.fingerprint.startswith(row.digest):
            reason = f"this copy of {row.source} has other words than the one that was measured"
            warnings.warn(f"{row.name} is left out: {reason}", stacklevel=3)
            return None
        return Problem(corpus, row.k, row.lam)

    def _corpus(self, row: Any) -> Corpus:
        source, window = row.source, slice(row.offset, row.offset + row.tokens)
        match row.kind:
            case "generated":
                return _GENERATORS[source](row.tokens, seed=row.offset)
            case "openings":
                texts = self._documents(source)["text"][row.offset : row.offset + row.documents]
                share = row.tokens // row.documents
                return Corpus.from_tokens(_words(t.replace("<br />", " "))[:share] for t in texts)
            case "words":
                return Corpus.from_tokens([self._words(source)[window]])
            case "run":
                letters = source * window.stop
            case "chars":
                letters = " ".join(self._words(source))
            case _:
                letters = self._text(source).translate(_PURINES if row.kind == "purines" else {})
        return Corpus.from_texts([letters[window]], "char")


def _weighted(counts: dict[bytes, int]) -> Corpus:
    return Corpus.from_texts(list(counts), "byte", weights=list(counts.values()))


def _words(content: str) -> Sequence[str]:
    return re.findall(r"\w+", content.lower())
