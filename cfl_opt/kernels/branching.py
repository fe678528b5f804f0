"""The choice of a string to branch on."""

from .._support.arrays import Floats
from .jit import kernel
from .model import UNDECIDED, WHOLE, Model, Point, length_of
from .working_set import JOINING

LEAST_MOVE, LEAST_SCORE = 0.02, 1e-30
ALL, TRIALS = 0, 2  # in a record of pseudo-costs: the row of all strings, and the column of counts


@kernel
def score_strings(model: Model, point: Point, record: Floats, distance: float, out: Floats) -> None:
    """Forcing a string in or out raises the LP by about a pseudo-cost times a size, which grows
    with how far its z must move and with the text that it lies under.

    `out` starts as zeros. Its rows get each UNDECIDED string's score, and its sizes on either side.
    """
    for p in range(len(point.w)):
        if point.w[p] > JOINING:
            out[1, model.string[p]] += point.w[p] * length_of(model.length_kind[p]) / WHOLE
    for s in range(len(point.z)):
        is_fractional = LEAST_MOVE < point.z[s] < 1 - LEAST_MOVE
        if point.status[s] != UNDECIDED:
            continue
        z = min(max(point.z[s], LEAST_MOVE), 1 - LEAST_MOVE)
        text = (out[1, s] / z + 1e-3) ** 0.75 if is_fractional else 1.0
        out[1, s], out[2, s], out[0, s] = text * (1 - z), text * z, 1 if is_fractional else 1e-6
        for side in range(2):
            usual = record[ALL, side] / record[ALL, TRIALS]
            rate = (record[s, side] + usual) / (record[s, TRIALS] + 1)
            # Rising far past the cutoff is worth no more, and the floor lets one side count alone.
            rise = min(rate * out[1 + side, s] / distance, 1.5) + 0.02
            out[0, s] *= rise if side or not is_fractional else rise**0.6
        if not out[0, s] > 0:  # an UNDECIDED string must win, even if its numbers are NaN
            out[0, s] = LEAST_SCORE
