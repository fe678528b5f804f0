"""What another solver hands in: a dictionary, and perhaps its pointers."""

from collections.abc import Mapping
from os import PathLike
from typing import NamedTuple

from ..core.corpus import Corpus
from ..core.result import Result
from ..core.spelling import Splitter, is_integer, items_of
from ..core.tokenizer import String
from ..errors import InputError
from ..reading.lists import read_list

Pointers = tuple[tuple[tuple[int, int], ...], ...]


class Solution(NamedTuple):
    """Well formed, but not yet compared with the text."""

    dictionary: tuple[String, ...]
    pointers: Pointers | None = None


def to_solution(corpus: Corpus, answer: object) -> Solution:
    """From a `Result`, a list of strings, or an object with `dictionary` and maybe `pointers`."""
    if isinstance(answer, Result):
        return Solution(answer.dictionary, answer.pointers)
    if not isinstance(answer, Mapping):
        answer = {"dictionary": answer}
    if "dictionary" not in answer:
        raise InputError('a solution must have a "dictionary"')
    splitter = Splitter(corpus)
    entries = items_of(answer["dictionary"], "the dictionary must be a list of strings")
    dictionary = tuple(splitter.string(entry) for entry in entries)
    if answer.get("pointers") is None:
        return Solution(dictionary)
    shape = "pointers must be a list for each document, of [start, index into the dictionary] pairs"
    documents = (items_of(document, shape) for document in items_of(answer["pointers"], shape))
    return Solution(dictionary, tuple(tuple(_pair(p, shape) for p in pairs) for pairs in documents))


def read_solution(corpus: Corpus, path: str | PathLike[str], encoding: str = "utf-8") -> Solution:
    """JSON, or plain text with one string a line. A line with no token in it is skipped."""
    listed = read_list(path, encoding)
    solution = to_solution(corpus, listed)
    is_lines = isinstance(listed, tuple)
    return Solution(tuple(filter(None, solution.dictionary))) if is_lines else solution


def _pair(value: object, expectation: str) -> tuple[int, int]:
    pair = items_of(value, expectation)
    if len(pair) != 2:
        raise InputError(f"{expectation}, not {value!r:.60}")
    if not all(map(is_integer, pair)):
        raise InputError(f"a pointer must be two integers, such as [4, 0], not {value!r:.60}")
    return int(pair[0]), int(pair[1])
