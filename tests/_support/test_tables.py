import csv
from fractions import Fraction
from itertools import product

import pytest
from rich.console import Console

from cfl_opt._support.tables import (
    show_number,
    show_string,
    spreadsheet_cell,
    text_table,
    write_csv,
)

LOOKALIKES = {
    "char": [" ", "␣", "\n", "\\", "n", "\0", "\x1b", "\u200b", "\xa0", "\ud800"],
    "byte": [32, 10, 92, 110, 0, 195, 169],
    "token": ["a", "b", "a b", "", '"a', 'b"', 1, "1", "\n", "\\n", "\u200b", "\\u200b"],
}


@pytest.mark.parametrize("unit", LOOKALIKES)
def test_different_strings_never_look_alike(unit):
    strings = [s for length in (1, 2, 3) for s in product(LOOKALIKES[unit], repeat=length)]
    shown = {show_string(string, unit) for string in strings}
    assert len(shown) == len(strings)
    assert all(text.isprintable() for text in shown)


def test_markup_and_escapes_stay_text_in_a_table():
    console = Console(width=80, color_system=None)
    with console.capture() as captured:
        console.print(text_table(["[b]"], [["[/red]"], [":smile:"], ["\x1b[2J"]]))
    lines = captured.get().split()
    assert (lines[0], lines[2:]) == ("[b]", ["[/red]", ":smile:", r"\x1b[2J"])


def test_formulas_stay_text_in_a_csv(tmp_path):
    cells = ["=1+1", "+1+1", "-x", "@a", "\t=1", "'q", "a,b\n", -1, Fraction(1, 2), None, "\ud800"]
    write_csv(tmp_path / "a.csv", [{"=name": cell, "n": 1} for cell in cells])
    with (tmp_path / "a.csv").open(newline="") as file:
        assert [row[0] for row in csv.reader(file)] == [
            *("'=name", "'=1+1", "'+1+1", "'-x", "'@a", "'\t=1", "''q"),
            *("a,b\n", "-1", "0.5", "", r"\ud800"),
        ]


def test_fractions_are_shown_exactly():
    values = [Fraction(1, 4), Fraction(1, 3), Fraction(10**6), Fraction(1, 10**7)]
    assert list(map(show_number, values)) == ["0.25", "1/3", "1000000", "0.0000001"]


@pytest.mark.parametrize("label", ["-1", "+1", "-0.5", "-0,5", "+1e-3", "-5%", "+", "-"])
def test_a_signed_number_is_no_formula(label):
    assert spreadsheet_cell(label) == label
    assert spreadsheet_cell(f"{label}+A1") == f"'{label}+A1"
