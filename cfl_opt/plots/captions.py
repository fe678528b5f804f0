"""The words and tables that pages, pictures and commands have in common."""

from __future__ import annotations

import heapq
import math
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._support.tables import show_percent
from ..core.corpus import Corpus
from ..core.cover import Cover
from ..core.problem import Problem
from ..core.result import CHANGED_MODEL, Result
from ..core.tokenizer import String
from .labels import as_typed, isolated, label, plain
from .palette import string_colour

if TYPE_CHECKING:
    from ..core.path import Curve, Gap, LambdaPath, Segment

SEGMENT_HEADERS = ("from λ", "to λ", "cost", "strings", "status")
NAMED_STRINGS = 5  # of each rule
BOUND_DIGITS = 6
TOKEN_KINDS = {"word": "words", "char": "characters", "byte": "bytes", "token": "as given"}


class Entry(NamedTuple):
    """A string's label, and `uses` such as "×2" or "×0, required"."""

    label: str
    uses: str
    colour: str


def is_vocabulary(problem: Problem) -> bool:
    """Whether this is a tokeniser's problem: to cut words of bytes into the fewest tokens."""
    counts_tokens = problem.costs.model == "pointers" and problem.lam == 1
    is_tiled = problem.free_tokens and not problem.overlap and problem.escape is None
    return problem.corpus.unit == "byte" and counts_tokens and is_tiled


def statement(problem: Problem) -> str:
    """The corpus, how it was tokenised, k, the costs and the rules."""
    corpus = problem.corpus
    kind = TOKEN_KINDS[corpus.unit]
    if corpus.unit == "word":
        kind += ", lower-cased" if corpus.tokenizer.lowercase else ", case kept"
        kind += ", punctuation dropped"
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
    labels = heapq.nsmallest(NAMED_STRINGS, (plain(label(string, unit)) for string in strings))
    quoted = [isolated(f"“{text[:30]}{'…' * (len(text) > 30)}”") for text in labels]
    return ", ".join(quoted + ["…"] * (len(strings) > NAMED_STRINGS))


def document_heading(corpus: Corpus, number: int) -> tuple[str, str]:
    """A document's id, unless it is the only one, and a remark such as "empty" or "weight 3"."""
    remarks = [f"weight {corpus.weights[number]:,}"] if corpus.is_weighted else []
    if corpus.offsets[number] == corpus.offsets[number + 1]:
        remarks.append("empty")
    return as_typed(str(corpus.ids[number])) if len(corpus) > 1 else "", ", ".join(remarks)


def token_labels(corpus: Corpus, most: int) -> list[str]:
    """The first `most` tokens as text."""
    return [label((token,), corpus.unit) for token in corpus.string_at(0, most)]


def cut_note(shown: int, total: int, what: str) -> str:
    """A sentence that says how much is left out, if anything is."""
    return "" if shown >= total else f"Cut after {shown:,} of {total:,} {what}."


def dictionary_entries(problem: Problem, cover: Cover, most: int) -> dict[int, Entry]:
    """The `most` most used strings, by their index in the cover's dictionary."""
    corpus, rules, uses = problem.corpus, problem.rules, cover.uses.tolist()
    pointers = np.bincount(cover.strings, minlength=len(uses))  # `uses` counts them with weights
    entries = {}
    for rank, index in enumerate(cover.most_used_first()[:most]):
        string, remarks = cover.dictionary[index], [f"×{pointers[index]}"]
        if is_vocabulary(problem):  # its documents are distinct words, and only weights matter
            remarks = [f"×{uses[index]:,}"]
        elif uses[index] > pointers[index]:
            remarks.append(f"weighted ×{uses[index]}")
        if string in rules.require:
            remarks.append("required")
        if rules.free_tokens and len(string) == 1:
            remarks.append("free")
        colour = string_colour(rank, uses[index])
        entries[index] = Entry(label(string, corpus.unit), ", ".join(remarks), colour)
    return entries


def dictionary_size(problem: Problem, cover: Cover) -> str:
    """A sentence that counts strings as the budget does, and then free tokens and escapes."""
    counted = sum(map(problem.rules.counts, cover.dictionary))
    budget = "" if problem.max_strings is None else f" of at most {problem.max_strings:,}"
    parts = [f"Strings: {counted:,}{budget}"]
    if problem.free_tokens:
        parts.append(_counted(len(cover.dictionary) - counted, "free token"))
    if problem.escape is not None:
        parts.append(_counted(len(cover.escapes), "escape"))
    return ", and ".join(parts) + "."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def cost_sum(result: Result) -> str:
    """The objective as the sum of its two parts."""
    if is_vocabulary(result.problem):
        return _counted(int(result.objective), "token")
    paid = "pointers" if result.problem.escape is None else "pointers and escapes"
    return (
        f"Cost {result.objective} = dictionary {result.dictionary_cost} "
        f"+ {result.problem.lam} × {paid} {result.pointer_cost}"
    )


def standing(result: Result) -> str:
    """Whether a result is optimal, or else how far from it it may be."""
    if result.status == "optimal":
        return "optimal"
    if result.method == CHANGED_MODEL:
        return "the problem's cost of a changed model's answer, on its solver's word"
    if result.lower_bound is None:
        return f"found by {result.method}, with no bound"
    return f"not proved: bound {bound_text(result.lower_bound)}, gap {show_percent(result.gap)}"


def bound_text(bound: Fraction) -> str:
    """A short decimal that is still a lower bound."""
    digits = max(BOUND_DIGITS, len(str(int(bound))))
    return f"{Context(digits, ROUND_FLOOR).divide(bound.numerator, bound.denominator):f}"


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
    where = "approached as λ grows" if gap.lam == math.inf else f"at λ = {gap.lam}"
    return f"The greatest integrality gap is {gap.low} ({gap_text(gap)}), {where}."


def segment_rows(curve: Curve[Any], free_tokens: bool = False) -> list[tuple[str, ...]]:
    """A row under `SEGMENT_HEADERS` for each segment. Free tokens are counted apart."""
    return [
        (
            str(segment.low),
            "∞" if segment.high is None else str(segment.high),
            f"{segment.dictionary_cost} + {segment.pointer_cost} λ",
            _size_text(segment, free_tokens),
            "optimal" if segment.proved else "not proved",
        )
        for segment in curve.segments
    ]


def _size_text(segment: Segment[Any], free_tokens: bool) -> str:
    if not free_tokens:
        return str(segment.dictionary_size)
    cover = segment.cover
    z = dict.fromkeys(cover.dictionary, 1) if isinstance(cover, Cover) else cover.strings
    free = sum(share for string, share in z.items() if len(string) == 1)
    return f"{segment.dictionary_size - free} + {free} free"
