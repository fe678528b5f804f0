"""What a solution's page and the explorer have in common, in a browser."""

import json
import random

import pytest
from cli.running import as_json, run
from click.testing import CliRunner
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt.cli.main import main
from cfl_opt.display import solution
from cfl_opt.plots.labels import left_to_right, levels, reads_right_to_left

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
    for fact in (
        "case kept, punctuation dropped",
        "k = 1",
        "constant costs",
        "Cut after 5 of 6 pointers",
    ):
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


def as_drawn(document):
    """The characters in a document's boxes, from the left of the screen to the right."""
    return document.evaluate(
        """element => {
            const drawn = [], range = new Range();
            for (const box of element.querySelectorAll(".string")) {
                const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
                while (texts.nextNode()) [...texts.currentNode.data].forEach((letter, at) => {
                    range.setStart(texts.currentNode, at);
                    range.setEnd(texts.currentNode, at + 1);
                    drawn.push([range.getBoundingClientRect().x, letter]);
                });
            }
            return drawn.sort(([a], [b]) => a - b).map(([, letter]) => letter).join("");
        }"""
    )


@pytest.mark.parametrize(
    ("unit", "text", "strings", "in_order"),
    [
        ("char", "في عام 1948 وفي", ["في ع", "ام 1", "948 ", "وفي"], "␣1948␣"),
        ("byte", "في عام 1948 وفي", ["في عام 19", "48 وفي"], "␣1948␣"),
        ("word", "ذهب الولد إلى new york اليوم", ["ذهب الولد", "إلى new", "york اليوم"], "newyork"),
        ("word", "she said הכלב רץ to me", ["she said הכלב", "רץ to me"], "saidץרבלכהto"),
    ],
)
def test_numbers_and_phrases_keep_their_order_across_boxes(visit, unit, text, strings, in_order):
    page = visit(cfl.encode(cfl.Problem(cfl.Corpus.from_texts([text], unit), k=20), strings))
    assert in_order in as_drawn(page.locator(".document")).replace(" ", "")


def test_pictures_order_characters_as_the_browser_does(visit):
    rng = random.Random(0)
    texts = ["".join(rng.choices("abאבعم12 .!", k=14)) for _ in range(19)]
    corpus = cfl.Corpus.from_texts(texts, "char")
    page = visit(cfl.encode(cfl.Problem(corpus), set("".join(texts))))
    for number, document in enumerate(page.locator(".document").all()):
        order = left_to_right(levels(texts[number], True, reads_right_to_left(corpus, number)))
        assert "".join(texts[number][n] for n in order) == as_drawn(document).replace("␣", " ")


def test_a_vocabulary_says_what_it_is_in_whole_characters_and_many_words_to_a_row(visit, tmp_path):
    words = {"नमस्ते": 900, "“سلام”": 800} | {f"w{n}": 1 for n in range(60)}
    strings = [word.encode() for word in list(words)[:2]]
    corpus = cfl.Corpus.from_texts(list(words), "byte", weights=list(words.values()))
    rules = {"overlap": False, "free_tokens": True, "max_strings": 10}
    result = cfl.encode(cfl.Problem(corpus, k=20, costs="pointers", **rules), strings)
    page = visit(result)
    assert page.inner_text("h1") == "A vocabulary of size 258"
    assert page.inner_text("b") == "1,870 tokens"
    assert "Strings: 2 of at most 10, and 11 free tokens." in page.inner_text("#panes")
    for boxes in ("#text .string", "#dictionary .label"):
        assert page.locator(boxes).all_text_contents()[:2] == ["नमस्ते", "“سلام”"]
    assert all(map(can_be_seen, page.locator(".document").all()[:50:7]))

    saved, file = tmp_path / "vocabulary.json", tmp_path / "vocabulary.html"
    saved.write_text(json.dumps(result.to_json() | {"vocab": {"special_tokens": ["<s>"]}}))
    assert CliRunner().invoke(main, ["show", str(saved), "-o", str(file)]).exit_code == 0
    assert "256 bytes + 2 entries + 1 special" in file.read_text("utf-8")


