import dataclasses
import re
from fractions import Fraction
from itertools import combinations, product

import matplotlib as mpl
import numpy as np
import pytest
from helpers import char_problem
from matplotlib import pyplot
from matplotlib.text import Text

import cfl_opt as cfl
from cfl_opt import plots
from cfl_opt.core.certificate import Branch, Cut, Cuts, Fix, Prices, Proof, StringCut
from cfl_opt.plots import captions
from cfl_opt.plots.labels import label
from cfl_opt.plots.style import drawable, family_with

TOKENS = [r"$\frac{$", "$x$", "<b>", "_a", "привет", "中文"]
pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # such as a missing glyph


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def words(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.findobj(Text) if text.get_text()]


@pytest.mark.parametrize("name", ["solution", "fractional", "prices", "matrix"])
def test_tokens_are_drawn_as_typed_on_the_callers_axes(name):
    problem = cfl.Problem(cfl.Corpus.from_tokens([TOKENS * 2]), k=2)
    subject = cfl.relax(problem) if name == "fractional" else cfl.solve(problem, threads=1)
    _, ax = pyplot.subplots()
    settings = dict(mpl.rcParams)
    assert getattr(plots, name)(subject, ax) is ax
    assert set(map(drawable, TOKENS)) <= set(words(ax))
    assert dict(mpl.rcParams) == settings


def test_a_character_that_no_font_has_is_spelt_out():
    assert family_with("\U000f1234") is None
    assert drawable("é\U000f1234") == "é\\U000f1234"


def test_a_solution_shows_its_sum_dictionary_and_overlaps():
    shown = words(plots.solution(cfl.encode(char_problem("ababa", lam=2), ["aba"])))
    assert {"Cost 7 = dictionary 3 + 2 × pointers 2", "aba ×2"} <= set(shown)
    assert "Pointers overlap on the yellow tokens." in shown


@pytest.mark.parametrize("size", [None, (4, 6), (12, 3)])
def test_a_long_text_wraps_is_cut_and_keeps_apart(size):
    corpus = cfl.Corpus.from_tokens([["x" * 500, *cfl.generators.zipf(400).documents[0]]])
    result = cfl.solve(cfl.Problem(corpus), time_limit=0)
    ax = plots.solution(result, size and pyplot.subplots(figsize=size)[1], max_lines=3)
    assert any(word.startswith("Cut after") and "401 tokens" in word for word in words(ax))
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_fractional_solution_shows_its_weights():
    assert "1/3" in words(plots.fractional(cfl.relax(char_problem("aabbaabab", k=3))))


def test_the_matrix_is_x():
    cells = plots.matrix(char_problem("ab", "c")).collections[0].get_array()
    assert cells.tolist() == [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]]


def test_a_proof_shows_what_each_node_proves():
    """With prices of 2, `a` earns 2 and costs 1: forced in, the bound is 4 − 1, and out, 4 − 0."""
    result = cfl.solve(char_problem("aa", k=1), "brute")
    leaf = Prices(np.array([2, 2]))
    result = dataclasses.replace(result, proof=Proof(1, (Branch(("a",)), leaf, leaf)))
    assert {"a ?", "in", "out"} <= set(shown := words(plots.proof(result)))
    assert [word for word in shown if word.startswith("≥")] == ["≥ 3", "≥ 4", "≥ 3"]


def test_a_question_shows_the_lp_under_the_answers_above_it():
    """`aaa` has an LP of 3.5. Without `aa` it is 4."""
    leaf = Prices(np.zeros(3, dtype=int))
    nodes = (Branch(("a", "a")), leaf, Branch(("a",)), leaf, leaf)
    result = dataclasses.replace(cfl.solve(char_problem("aaa"), "brute"), proof=Proof(1, nodes))
    assert {"LP 3.50", "LP 4.00"} <= set(words(plots.proof(result)))


def test_cuts_of_both_kinds_and_fixing_are_drawn():
    cuts = Cuts((Cut((0,), (), ()), StringCut(1, ((0, 2),)), StringCut(0, ((0, 1),))))
    fix = Fix(Prices(np.array([3, 1, 3])), Fraction(4))
    nodes = (cuts, fix, fix, Prices(np.array([2, 2, 2])))
    result = dataclasses.replace(cfl.solve(char_problem("aaa"), "brute"), proof=Proof(2, nodes))
    assert {"cuts: 1 parity, 2 string", "fix ×2"} <= set(words(plots.proof(result)))
    assert "add up to 3.5" in " ".join(words(plots.prices(result)))


