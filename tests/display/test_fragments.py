import re
from html.parser import HTMLParser

from helpers import char_problem

import cfl_opt as cfl

TOKENS = ["<script>", "$x$", "&lt;", "中文"]


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_tokens_and_ids_stay_text():
    problem = cfl.Problem(cfl.Corpus.from_tokens([TOKENS, TOKENS], ids=["<img>", "b"]))
    for page in Page(problem), Page(cfl.solve(problem, "brute")):
        assert " ".join(TOKENS) in page.text
        assert not page.tags & {"script", "img"}


def test_a_result_shows_its_sum_and_overlaps():
    text = Page(cfl.encode(char_problem("ababa", lam="1/2"), ["aba"])).text
    assert "Cost 4 = dictionary 3 + 1/2 × pointers 2" in text
    assert "overlap" in text
    assert "aba×2" in text


def test_a_long_text_is_cut_and_says_so():
    problem = char_problem("ab" * 500)
    assert "Cut after 60 of 1,000 tokens" in Page(problem).text
    assert "Cut after 200 of 500 pointers" in Page(cfl.encode(problem, ["ab"])).text


def test_a_path_shows_its_segments():
    text = Page(cfl.lambda_path(char_problem("manamana").corpus, k=8, threads=1)).text
    assert "1/644 + 2 λ1optimal" in text


def test_rules_weights_and_directions_are_shown():
    corpus = cfl.Corpus.from_texts(["שלום עולם", "", "a b"], weights=[2, 1, 1])
    problem = cfl.Problem(corpus, forbid=["a b"])
    for shown in problem, cfl.solve(problem, "brute"):
        text = Page(shown).text
        assert all(fact in text for fact in ("forbidden (“a b”)", "weight 2", "empty"))
        assert re.findall(r'<div dir="(\w+)"', shown._repr_html_()) == ["rtl", "ltr", "ltr"]


def test_free_tokens_and_escapes_are_counted_apart_from_the_budget():
    problem = char_problem("ababc", k=2, max_strings=1, free_tokens=True, overlap=False)
    assert "Strings: 1 of at most 1, and 1 free token." in Page(cfl.encode(problem, ["ab"])).text
    assert "0 + 3 free" in Page(cfl.lambda_path(problem, lp=False, threads=1)).text
    escaped = cfl.solve(problem.replace(free_tokens=False, escape=3), "brute")
    assert all(fact in Page(escaped).text for fact in ("ababc", "1, and 1 escape.", "dotted"))
