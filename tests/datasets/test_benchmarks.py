import os
from fractions import Fraction

import pandas as pd
import pytest

import cfl_opt as cfl
from cfl_opt.datasets import benchmark

REPLACED = {"dna-c120": "lambda-c120", "imdb-d8": "reviews-d8", "news-d20": "posts-d20"}


@pytest.fixture(scope="module")
def reference(shared):
    return benchmark("reference", shared / "data")


def test_rebuilt_rows_equal_the_reference_instances(reference, shared):
    known = pd.read_csv(shared / "instances" / "optima.csv")
    assert list(reference.columns[:4]) == ["name", "problem", "lower_bound", "best_known"]
    assert list(reference["name"]) == list(known.instance.replace(REPLACED))
    for row, old in zip(reference.itertuples(), known.itertuples(), strict=True):
        assert row.problem.corpus.token_count == row.tokens
        if old.instance not in REPLACED:
            corpus = cfl.read_corpus(shared / "instances" / f"{old.instance}.jsonl")
            assert row.problem == cfl.Problem(corpus, lam=old.lam)
            assert old.lower_bound <= row.lower_bound <= row.best_known <= old.best_known


def test_the_rows_in_their_place_have_the_stated_optima(reference):
    rows = reference[reference["name"].isin(REPLACED.values()) & (reference.lam == "1/4")]
    for row in rows.itertuples():
        assert cfl.solve(row.problem).objective == row.lower_bound == row.best_known


def test_rows_from_another_copy_are_left_out(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("CFL_OPT_DATA", os.fspath(shared / "data"))
    for name in ("imdb-test", "20news-test"):
        (tmp_path / f"{name}.jsonl").write_text('{"id": "a/1", "label": "a", "text": "other"}')
    with pytest.warns(UserWarning, match="is left out"):
        names = set(benchmark("reference", tmp_path)["name"])
    assert names & set(REPLACED.values()) == {"lambda-c120"}


def test_hard_rows_follow_their_recipes(public_data, shared):
    table, known = benchmark("hard"), pd.read_csv(shared / "benchmarks" / "hard.csv")
    for row, old in zip(table.itertuples(), known.itertuples(), strict=True):
        stated = row.name, row.problem.corpus.token_count, row.problem.k, row.problem.lam
        assert stated == (old.name, old.tokens, old.k, Fraction(old.lam))
        assert old.lower_bound <= row.lower_bound <= row.best_known <= old.best_known
    starts = {row.name: row.problem.corpus.string_at(0, 7) for row in table.itertuples()}
    expected = {"run-abc-240": "abcabca", "bases-150": "GGGCGGC", "purines-150": "RRRYRRY"}
    assert {name: "".join(starts[name]) for name in expected} == expected


def test_vocabulary_rows_have_the_published_sizes(public_data):
    sizes = {"pride": (9_430, 711_295), "un": (105_505, 224_133_548)}
    table = benchmark("vocabularies")
    assert list(table.budget) == [256, 768, 3840, 1000, 5000]
    for row in table.itertuples():
        corpus, rules = row.problem.corpus, row.problem.rules
        assert (len(corpus), corpus.lengths @ corpus.weights) == sizes[row.source]
        assert (rules.overlap, rules.free_tokens, rules.max_strings) == (False, True, row.budget)
        assert row.lower_bound < row.best_known < row.peer_tokens


def test_fsst_rows_are_the_published_files_less_their_header(public_data, shared):
    table, known = benchmark("fsst"), pd.read_csv(shared / "benchmarks" / "fsst.csv")
    for row, old in zip(table.itertuples(), known.itertuples(), strict=True):
        assert (row.name, row.problem.corpus.token_count) == (old.name, old.bytes)
        assert (row.fsst_file_bytes, row.optfsst_file_bytes) == (old.fsst, old.optfsst)
        assert old.lower_bound <= row.lower_bound + 20 <= row.best_known + 20 <= old.best_known
