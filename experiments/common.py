"""What the scripts share: their options, the project's style, and how results are written."""

import argparse
import os
import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

import cfl_opt as cfl
from cfl_opt._support.files import require_writable
from cfl_opt._support.tables import write_csv
from cfl_opt.plots import palette
from cfl_opt.plots.style import log_scale, styled, subplots

__all__ = [
    "NeedsData",
    "log_scale",
    "machine_labels",
    "palette",
    "parser",
    "publish",
    "styled",
    "subplots",
]

LIBRARIES = ("cfl-opt", "highspy", "numba", "numpy")


class NeedsData(SystemExit):
    """A full run needs `--data`. It ends a script, and `python -m experiments` goes on."""


def parser(description: str | None) -> argparse.ArgumentParser:
    """The options of every script. A script may add its own, each with a default."""
    options = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("--quick", action="store_true", help="a run of seconds, on tiny inputs")
    options.add_argument("--out", type=_folder, default="out", help="the folder for results")
    options.add_argument("--data", type=Path, help="where the corpora are, if a script needs any")
    return options


def machine_labels() -> dict[str, str]:
    """Columns that say where a row was measured."""
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return {
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "versions": f"Python {platform.python_version()}, {libraries}",
    }


def publish(out: Path, name: str, table: pd.DataFrame, figure: Figure | None = None) -> None:
    """Write `name`.csv, with the machine's labels on every row, and `name`.png into `out`."""
    labels = {column: label for column, label in machine_labels().items() if column not in table}
    cells = table.assign(**labels).astype(object)
    write_csv(out / f"{name}.csv", cells.where(cells.notna(), None).to_dict("records"))
    print(f"wrote {out / name}.csv")
    if figure is not None:
        cfl.plots.save(figure, out / f"{name}.png")
        pyplot.close(figure)
        print(f"wrote {out / name}.png")


def _folder(name: str) -> Path:
    """Made and tried now, not after a long run."""
    try:
        require_writable(Path(name, "results.csv"))
    except cfl.InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return Path(name)