def test_a_deep_proof_is_cut():
    result = cfl.solve(char_problem("aa", k=1), "brute")
    nodes = (Branch(("a",)),) * 1500 + (Prices(np.array([2, 2])),) * 1501
    shown = words(plots.proof(dataclasses.replace(result, proof=Proof(1, nodes))))
    assert "There are 1,501 leaves." in " ".join(shown)


@pytest.mark.parametrize("lam", [1, 1.0000001, 1e30])
def test_the_solvers_own_proofs_are_drawn(lam):
    problem = cfl.Problem(cfl.generators.random_text(40, "abc", seed=1), lam=lam)
    result = cfl.solve(problem, prove=True, threads=1)
    assert f"less than {result.objective}." in " ".join(words(plots.proof(result)))


@pytest.mark.parametrize("name", ["proof", "prices"])
def test_a_result_with_no_proof_is_refused(name):
    with pytest.raises(cfl.InputError, match="solve with exact"):
        getattr(plots, name)(cfl.solve(char_problem("ab"), "greedy"))


def test_the_path_and_its_gap():
    path = cfl.lambda_path(char_problem("aabbaabab").corpus, k=3, threads=1)
    marks = plots.path(path).lines[-1].get_xydata()
    assert marks.tolist() == [[float(x), float(path.objective(x))] for x in path.breakpoints]
    assert plots.gap(path, log=True).lines[0].get_ydata().max() == pytest.approx(100 / 15)


def test_an_open_path_shows_its_envelope():
    path = cfl.lambda_path(char_problem("aabbaabab").corpus, k=3, time_limit=0)
    assert len(plots.path(path).collections) == 2
    assert "not proved" in words(plots.gap(path))


def test_the_optimum_looks_concave_however_far_apart_its_breakpoints():
    path = cfl.lambda_path(char_problem("ab" * 16).corpus, k=32, lp=False, threads=1)
    assert path.breakpoints[-1] > 40 * path.breakpoints[0]
    ax = plots.path(path)
    across, up = np.diff(ax.transData.transform(ax.lines[0].get_xydata()), axis=0).T
    assert np.all(np.diff(up / across) < 1e-6)


@pytest.mark.parametrize("name", ["solution", "fractional", "prices"])
def test_each_document_runs_in_its_own_direction(name):
    corpus = cfl.Corpus.from_texts(["one two three", "", "bbc ذهب الولد", "הכלב רץ בגן"])
    problem = cfl.Problem(corpus, k=2)
    ax = getattr(plots, name)(cfl.solve(problem) if name == "solution" else cfl.relax(problem))
    x = {text.get_text(): text.get_position()[0] for text in reversed(ax.texts)}
    steps = [set(np.sign(np.diff([x[token] for token in tokens]))) for tokens in corpus.documents]
    assert steps == [{1}, set(), {-1}, {-1}]
    assert "document 1, empty" in x


def test_right_to_left_bars_lie_under_their_tokens_across_lines():
    result = cfl.encode(char_problem("אבגדהוז" * 10), ["אבגדהוז"])
    ax = plots.solution(result)
    assert all(np.all(np.diff(box.vertices[:2, 0]) > 0) for box in ax.collections[0].get_paths())
    tags = {text.get_text(): text.get_position() for text in ax.texts}
    assert np.sign(np.subtract(tags["1›"], tags["‹1"])).tolist() == [1, 1]  # right, and lower


@pytest.mark.parametrize("name", ["solution", "matrix"])
def test_saved_text_stays_text(name, tmp_path):
    ax = getattr(plots, name)(
        cfl.solve(cfl.Problem(cfl.Corpus.from_tokens([TOKENS[:-1]])), "brute")
    )
    plots.save(ax, tmp_path / "a.pdf")
    plots.save(ax, tmp_path / "a.svg")
    kinds = set(re.findall(rb"/Subtype /(Type\d)", (tmp_path / "a.pdf").read_bytes()))
    assert kinds == {b"Type0"}
    assert ">&lt;b&gt;</text>" in (tmp_path / "a.svg").read_text("utf-8")


