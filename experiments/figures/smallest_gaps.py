"""The shortest strings with an integrality gap, and the largest gap at each length.

Every string is tried at every λ, up to renaming its letters and reading it backwards.
"""

from string import ascii_lowercase

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from experiments import common

PAGE = "docs/gaps.md"
MINUTES = 1.5

LONGEST = {1: 11, 2: 11, 3: 8, 4: 7}  # for each number of distinct letters


def main(argv: common.Argv = None) -> None:
    parser = common.parser(__doc__)
    parser.add_argument("-k", type=int, default=5, help="the longest string of a dictionary")
    options = parser.parse_args(argv)
    cases = [
        {"letters": letters, "length": length, "k": options.k}
        for letters, longest in ({1: 7, 2: 4} if options.quick else LONGEST).items()
        for length in range(letters, longest + 1)
    ]
    table = pd.DataFrame(common.saved_rows(search, cases, options.out))
    common.publish(options.out, "smallest_gaps", table, draw(table))


def distinct_texts(letters: int, length: int) -> list[str]:
    """Texts with exactly this many letters, which first appear in alphabetical order."""
    texts = [""]
    for _ in range(length):
        texts = [t + c for t in texts for c in ascii_lowercase[: min(len(set(t)) + 1, letters)]]
    return [text for text in texts if len(set(text)) == letters and text <= renamed(text[::-1])]


def renamed(text: str) -> str:
    return text.translate(dict(zip(map(ord, dict.fromkeys(text)), ascii_lowercase, strict=False)))


def search(letters: int, length: int, k: int) -> common.Row:
    peaks = {}
    for text in distinct_texts(letters, length):
        path = cfl.lambda_path(cfl.Corpus.from_texts([text], "char"), k, threads=1)
        if path.stop_reason == "interrupted":
            raise KeyboardInterrupt
        peaks[text] = path.max_gap
    widest = max(peaks, key=lambda text: peaks[text].low)
    gapped = [text for text, peak in peaks.items() if peak.low > 0]
    return {
        "letters": letters,
        "length": length,
        "k": k,
        "texts": len(peaks),
        "with_a_gap": len(gapped),
        "largest_gap": float(peaks[widest].low),
        "exactly": f"{peaks[widest].low} at λ = {peaks[widest].lam}" if gapped else None,
        "text": widest if gapped else None,
        "first_gapped_texts": " ".join(gapped[:10]),
        "proved": all(peak.low == peak.high for peak in peaks.values()),
    }


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    figure, (gaps, shares, words) = common.subplots(1, 3, (12, 3.9), width_ratios=(1, 1, 1.05))
    for (letters, rows), marker in zip(table.groupby("letters"), "os^D", strict=False):
        gaps.plot(rows.length, 100 * rows.largest_gap, marker=marker, label=letters)
        shares.plot(rows.length, 100 * rows.with_a_gap / rows.texts, marker=marker)
    gaps.set(xlabel="length", ylabel="largest gap at any λ (%)", title=f"k = {table.k[0]}")
    shares.set(xlabel="length", ylabel="strings with a gap at some λ (%)")
    gaps.legend(title="distinct letters")
    for ax in gaps, shares:
        ax.locator_params(axis="x", integer=True)
    records = table.loc[table.groupby("length").largest_gap.idxmax()].query("with_a_gap > 0")
    words.set(title="The largest gap found at each length")
    words.set_axis_off()
    for line, row in enumerate(records.itertuples()):
        text = f"{row.length:>2}  {row.text:<13}{row.exactly}"
        words.text(0, 0.92 - 0.09 * line, text, family="monospace")
    return figure


if __name__ == "__main__":
    main()
