"""A page for one solution, and the part of it that the explorer shows for each segment."""

from os import PathLike
from typing import NamedTuple

from ..core.cover import Cover
from ..core.problem import Problem
from ..core.result import Result
from ..plots import captions
from ..plots.entries import dictionary_entries
from .documents import text_of
from .pages import render, write_page

MAX_POINTERS, MAX_STRINGS = 20_000, 5_000


class Panes(NamedTuple):
    """The text and the dictionary side by side, and what they leave out."""

    html: str
    cut_note: str


def write_solution(result: Result, file: str | PathLike[str]) -> None:
    """Write a page that states the problem and shows the result's pointers and dictionary."""
    shown = panes(result.problem, result.cover, MAX_POINTERS, MAX_STRINGS)
    body = render("solution", result=result, panes=shown)
    write_page(file, f"A solution at λ = {result.problem.lam}", body)


def panes(problem: Problem, cover: Cover, max_pointers: int, max_strings: int) -> Panes:
    """A cover as HTML, cut after so many pointers and strings."""
    text, entries = text_of(cover, max_pointers), dictionary_entries(problem, cover, max_strings)
    size = len(cover.dictionary)
    note = f"{text.cut_note} {captions.cut_note(len(entries), size, 'strings')}".strip()
    return Panes(render("panes", text=text, entries=entries, size=size), note)
