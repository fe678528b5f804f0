"""Rebuild the suite that the package bundles: python -m experiments.build_suite

Every instance is our own text or a seeded generator's, and every optimum comes with its proof.
"""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import cfl_opt as cfl
from cfl_opt import generators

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


def rebuild(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, corpus in corpora().items():
        for number, lam in enumerate(LAMS):
            result = cfl.solve(cfl.Problem(corpus, lam=lam), prove=True, threads=1)
            verdict = cfl.check(result)
            if not verdict.proved_optimal:
                raise SystemExit(f"{name} at λ = {lam} was not proved:\n{verdict}")
            path = folder / f"{name}.{number}.json"
            replace(result, seconds=0.0, trace=()).save(path)  # so that a rebuild changes nothing
            print(f"{path.name}: {result.objective}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    rebuild(Path(cfl.__file__).parent / "data" / "suite")
