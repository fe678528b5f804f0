"""Compare the problem that a file states with the input that the user gave beside it."""

from collections.abc import Iterator

from ..core.corpus import Corpus
from ..core.problem import Problem
from .verdict import Finding

ONLY_THE_FILE_HAS_WEIGHTS = (
    ": only the file has weights. A vocabulary holds counted words and not their text, "
    "so check it alone, and list them with `decode -o FILE.jsonl`"
)


def input_findings(problem: Problem, given: Corpus | Problem | None) -> Iterator[Finding]:
    if given is None:
        return
    corpus = given.corpus if isinstance(given, Problem) else given
    if problem.corpus != corpus:
        if corpus.documents == problem.corpus.documents:
            yield "refused", "the file weights its documents otherwise than the corpus given"
        else:
            lacks_weights = problem.corpus.is_weighted and not corpus.is_weighted
            cause = ONLY_THE_FILE_HAS_WEIGHTS if lacks_weights else ""
            yield "refused", f"the file encodes another corpus than the one given{cause}"
    elif isinstance(given, Problem) and problem != given:
        yield "refused", "the file has another k, λ, costs or rules than the instance given"
    else:
        yield "verified", "the file decodes to the corpus given"
