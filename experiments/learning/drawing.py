"""One colour and marker for each feature set, in every figure."""

from ..common import palette

NAMES = [
    "CFL, occurrences",
    "CFL, pointers",
    "5-grams by df",
    "5-grams by χ²",
    "words",
    "all 5-grams",
]
COLOURS = [*palette.COLOURS[: len(NAMES) - 1], "black"]


def name_of(table):
    """CFL is named by how it counts, and a baseline by its kind."""
    return ("CFL, " + table.counts.astype(str)).where(table.counts.notna(), table.kind)


def look_of(name):
    index = NAMES.index(name)
    return {"label": name, "color": COLOURS[index], "marker": "os^vDP"[index]}


def legend_below(figure, *axes, **options):
    entries = {
        label: handle
        for ax in axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=6, **options)
