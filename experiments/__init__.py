"""One script for each figure, table or benchmark. `python -m experiments --list` names them.

A script is a module of one of the GROUPS with a function `main(argv=None)` and two literal
constants: `PAGE`, the page that shows its results, such as "docs/results.md", and `MINUTES`, the
rough time of a full run on one core. It reads its options with `common.parser`, takes public texts
from `cfl_opt.datasets`, wraps long loops in `common.progress`, and writes a CSV, and usually a
figure, with `common.publish`.
"""

from pathlib import Path

GROUPS = [str(Path(__file__).with_name(name)) for name in ("figures", "benchmarks", "learning")]
__path__ += GROUPS  # so that `python -m experiments.NAME` needs no group