def test_a_pointer_is_known_by_its_string_where_an_overlap_splits_a_character(visit):
    problem = cfl.Problem(cfl.Corpus.from_texts(["aéb"], "byte"))
    page = visit(cfl.encode(problem, [b"a\xc3", "éb"]))
    page.locator("#dictionary .string", has_text="éb").click()
    assert page.locator("#text .lit").all_text_contents() == [r"\xc3\xa9b"]


def test_escapes_stand_in_the_text_and_not_in_the_dictionary(visit):
    page = visit(cfl.solve(char_problem("abab<ab", k=2, escape="3/2"), "brute"))
    assert page.locator("#text .document > span").all_text_contents() == ["ab", "ab", "<", "ab"]
    assert page.locator("#text .escape").all_text_contents() == ["<"]
    assert page.locator("#dictionary .label").all_text_contents() == ["ab"]
    for fact in ("escapes at", "Strings: 1, and 1 escape.", "× pointers and escapes 9/2"):
        assert fact in page.inner_text("body")


def test_a_vocabulary_names_its_special_token_and_the_words_that_it_cuts(visit, tmp_path):
    text, saved, file = (tmp_path / name for name in ("text.txt", "v.json", "v.html"))
    text.write_text("to to<e> 日本<e>", "utf-8")
    run("vocab", "train", str(text), "--size", "258", "--special", "<e>", "-o", str(saved))
    run("show", str(saved), "-o", str(file))
    page = visit(cfl.Result.load(saved))
    page.goto(file.as_uri())
    assert page.inner_text("h1") == "A vocabulary of size 258"
    assert "␣日本 ×1" in page.locator(".heading").all_text_contents()
    assert "<e>" in page.inner_text("#dictionary") and r"\xff" not in page.inner_text("#panes")
    words = {row["text"]: row["weight"] for row in as_json("decode", str(saved))["documents"]}
    assert words == {"to": 1, " to": 1, " 日本": 1, "<e>": 2}


def test_an_fsst_result_states_the_size_of_its_file(visit, tmp_path):
    (tmp_path / "text.txt").write_text("manamana " * 5)
    compressed = cfl.fsst.train(tmp_path / "text.txt")
    stated = visit(compressed.results[0]).inner_text("p")
    assert f"takes {len(compressed.content)} bytes, with a header of 20" in stated


def test_backslashes_and_joiners_stand_as_typed_and_are_still_told_apart(visit):
    strings = ["\\n", "\n", "می\u200cر", "\u200c"]
    page = visit(cfl.encode(char_problem(*strings), strings))
    boxes = page.locator("#text .string")
    assert boxes.all_text_contents() == [r"\n", r"\n", "می\u200cر", "ZWNJ"]
    assert [box.locator("bdi").count() for box in boxes.all()] == [0, 1, 0, 1]
    boxes.first.click()
    assert (page.locator(".lit").count(), page.inner_text("#chosen")) == (2, r"\n")


def test_a_box_of_arabic_stays_on_one_line(visit):
    corpus = cfl.Corpus.from_texts(["ذهب الولد إلى المدرسة اليوم " * 20])
    page = visit(cfl.encode(cfl.Problem(corpus), ["ذهب الولد إلى", "المدرسة اليوم"]))
    parts = "boxes => boxes.map(box => box.getClientRects().length)"
    assert set(page.locator("#text .string").evaluate_all(parts)) == {1}


def test_a_token_in_quotes_stands_as_typed_too(visit):
    tokens = ["a \\n", "a \n", "می\u200cر", 'x"']
    corpus = cfl.Corpus.from_tokens([tokens])
    page = visit(cfl.encode(cfl.Problem(corpus), zip(tokens)))
    boxes = page.locator("#text .string")
    assert boxes.all_text_contents() == [r'"a \n"', r'"a \n"', "می\u200cر", r'"x\""']
    assert [box.locator("bdi").count() for box in boxes.all()] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "strings", [["she said", " می", "روم\n", "to me"], ["ذهب الولد إلى", " new y", "ork, ", "غدا"]]
)
def test_a_space_or_a_sign_stays_with_its_box_where_directions_mix(visit, strings):
    page = visit(cfl.encode(char_problem("".join(strings), k=20), strings))
    parts = "boxes => boxes.map(box => box.getClientRects().length)"
    assert page.locator("#text .string").evaluate_all(parts) == [1] * 4