def test_a_solution_states_its_rules_and_weights():
    corpus = cfl.Corpus.from_texts(["ababc"], unit="char", weights=[3])
    problem = cfl.Problem(
        corpus, k=2, overlap=False, free_tokens=True, require=["ba"], forbid=["bc"]
    )
    shown = words(plots.solution(cfl.solve(problem, "brute")))
    assert {"weight 3", "ab ×2, weighted ×6", "c ×1, weighted ×3, free", "ba ×0, required"} <= set(
        shown
    )
    assert "no overlaps; free tokens; 1 string required (“ba”)" in " ".join(shown)


def test_the_matrix_marks_forbidden_pointers():
    ax = plots.matrix(char_problem("ab", forbid=["ab"]))
    assert ax.collections[0].get_array().tolist() == [[1, 3, 0], [0, 3, 1]]
    assert "forbidden" in words(ax)


def test_negative_prices_have_a_sign_and_a_colour_of_their_own():
    result = cfl.solve(char_problem("abc", overlap=False), "brute")
    ax = plots.prices(dataclasses.replace(result, proof=Proof(2, (Prices(np.array([4, -3, 0])),))))
    assert words(ax).count("−1.5") == 2  # under its token, and at the end of the key
    red, _, blue, _ = ax.collections[0].get_facecolors()[:2].T
    assert (red > blue).tolist() == [False, True]


@pytest.mark.parametrize(
    ("unit", "text", "in_order"),
    [("char", "في عام 1948 وفي", "1948"), ("word", "ذهب الولد إلى new york", ["new", "york"])],
)
def test_a_number_or_a_phrase_keeps_its_order_inside_arabic(unit, text, in_order):
    corpus = cfl.Corpus.from_texts([text], unit)
    tokens = corpus.documents[0]
    ax = plots.solution(cfl.encode(cfl.Problem(corpus, k=9), [tokens[:9], tokens[-6:]]))
    x = {text.get_text(): text.get_position()[0] for text in ax.texts if text.get_fontsize() > 9}
    assert np.all(
        np.diff([x[token] for token in (*in_order, tokens[2 if unit == "word" else 3])]) > 0
    )


def test_escapes_are_drawn():
    result = cfl.solve(char_problem("ababcab", k=2, escape="3/2"), "brute")
    shown = words(plots.solution(result))
    assert shown.count("esc") == 1
    assert "Cost 13/2 = dictionary 2 + 1 × pointers and escapes 9/2" in " ".join(shown)
    ax = plots.matrix(cfl.solve(char_problem("ab", escape="1/2"), "brute"))
    assert ax.collections[0].get_array().tolist() == [[2, 1, 1, 0, 0], [0, 0, 1, 2, 1]]
    assert "Pale grey bars are escapes." in words(plots.fractional(cfl.relax(result.problem)))


def test_different_strings_of_bytes_never_look_alike():
    strings = list(product(b"\\x \xc2\xa0\x85\xe2\x90\xa3a0", repeat=4))
    assert len({label(string, "byte") for string in strings}) == len(strings)


@pytest.mark.parametrize(
    ("bound", "text"), [("2/3", "0.666666"), ("7/2", "3.5"), ("123456789/2", "61728394"), (0, "0")]
)
def test_a_bound_is_a_short_decimal_that_is_rounded_down(bound, text):
    assert captions.bound_text(Fraction(bound)) == text


@pytest.mark.parametrize("name", sorted(set(cfl.plots.__all__) - {"save"}))
def test_a_picture_of_the_wrong_thing_says_what_it_shows(name):
    with pytest.raises(cfl.InputError, match=r"shows a .*, not a Corpus"):
        getattr(cfl.plots, name)(cfl.Corpus.from_texts(["a"]))


@pytest.mark.parametrize("unit", ["char", "byte", "token"])
def test_backslashes_and_joiners_are_drawn_as_typed(unit):
    typed = "a\\b می\u200cر"
    is_token = unit == "token"
    corpus = cfl.Corpus.from_tokens([[typed]]) if is_token else cfl.Corpus.from_texts([typed], unit)
    result = cfl.encode(cfl.Problem(corpus, k=20, require=corpus.documents), corpus.documents)
    for picture in plots.solution, plots.matrix:
        shown = "\n".join(words(picture(result)))
        assert typed in shown.replace("␣", " ") and "\\\\" not in shown and "u200c" not in shown
