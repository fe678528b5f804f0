"""`fsst train` on the columns of FSST's benchmark, beside FSST's own program and on held-out rows.

Every file is restored by `fsst -d`, which must be on the path, and every bound is confirmed by
`check`. Times are those of whole commands. Sizes are those of whole files. Needs a Unix.
"""

import io
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from cfl_opt.formats.fsst import HEADER_BYTES, block_problem, read_blocks
from experiments import common
from experiments.benchmarks.benchmark_scale import command
from experiments.common import palette

PAGE = "docs/fsst.md"
MINUTES = 15

NAME = "benchmark_fsst"
SECONDS = {"short": 5, "long": 60}
HELD_OUT_SECONDS = 10
SIZE_SLACK, BOUND_SLACK = 0.002, 0.005  # how far from the recorded values a long run may end
TOY = b"".join(b"%d %s street\n" % (n % 3, b"high" if n % 2 else b"mill") for n in range(12))

BY_PARSE, BY_TABLE = "The best parse with FSST's table", "Then our table"
BY_BOTH, BY_TABLE_ALONE = "Both together", "Our table with the longest match"

Table = Sequence[bytes]


def main(argv: common.Argv = None) -> None:
    # The table of `datasets.benchmark("fsst")`, which would also fetch every text.
    known = pd.read_csv(Path(cfl.__file__).parent / "data" / "benchmarks" / "fsst.csv")
    parser = common.parser(__doc__)
    parser.add_argument("--rows", nargs="+", choices=list(known.name), help="only these")
    parser.add_argument("--redraw", type=Path, metavar="CSV", help="draw an earlier run's table")
    options = parser.parse_args(argv)
    if options.redraw:
        return report(pd.read_csv(options.redraw), options.out)
    if options.quick:
        row = trained(TOY, 1) | (compared(TOY, 1) if shutil.which("fsst") else {})
        return common.publish(options.out, NAME, pd.DataFrame([row]))
    if not shutil.which("fsst"):
        raise common.NeedsData("needs the program fsst on the path: build github.com/cwida/fsst")
    known = known[known.name.isin(options.rows or known.name)].reset_index(drop=True)
    folder = options.data and str(options.data)
    cases = [{"source": source, "folder": folder} for source in known.source]
    trained(TOY, 1)  # the first run ever compiles the kernels
    table = known.join(pd.DataFrame(common.saved_rows(measure, cases, options.out)))
    best_known = table.pop("best_known") + HEADER_BYTES
    known_bound = table.pop("lower_bound") + HEADER_BYTES
    table["over_best_known"] = table.long_bytes / best_known - 1
    table["under_known_bound"] = 1 - table.long_bound / known_bound
    table["met"] = (
        (table.over_best_known <= SIZE_SLACK)
        & (table.under_known_bound <= BOUND_SLACK)
        & (table.short_bytes < table[["fsst_bytes", "optfsst_file_bytes"]].min(axis=1))
    )
    print(table.set_index("name").T.to_string())
    report(table, options.out)


def measure(source: str, folder: str | None) -> common.Row:
    text = cfl.datasets.fetch(source, folder).read_bytes()
    runs = {length: trained(text, seconds) for length, seconds in SECONDS.items()}
    ours = {f"{length}_{key}": x for length, row in runs.items() for key, x in row.items()}
    return ours | compared(text, HELD_OUT_SECONDS)


def trained(text: bytes, time_limit: float) -> common.Row:
    """One run of `fsst train`, with its file restored and its bound checked."""
    with tempfile.TemporaryDirectory() as scratch:
        source, packed, saved = (Path(scratch, name) for name in ("text", "fsst", "result.json"))
        source.write_bytes(text)
        flags = [f"--time-limit={time_limit}", f"--output={packed}", f"--result={saved}", "--json"]
        printed, seconds, megabytes = command("fsst", "train", source, *flags)
        checked, check_seconds, _ = command("check", saved, "--require-proof", "--json")
        content, claim, verdict = packed.read_bytes(), json.loads(printed), json.loads(checked)
    ((block, decoded),) = read_blocks(content, "our file")
    assert decoded == text and (not shutil.which("fsst") or run_fsst(content, "-d")[0] == text)
    assert claim["bytes"] == len(content) == verdict["objective"] + HEADER_BYTES
    assert claim["lower_bound"] == verdict["proved_bound"] + HEADER_BYTES
    prefixes = [symbol[:3] for symbol in block.symbols if len(symbol) >= 3]
    return {
        "bytes": len(content),
        "bound": claim["lower_bound"],
        "longest_match": longest_match(text, block.symbols),
        "shared_prefixes": len(prefixes) - len(set(prefixes)),  # symbols that FSST cannot look up
        "seconds": seconds,
        "megabytes": megabytes,
        "check_seconds": check_seconds,
        "stop_reason": claim["stop_reason"],
    }


