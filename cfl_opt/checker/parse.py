"""The least cost of pointers into a fixed dictionary, as a shortest path in each document."""

from collections.abc import Set
from fractions import Fraction

from ..problem import Problem
from ..tokenizer import String


def least_pointer_cost(problem: Problem, dictionary: Set[String]) -> Fraction:
    """Before λ multiplies it. The strings must be able to cover the corpus."""
    costs, overlap = problem.effective_costs, problem.rules.overlap
    prefixes = {string[:length] for string in dictionary for length in range(1, len(string) + 1)}
    total, offset = Fraction(0), 0
    for document in problem.corpus.documents:
        least = {0: Fraction(0)}  # of covering so many of the document's first tokens
        for start in range(len(document)):
            for end in range(start + 1, len(document) + 1):
                if start not in least or (string := document[start:end]) not in prefixes:
                    break
                if string in dictionary:
                    offer = least[start] + costs.pointer_cost(offset + start, end - start)
                    for covered in range(start + 1, end + 1) if overlap else [end]:
                        least[covered] = min(least.get(covered, offer), offer)
        total, offset = total + least[len(document)], offset + len(document)
    return total
