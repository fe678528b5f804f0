"""One colour and marker for each feature set, in every figure."""

from experiments.common import palette, styled, subplots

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


def describe(row):
    if not row["kind"].startswith("CFL"):
        return row["kind"]
    least = f", used {row['min_uses']:g}+" if row["min_uses"] > 1 else ""
    least += ", uncovered ignored" if row.get("uncovered") == "ignore" else ""
    return f"{row['kind']}, λ = {row['lam']:g}, {row['counts']}{least}, gap ≤ {100 * row['gap']:g}%"


@styled
def dot_chart(table, measures):
    """A panel for each corpus and each of `measures` (column → axis label), a dot for each row."""
    corpora = table.groupby("data", sort=False)
    size = (10, len(measures) * (1 + 0.27 * corpora.size().max()))
    figure, axes = subplots(len(measures), len(corpora), size=size, squeeze=False, sharey=True)
    for panels, (column, label) in zip(axes, measures.items(), strict=True):
        for ax, (data, rows) in zip(panels, corpora, strict=True):
            names, values = [describe(row) for row in rows.to_dict("records")], 100 * rows[column]
            ax.plot(values, names, "o")
            for value, name in zip(values, names, strict=True):
                ax.annotate(f"{value:.1f}", (value, name), (6, -3), textcoords="offset points")
            ax.set(title=data, xlabel=label, xmargin=0.2, ylim=(len(names) - 0.5, -0.5))
    return figure
