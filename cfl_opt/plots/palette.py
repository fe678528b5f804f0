"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
BLACK, GREY, LIGHT_GREY = "#222222", "#777777", "#E6E6E6"

COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK, YELLOW)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

RARE_COLOUR, ESCAPE_COLOUR = "#999999", "#DDDDDD"
ILP_COLOUR, LP_COLOUR, GAP_COLOUR = BLUE, ORANGE, VERMILION


def string_colour(rank: int, uses: int) -> str:
    """The colour of a dictionary's strings in order of use. One that is used once is grey."""
    return COLOURS[rank % 6] if uses > 1 else RARE_COLOUR