def compared(text: bytes, time_limit: float) -> common.Row:
    """FSST on the whole text; then both tables from a random half of the rows, on the other half.

    FSST's program cannot encode one text with another's table, so `longest_match` stands in for
    it there. On the whole text the two can be compared.
    """
    contents, seconds = zip(*(run_fsst(text) for _ in range(5)), strict=True)
    whole = table_of(contents[0])
    rows = list(io.BytesIO(text))
    chosen = set(random.Random(0).sample(range(len(rows)), len(rows) // 2))
    seen = b"".join(row for number, row in enumerate(rows) if number in chosen)
    unseen = b"".join(row for number, row in enumerate(rows) if number not in chosen)
    theirs, ours = table_of(run_fsst(seen)[0]), cfl.fsst.train(seen, time_limit=time_limit)
    return {
        "fsst_bytes": len(contents[0]),
        "fsst_seconds": statistics.median(seconds),
        "fsst_longest_match": longest_match(text, whole),
        "fsst_best_parse": best_parse(text, whole),
        "seen_fsst": longest_match(seen, theirs),
        "seen_ours": ours.bytes,
        "unseen_fsst": longest_match(unseen, theirs),
        "unseen_fsst_best_parse": best_parse(unseen, theirs),
        "unseen_ours": best_parse(unseen, ours.tables[0]),
        "unseen_ours_longest_match": longest_match(unseen, ours.tables[0]),
    }


def run_fsst(content: bytes, *flags: str) -> tuple[bytes, float]:
    """What FSST's program writes, and its seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        given, written = Path(scratch, "in"), Path(scratch, "out")
        given.write_bytes(content)
        started = time.perf_counter()
        subprocess.run(["fsst", *flags, given, written], check=True, capture_output=True)
        seconds = time.perf_counter() - started
        return written.read_bytes(), seconds


def table_of(content: bytes) -> Table:
    ((block, _),) = read_blocks(content, "FSST's file")
    return block.symbols


def best_parse(text: bytes, table: Table) -> int:
    codes = cfl.encode(block_problem([text]), table).pointer_cost
    return HEADER_BYTES + sum(map(len, table)) + int(codes)


def longest_match(text: bytes, table: Table) -> int:
    """The file's size if each step takes the longest symbol that fits, as FSST's encoder does."""
    longest_first = map(re.escape, sorted(table, key=len, reverse=True))
    symbols = set(table)
    steps = re.findall(b"|".join([*longest_first, b"."]), text, re.DOTALL)
    return HEADER_BYTES + sum(map(len, table)) + sum(1 if s in symbols else 2 for s in steps)


def report(table: pd.DataFrame, out: Path) -> None:
    """Write the measurements and the figure, and print the results of the page."""
    common.publish(out, NAME, table, draw(table))
    print("\n| Column | Text | FSST | Its ms | OptFSST | Ours, 5 s | Ours, 60 s | Bound |")
    print("|---|" + "--:|" * 7)
    for row in table.to_dict("records"):
        theirs = row["fsst_bytes"], round(1000 * row["fsst_seconds"]), row["optfsst_file_bytes"]
        cells = row["tokens"], *theirs, row["short_bytes"], row["long_bytes"], row["long_bound"]
        print(f"| {row['name']} | {' | '.join(f'{cell:,}' for cell in cells)} |")
    extra_seconds = (table.long_seconds - SECONDS["long"]).max()
    print(
        f"\nOur command ran up to {extra_seconds:.0f} s past its {SECONDS['long']} s, to start and"
        f" to save the proof. It needed up to {table.long_megabytes.max():,.0f} MB.\n\n"
        f"![What the parse and the table save on each column](figures/{NAME}.png)\n\n"
        f"| Saved on FSST's file ([CSV](figures/{NAME}.csv)) | Whole column | Held-out rows |\n"
        "|---|--:|--:|"
    )
    parts = savings(table)
    for name in parts[0]:
        spans = (f"{part[name].min():.1f}% to {part[name].max():.1f}%" for part in parts)
        print(f"| {name} | {' | '.join(spans)} |")


def savings(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """In percent of FSST's file, for each whole column and for its held-out rows."""
    sizes = table.set_index("name")

    def saved(theirs: str, reparsed: str, ours: str, greedy: str) -> pd.DataFrame:
        fewer_bytes = {
            BY_PARSE: sizes[theirs] - sizes[reparsed],
            BY_TABLE: sizes[reparsed] - sizes[ours],
            BY_BOTH: sizes[theirs] - sizes[ours],
            BY_TABLE_ALONE: sizes[theirs] - sizes[greedy],
        }
        return 100 * pd.DataFrame(fewer_bytes).div(sizes[theirs], axis=0)

    return (
        saved("fsst_bytes", "fsst_best_parse", "long_bytes", "long_longest_match"),
        saved("unseen_fsst", "unseen_fsst_best_parse", "unseen_ours", "unseen_ours_longest_match"),
    )


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    figure, axes = common.subplots(1, 2, size=(9.5, 4.2), sharex=True, sharey=True)
    parts, names = savings(table), list(table.name)
    for ax, saved in zip(axes, parts, strict=True):
        ax.barh(names, saved[BY_PARSE], color=palette.ORANGE, label=BY_PARSE)
        ax.barh(names, saved[BY_TABLE], left=saved[BY_PARSE], color=palette.SKY, label=BY_TABLE)
        ax.plot(saved[BY_TABLE_ALONE], names, "o", label=BY_TABLE_ALONE, **_marker(palette.BLACK))
        ax.set_xlabel("saved on FSST's file (%)")
        ax.grid(False, axis="y")
        ax.use_sticky_edges = False  # a marker may lie below 0
    whole, unseen = axes
    room = 100 * (table.long_bytes - table.long_bound) / table.fsst_bytes
    grey = {"color": palette.LIGHT_GREY, "edgecolor": palette.GREY, "linewidth": 0.5}
    whole.barh(names, room, left=parts[0][BY_BOTH], label="Not ruled out by the bound", **grey)
    by_optfsst = 100 - 100 * table.optfsst_file_bytes / table.fsst_bytes
    whole.plot(by_optfsst, names, "D", label="OptFSST", **_marker("white"))
    whole.set_title(f"The whole column, {SECONDS['long']} s")
    unseen.set_title(f"Held-out rows, after {HELD_OUT_SECONDS} s on the other half")
    whole.invert_yaxis()
    figure.legend(*whole.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _marker(colour: str) -> dict[str, Any]:
    return {"markerfacecolor": colour, "markeredgecolor": palette.BLACK}


if __name__ == "__main__":
    main()
