"""A result is written and read in blocks, and no cut between blocks may show."""

import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from helpers import escape_problems

import cfl_opt as cfl
from cfl_opt._support import files, long_lists
from cfl_opt.core.certificate import Branch, Prices, Proof
from cfl_opt.core.cover import feasible_cover
from cfl_opt.core.spans import tiling
from cfl_opt.formats import cover as cover_format


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(long_lists, "BLOCK_ITEMS", 3)
    monkeypatch.setattr(long_lists, "BLOCK_BYTES", 4)
    monkeypatch.setattr(cover_format, "LAID_AT_ONCE", 2)


def tiled(problem, proof=None):
    cover = feasible_cover(problem, tiling(problem.corpus, problem.k))
    return cfl.Result(problem, cover, None, "encode", "converged", proof=proof)


def as_lists(value):
    return json.loads(json.dumps(value))


@pytest.mark.parametrize("indent", [None, 1])
def test_every_list_comes_back_whole(tiny_blocks, tmp_path, indent):
    for problem in escape_problems(10):
        result, tokens = cfl.solve(problem, "brute"), problem.corpus.token_count
        prices = np.array([*range(tokens - 1), 2**70], dtype=object)
        changes = Prices(np.arange(tokens) * 7, np.arange(tokens)[::-1])
        result = replace(result, proof=Proof(1, (Branch(("a",)), Prices(prices), changes)))
        result.save(file := tmp_path / "result.json")
        saved = json.loads(file.read_text())
        for field in ("dictionary", "pointers", "escapes"):
            assert saved[field] == as_lists(getattr(result, field))
        file.write_text(json.dumps(saved, indent=indent))
        loaded = cfl.Result.load(file)
        assert (loaded.problem, loaded.to_json()) == (problem, saved)
        _, whole, changed = loaded.proof.nodes
        assert (whole.values.tolist(), whole.positions) == (prices.tolist(), None)
        assert np.array_equal(
            (changed.values, changed.positions), (changes.values, changes.positions)
        )


@pytest.mark.parametrize("odd", ["é", "\ud800"])
@pytest.mark.parametrize("name", ["result.json", "result.json.gz"])
def test_tokens_that_look_like_json_stay_tokens(tiny_blocks, tmp_path, odd, name):
    tokens = ["],[", '"],["', "\\", "]],", ",", 7, "7", '\\"], [', odd]
    documents = [[], tokens, [], tokens[::-1], tokens[1:2], tokens[1:], []]
    tiled(cfl.Problem(cfl.Corpus.from_tokens(documents), k=2)).save(tmp_path / name)
    assert cfl.Result.load(tmp_path / name).decode() == tuple(map(tuple, documents))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_result_that_a_shell_has_recoded_opens(tmp_path, encoding):
    result = tiled(cfl.Problem(cfl.Corpus.from_texts(["to be or not"]), k=2))
    (tmp_path / "result.json").write_text(json.dumps(result.to_json()), encoding=encoding)
    assert cfl.check(tmp_path / "result.json").objective == result.objective


def test_only_a_result_may_pass_the_limit_on_files(tmp_path, monkeypatch):
    result = tiled(cfl.Problem(cfl.Corpus.from_texts(["to be or not"]), k=2))
    result.save(file := tmp_path / "result.json")
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    assert cfl.check(file)
    for text, cause in (
        (file.read_text()[:-9], "truncated"),
        (file.read_text().replace("/result", "/other"), "only a result"),
    ):
        file.write_text(text)
        with pytest.raises(cfl.InputError, match=cause):
            cfl.check(file)


def test_memory_grows_with_the_arrays_and_not_with_python_lists(tmp_path, monkeypatch):
    monkeypatch.setattr(long_lists, "BLOCK_ITEMS", 200)
    monkeypatch.setattr(long_lists, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(cover_format, "LAID_AT_ONCE", 200)
    tokens = 20_000
    corpus = cfl.Corpus.from_tokens([np.random.default_rng(0).integers(100, size=tokens).tolist()])
    result = tiled(cfl.Problem(corpus, k=2), Proof(10**6, (Prices(np.arange(tokens)),)))
    peaks = []
    for work in (result.save, cfl.Result.load, lambda file: result.to_json()):
        tracemalloc.start()
        work(tmp_path / "result.json")
        peaks.append(tracemalloc.get_traced_memory()[1] / tokens)
        tracemalloc.stop()
    saving, loading, as_python_lists = peaks
    assert saving < as_python_lists / 5 and loading < 100
