"""Rebuild the bundled suites: python -m experiments.benchmarks.build_suite

Every instance is our own text or a seeded generator's, and every optimum comes with its proof
and its LP.
"""

from collections import Counter
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import cfl_opt as cfl
from cfl_opt import generators
from cfl_opt._support.json_files import header, write_json
from cfl_opt.relaxation.outcome import lp_evidence
from cfl_opt.validation.references import BUNDLED, BUNDLED_LPS, bundled

LAMS = ("1/4", "1", "4")


def corpora() -> dict[str, cfl.Corpus]:
    """In a name, w counts words, c characters and d documents."""
    sample = (files("cfl_opt") / "data" / "sample.txt").read_text(encoding="utf-8")
    paragraphs = sample.split("\n\n")
    return {
        "ferry-c200": cfl.Corpus.from_texts([sample[:200]], unit="char"),
        "ferry-w505": cfl.Corpus.from_texts([sample]),
        "ferry-d4": cfl.Corpus.from_texts(paragraphs[1:5]),
        "fibonacci-c55": generators.fibonacci(55),
        "manamana-d3": cfl.Corpus.from_texts(["manamana", "bananarama", "panamanian"], unit="char"),
        "planted-w400": generators.planted_phrases(400, 200, phrases=12),
        "planted-w1000": generators.planted_phrases(1000, documents=10, seed=1),
        "random2-c50": generators.random_text(50, "ab"),
        "random4-c80": generators.random_text(80, "acgt"),
        "thuemorse-c64": generators.thue_morse(64),
        "zipf-w300": generators.zipf(300, 100),
        "zipf-w1000": generators.zipf(1000, documents=5, seed=1),
    }


def problems() -> dict[str, dict[str, cfl.Problem]]:
    """Each suite's problems, at λ = 1."""
    plain = {name: cfl.Problem(corpus) for name, corpus in corpora().items()}
    words, planted = plain["ferry-w505"], plain["planted-w400"]
    text = words.corpus.documents[0]
    counts = Counter(map(str, text))
    counted = cfl.Corpus.from_texts(list(counts), "byte", weights=list(counts.values()))
    paragraphs = cfl.Corpus.from_tokens(plain["ferry-d4"].corpus.documents, weights=[5, 1, 2, 1])
    pairs = [pair for pair, count in Counter(pairwise(text)).items() if count > 1]
    ruled = {
        "ferry-c200-no-overlap": plain["ferry-c200"].replace(overlap=False),
        "ferry-c200-free-budget": plain["ferry-c200"].replace(free_tokens=True, max_strings=8),
        "ferry-d4-weights": cfl.Problem(paragraphs),
        "ferry-w505-allow": words.replace(allow=[*zip(text), *pairs]),
        "ferry-w505-require-forbid": words.replace(
            require=["the north", "of the"], forbid=["the north bank", "the"]
        ),
        "ferry-vocabulary": cfl.Problem(
            counted, k=8, costs="pointers", overlap=False, free_tokens=True, max_strings=20
        ),
        "fibonacci-c55-no-overlap": plain["fibonacci-c55"].replace(overlap=False),
        "manamana-d3-budget": plain["manamana-d3"].replace(max_strings=6, require=["ana"]),
        "planted-w400-free-tokens": planted.replace(free_tokens=True),
        "random2-c50-budget": plain["random2-c50"].replace(overlap=False, max_strings=4),
    }
    return {"plain": plain, "rules": ruled}


def rebuild(folder: Path, suite: dict[str, cfl.Problem]) -> None:
    folder.mkdir(exist_ok=True)
    for name, problem in suite.items():
        for number, lam in enumerate(LAMS):
            result = cfl.solve(problem.with_lam(lam), prove=True, threads=1)
            verdict = cfl.check(result)
            if not verdict.proved_optimal:
                raise SystemExit(f"{name} at λ = {lam} was not proved:\n{verdict}")
            path = folder / f"{name}.{number}.json"
            replace(result, seconds=0.0, trace=()).save(path)  # so that a rebuild changes nothing
            print(f"{path.name}: {result.objective}, {path.stat().st_size:,} bytes")


def rebuild_relaxations(suite: str) -> None:
    lps = [cfl.relax(result.problem, threads=1) for _, result in bundled(suite)]
    if any(lp.status != "optimal" for lp in lps):
        raise SystemExit(f"an LP of the suite {suite} was not solved")
    write_json(BUNDLED[suite] / BUNDLED_LPS, [header("lp-evidence") | lp_evidence(x) for x in lps])


if __name__ == "__main__":
    for name, suite in problems().items():
        rebuild(BUNDLED[name], suite)
        rebuild_relaxations(name)
