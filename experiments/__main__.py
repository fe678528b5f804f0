"""Run every script that draws a figure, or those that are named.

Benchmarks need a quiet machine, so they run only by name or under --quick.
"""

import pkgutil
import sys
import time
from importlib import import_module

from experiments import GROUPS
from experiments.common import NeedsData, parser


def script_names() -> list[str]:
    modules = pkgutil.iter_modules(GROUPS)
    names = (module.name for module in modules if not module.name.startswith("_"))
    return [name for name in names if hasattr(import_module(f"experiments.{name}"), "main")]


def main(argv: list[str] | None = None) -> None:
    known = script_names()
    options = parser(__doc__)
    options.add_argument("names", nargs="*", help=f"any of {', '.join(known)}")
    given = options.parse_args(argv)
    if unknown := sorted(set(given.names) - set(known)):
        options.error(f"there is no script {unknown[0]}: choose from {', '.join(known)}")
    by_default = [name for name in known if given.quick or not name.startswith("benchmark_")]
    handed_on = [f"--out={given.out}"]
    handed_on += ["--quick"] if given.quick else []
    handed_on += [f"--data={given.data}"] if given.data else []
    for name in given.names or by_default:
        started = time.perf_counter()
        try:
            import_module(f"experiments.{name}").main(handed_on)
        except NeedsData as reason:
            if given.names:
                raise
            print(f"{name}: skipped: {reason}", file=sys.stderr)
        else:
            print(f"{name}: {time.perf_counter() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
