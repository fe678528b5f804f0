"""What a solution's page and the explorer have in common, in a browser."""

import pytest
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt.display import solution

on_both_screens = pytest.mark.parametrize("screen", ["laptop", "phone"])
on_both_pages = pytest.mark.parametrize("kind", ["solution", "explorer"])
DOCUMENTS = {
    "ltr": "the cat saw שלום",
    "rtl": "BBC ذهب الولد إلى المدرسة",
    "rtl ": "2024 הכלב רץ בגן",
    "rtl  ": "کتاب روی میز است",
}


def shown(kind, corpus, k):
    if kind == "solution":
        return cfl.solve(cfl.Problem(corpus, k=k), threads=1)
    return cfl.lambda_path(corpus, k=k, low=1, high=1, lp=False, threads=1)


def can_be_seen(locator):
    """On the screen, and under nothing else."""
    return locator.evaluate(
        """element => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


@on_both_screens
@on_both_pages
def test_a_clicked_string_stays_lit_and_its_uses_come_into_view(visit, kind, screen):
    words = [word for n in range(3) for word in (*(f"w{n}x{i}" for i in range(250)), "ferry")]
    page = visit(shown(kind, cfl.Corpus.from_tokens([words]), k=1))
    entry, uses = page.locator("#dictionary .string").first, page.locator("#text .lit")
    entry.tap() if screen == "phone" else entry.click()
    for number in (0, 1, 2, 0):
        assert [can_be_seen(use) for use in uses.all()] == [n == number for n in range(3)]
        assert page.inner_text("#use") == f"use {number + 1} of 3"
        assert kind == "solution" or can_be_seen(page.locator("#slider"))
        page.click("#next-use")
    other = page.locator("#text .string").nth(20)
    other.hover()
    page.mouse.wheel(0, 100)
    assert uses.all_text_contents() == ["ferry"] * 3
    other.click()
    assert page.locator(".lit .label").all_text_contents() == ["w0x20"]
    page.keyboard.press("Escape")
    assert page.locator("#uses").is_hidden()


@on_both_screens
def test_the_controls_stay_in_view_with_the_text(visit):
    page = visit(shown("explorer", cfl.generators.zipf(400), k=1))
    assert can_be_seen(page.locator("#text .string").first)
    for height in (0, 10_000):
        page.evaluate("height => scrollTo(0, height)", height)
        assert all(can_be_seen(page.locator(name)) for name in ("#lam", "#slider", "#cost"))


@on_both_screens
@on_both_pages
def test_each_document_runs_in_its_own_direction(visit, kind):
    page = visit(shown(kind, cfl.Corpus.from_texts(DOCUMENTS.values()), k=1))
    for direction, document in zip(DOCUMENTS, page.locator(".document").all(), strict=True):
        xs = [box.bounding_box()["x"] for box in document.locator(".string").all()[:3]]
        assert xs == sorted(xs, reverse="rtl" in direction)


@on_both_screens
def test_overlaps_stand_out(visit):
    page = visit(cfl.encode(char_problem("ababa"), ["aba"]))
    overlap = page.locator("#text .overlap")
    assert overlap.all_text_contents() == ["a"]
    style = overlap.evaluate("e => (s => [s.opacity, s.backgroundColor])(getComputedStyle(e))")
    assert style == ["1", "rgb(240, 228, 66)"]


@on_both_screens
def test_the_top_states_the_problem_and_any_cut(visit, monkeypatch):
    monkeypatch.setattr(solution, "MAX_POINTERS", 5)
    corpus = cfl.Corpus.from_texts(["A b", "", "c d e f"], lowercase=False, ids="xyz")
    page = visit(cfl.solve(cfl.Problem(corpus, k=1, costs="constant"), "brute"))
    for fact in ("words, case kept", "k = 1", "constant costs", "Cut after 5 of 6 pointers"):
        assert can_be_seen(page.get_by_text(fact))
    assert page.locator(".heading").all_text_contents() == ["x", "y (empty)", "z"]
    assert page.locator("h2").all_text_contents() == ["Text", "Dictionary"]


@on_both_screens
def test_rules_and_weights_are_stated(visit):
    corpus = cfl.Corpus.from_tokens([["a", "b", "a", "b"], ["c" * 300]], weights=[3, 1])
    rules = {"overlap": False, "free_tokens": True, "require": [["b", "a"]], "max_strings": 2}
    page = visit(cfl.solve(cfl.Problem(corpus, k=2, **rules), "brute"))
    stated = "no overlaps; at most 2 strings; free tokens; 1 string required (“b a”)"
    assert stated in page.inner_text("p")
    assert page.locator(".heading").all_text_contents() == ["0 (weight 3)", "1 (weight 1)"]
    remarks = page.locator("#dictionary .uses").all_text_contents()
    assert remarks == ["×2, weighted ×6", "×1, free", "×0, required"]
    page.locator("#dictionary .string").last.click()
    assert page.inner_text("#use") == "no use"
