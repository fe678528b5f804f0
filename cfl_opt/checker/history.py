"""What a result says of its own search: the trace and the stop reason."""

import math
from collections.abc import Iterator
from fractions import Fraction

from ..core.result import PRECISION, STOP_REASONS, Result

ROUNDING = Fraction(1, 10**12)  # a trace holds floats


def history_findings(result: Result) -> Iterator[tuple[str, str]]:
    """No point of the trace may claim more than the result, whose own claims are checked."""
    reason, trace = result.stop_reason, result.trace
    if reason not in STOP_REASONS:
        yield "refused", f"{reason!r:.40} is no stop reason"
    elif reason == "proved" and result.status != "optimal":
        yield "refused", "the stop reason is proved, but the lower bound is not the cost"
    elif reason == "precision" and result.objective * (1 - PRECISION) > (result.lower_bound or 0):
        yield "asserted", "the search ended for lack of precision, with a gap above 1 part in 10⁷"
    numbers = [result.seconds, *(number or 0 for point in trace for number in point)]
    if not all(0 <= number < math.inf for number in numbers):
        yield "refused", "the time or the trace has a number that is negative or not finite"
    elif any((p.lower_bound or 0) > (result.lower_bound or 0) * (1 + ROUNDING) for p in trace):
        yield "refused", "the trace has a bound above the result's own"
    elif any(point.objective < result.objective * (1 - ROUNDING) for point in trace):
        yield "refused", "the trace has a cost below the cover's"
