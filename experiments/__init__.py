"""One script for each figure or benchmark. `python -m experiments` runs them all.

A script is a module of one of the GROUPS with a function `main(argv=None)`. It reads its options
with `common.parser`, and writes a CSV, and usually a figure, with `common.publish`.
"""

from pathlib import Path

GROUPS = [str(Path(__file__).with_name(name)) for name in ("figures", "benchmarks", "learning")]
__path__ += GROUPS  # so that `python -m experiments.NAME` needs no group
