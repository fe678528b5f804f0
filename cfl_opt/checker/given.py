"""Compare the problem that a file states with the input that the user gave beside it."""

from collections.abc import Iterator

from ..core.corpus import Corpus
from ..core.problem import Problem
from .verdict import Finding


def input_findings(problem: Problem, given: Corpus | Problem | None) -> Iterator[Finding]:
    if given is None:
        return
    corpus = given.corpus if isinstance(given, Problem) else given
    if problem.corpus != corpus:
        if corpus.documents == problem.corpus.documents:
            yield "refused", "the file weights its documents otherwise than the corpus given"
        else:
            yield "refused", "the file encodes another corpus than the one given"
    elif isinstance(given, Problem) and problem != given:
        yield "refused", "the file has another k, λ, costs or rules than the instance given"
    else:
        yield "verified", "the file decodes to the corpus given"
