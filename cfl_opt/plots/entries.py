"""A dictionary as pages and pictures list it."""

from typing import NamedTuple

import numpy as np

from ..core.cover import Cover
from ..core.problem import Problem
from .captions import is_vocabulary, label
from .palette import string_colour


class Entry(NamedTuple):
    """A string as text, and `uses` such as "×2" or "×0, required"."""

    label: str
    uses: str
    colour: str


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
