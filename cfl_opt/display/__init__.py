"""Problems, results and paths as HTML: here what Jupyter shows, and beside it whole pages."""

from ..core.path import LambdaPath
from ..core.problem import Problem
from ..core.result import Result
from ..plots import captions
from ..plots.labels import label, reads_right_to_left
from .pages import render
from .solution import text_of

PREVIEW_TOKENS = 60
MAX_POINTERS, MAX_STRINGS, MAX_SEGMENTS = 200, 30, 60


def problem_html(problem: Problem) -> str:
    """The problem's statement and the first of its tokens, as HTML."""
    corpus = problem.corpus
    preview, left = [], PREVIEW_TOKENS
    for number, length in enumerate(corpus.lengths[:PREVIEW_TOKENS].tolist()):
        if left:
            tokens = corpus.string_at(corpus.offsets[number], min(length, left))
            direction = "rtl" if reads_right_to_left(corpus, number) else "ltr"
            remark = captions.document_heading(corpus, number)[1]
            preview.append((label(tokens, corpus.unit), direction, remark))
            left -= len(tokens)
    note = captions.cut_note(PREVIEW_TOKENS - left, corpus.token_count, "tokens")
    note = note or captions.cut_note(len(preview), len(corpus), "documents")
    return render("problem", problem=problem, preview=preview, note=note)


def result_html(result: Result) -> str:
    """A result's cost, the first of its pointers and its most used strings, as HTML."""
    entries = captions.dictionary_entries(result.problem, result.cover, MAX_STRINGS)
    return render(
        "result",
        result=result,
        text=text_of(result.cover, MAX_POINTERS),
        entries=entries,
        size=captions.dictionary_size(result.problem, result.cover),
        dictionary_note=captions.cut_note(len(entries), len(result.dictionary), "strings"),
    )


def path_html(path: LambdaPath) -> str:
    """A table of a path's segments, as HTML."""
    rows = captions.segment_rows(path, path.problem.free_tokens)
    notes = [captions.cut_note(MAX_SEGMENTS, len(rows), "segments"), captions.rules(path.problem)]
    if path.lp is not None:
        notes += [f"Segments of the LP: {len(path.lp.segments)}.", captions.greatest_gap(path)]
    return render("path", headers=captions.SEGMENT_HEADERS, rows=rows[:MAX_SEGMENTS], notes=notes)
