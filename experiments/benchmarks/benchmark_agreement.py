"""`exact` against `ilp` on seeded mid-size instances, with every proof checked.

It ends with status 1 if any optimum differs, or any bound passes the other's cover.
"""

import random
import sys
from fractions import Fraction
from unittest.mock import patch

import pandas as pd

import cfl_opt as cfl
from cfl_opt import generators
from cfl_opt.analysis.batch import run_rows
from cfl_opt.certificate import Branch, Cuts
from experiments import common

LAMS = ("1/4", "1/3", "1/2", "3/4", "1", "1", "3/2", "2", "3", "4", "1.37", "10")


def main(argv=None):
    options = common.parser(__doc__)
    options.add_argument("--count", type=int, default=2000)
    options.add_argument("--jobs", type=int, default=1)
    args = options.parse_args(argv)
    cases = [{"seed": seed} for seed in range(3 if args.quick else args.count)]
    table = pd.DataFrame(run_rows(compare, cases, folder=args.out / "rows", jobs=args.jobs))
    common.publish(args.out, "benchmark_agreement", table)
    print(f"{len(table)} instances of {table['tokens'].min()} to {table['tokens'].max()} tokens")
    print(table[["both_proved", "agree", "checked", "has_cuts", "has_branches"]].sum().to_string())
    if not table["agree"].all():
        sys.exit(1)


def seeded_problem(seed):
    """Far past what `brute` can do, and as large as `ilp` solves in about a second."""
    rng = random.Random(seed)
    shape = {"seed": seed, "documents": rng.choice((1, 1, 2, 4))}
    corpus = rng.choice(
        (
            generators.random_text(rng.randint(30, 50), "abcd"[: rng.randint(2, 4)], **shape),
            generators.random_text(rng.randint(40, 80), "abcdefgh", **shape),
            generators.zipf(rng.randint(60, 150), rng.randint(20, 100), **shape),
            generators.planted_phrases(rng.randint(60, 150), 60, phrases=6, **shape),
            rng.choice((generators.fibonacci, generators.thue_morse))(rng.randint(30, 50), **shape),
        )
    )
    if rng.random() < 0.2:  # equal documents are merged, which the others never exercise
        corpus = cfl.Corpus.from_tokens([*corpus.documents, corpus.documents[0]])
    custom = {
        "string_cost": lambda s: len(s) + Fraction(random.Random(f"{seed}{s}").randint(0, 6), 3),
        "pointer_cost": lambda *p: Fraction(random.Random(f"{seed}{p}").randint(1, 3), 2),
    }
    costs = rng.choice(({}, {}, {}, {"costs": "constant"}, {"costs": "bits"}, custom))
    return cfl.Problem(corpus, rng.randint(2, 6), rng.choice(LAMS), **costs)


def compare(seed):
    problem = seeded_problem(seed)
    exact = cfl.solve(problem, threads=1, prove=True, seed=seed)
    # Starting an interpreter for each solve would take longer than the solves do.
    with patch("cfl_opt.solvers.ilp.BRIEF_POINTERS", sys.maxsize):
        ilp = cfl.solve(problem, "ilp", threads=1, time_limit=None)
    kinds = set(map(type, exact.proof.nodes))
    return {
        "seed": seed,
        "tokens": problem.corpus.token_count,
        "exact": str(exact.objective),
        "ilp": str(ilp.objective),
        "both_proved": exact.status == ilp.status == "optimal",
        "agree": exact.lower_bound <= ilp.objective and ilp.lower_bound <= exact.objective,
        "checked": cfl.check(exact.to_json(), problem).proved_optimal,
        "has_cuts": Cuts in kinds,
        "has_branches": Branch in kinds,
    }


if __name__ == "__main__":
    main()
