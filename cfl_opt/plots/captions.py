"""The words and tables that pages, pictures and commands have in common."""

from __future__ import annotations

import heapq
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from .._support.tables import printable, show_percent, show_string
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.result import Result
from ..core.tokenizer import String
from .direction import isolated

if TYPE_CHECKING:
    from ..core.curve import Curve
    from ..core.path import Gap, LambdaPath

SEGMENT_HEADERS = ("from λ", "to λ", "cost", "strings", "status")
NAMED_STRINGS = 5  # of each rule
TOKEN_KINDS = {"word": "words", "char": "characters", "byte": "bytes", "token": "as given"}


def statement(problem: Problem) -> str:
    """The corpus, how it was tokenised, k, the costs and the rules."""
    corpus = problem.corpus
    kind = TOKEN_KINDS[corpus.unit]
    if corpus.unit == "word":
        kind += ", lower-cased" if corpus.tokenizer.lowercase else ", case kept"
    return (
        f"Tokens: {corpus.token_count:,} ({kind}). Documents: {len(corpus):,}. Strings of up to "
        f"k = {problem.k} tokens, with {problem.costs.model} costs. {rules(problem)}"
    ).strip()


def setting(problem: Problem) -> str:
    """λ and k, and the cost model unless it is the default."""
    costs = "" if problem.costs.model == "length" else f", {problem.costs.model} costs"
    return f"λ = {problem.lam}, k = {problem.k}{costs}"


def rules(problem: Problem) -> str:
    """A sentence on the rules and one on the weights, where there are any."""
    corpus, phrases = problem.corpus, []
    for name, phrase in zip(problem.rules.names, problem.rules.describe(), strict=True):
        strings = getattr(problem.rules, name)
        is_listed = isinstance(strings, frozenset) and strings
        phrases.append(f"{phrase} ({_first_few(strings, corpus.unit)})" if is_listed else phrase)
    sentences = [f"Rules: {'; '.join(phrases)}."] if phrases else []
    if corpus.is_weighted:
        total = sum(corpus.weights.tolist())
        sentences.append(f"Documents are weighted, and count as {total:,}.")
    return " ".join(sentences)


def _first_few(strings: frozenset[String], unit: str) -> str:
    labels = heapq.nsmallest(NAMED_STRINGS, (show_string(string, unit) for string in strings))
    quoted = [isolated(f"“{label[:30]}{'…' * (len(label) > 30)}”") for label in labels]
    return ", ".join(quoted + ["…"] * (len(strings) > NAMED_STRINGS))


def document_heading(corpus: Corpus, number: int) -> tuple[str, str]:
    """A document's id, unless it is the only one, and a remark such as "empty" or "weight 3"."""
    remarks = [f"weight {corpus.weights[number]:,}"] if corpus.is_weighted else []
    if corpus.offsets[number] == corpus.offsets[number + 1]:
        remarks.append("empty")
    return printable(str(corpus.ids[number])) if len(corpus) > 1 else "", ", ".join(remarks)


def token_labels(corpus: Corpus, most: int) -> list[str]:
    """The first `most` tokens as text."""
    return [show_string((token,), corpus.unit) for token in corpus.string_at(0, most)]


def cut_note(shown: int, total: int, what: str) -> str:
    """A sentence that says how much is left out, if anything is."""
    return "" if shown >= total else f"Cut after {shown:,} of {total:,} {what}."


def cost_sum(result: Result) -> str:
    """The objective as the sum of its two parts."""
    return (
        f"Cost {result.objective} = dictionary {result.dictionary_cost} "
        f"+ {result.problem.lam} × pointers {result.pointer_cost}"
    )


def standing(result: Result) -> str:
    """Whether a result is optimal, or else how far from it it may be."""
    if result.status == "optimal":
        return "optimal"
    if result.lower_bound is None:
        return f"found by {result.method}, with no bound"
    return f"not proved: bound {result.lower_bound}, gap {show_percent(result.gap)}"


def lam_text(lam: Fraction | None) -> str:
    """An end of a segment."""
    return "∞" if lam is None else str(lam)


def gap_text(gap: Gap) -> str:
    """An integrality gap in per cent: an interval, where it is not proved."""
    low, high = show_percent(float(gap.low)), show_percent(float(gap.high))
    return low if gap.low == gap.high else f"between {low} and {high}"


def greatest_gap(path: LambdaPath) -> str:
    """A sentence on a path's greatest integrality gap."""
    gap = path.max_gap
    if gap.high == 0:
        return "There is no integrality gap at any λ of this range."
    if gap.low < gap.high:
        return f"The greatest integrality gap is {gap_text(gap)}."
    return f"The greatest integrality gap is {gap.low} ({gap_text(gap)}), at λ = {gap.lam}."


def segment_rows(curve: Curve[Any]) -> list[tuple[str, ...]]:
    """A row under `SEGMENT_HEADERS` for each segment."""
    return [
        (
            lam_text(segment.low),
            lam_text(segment.high),
            f"{segment.dictionary_cost} + {segment.pointer_cost} λ",
            str(segment.dictionary_size),
            "optimal" if segment.proved else "not proved",
        )
        for segment in curve.segments
    ]
