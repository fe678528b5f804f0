"""The cheapest cover by one dictionary in exact fractions, for costs that the model has rounded."""

from fractions import Fraction

import numpy as np

from ..._support.arrays import Bools
from ...core.parsing import cheapest_exactly
from ...core.spans import Spans
from ...kernels.model import ALONE, FORMS, PAID
from ..presolve import Presolved


def cheapest_in_fractions(presolved: Presolved, chosen: Bools) -> Spans | None:
    """No cover that keeps to the chosen strings, and pays for them all, costs less."""
    problem, model, text = presolved.problem, presolved.model, presolved.text
    usable = np.flatnonzero(chosen[model.string] | (model.string == PAID))
    starts = presolved.starts[usable]
    spans = text.spread(Spans(starts, presolved.span_lengths(usable)))
    # A string that occurs once in the solver's text is paid for by all copies of its document.
    copies = np.repeat(text.copies, text.lengths)[starts] * (model.form[usable] % FORMS == ALONE)
    places = list(zip(*(part.tolist() for part in spans), strict=True))
    sharers = dict(zip(places, text.spread(Spans(starts, copies)).lengths.tolist(), strict=True))

    def cost(position: int, length: int) -> Fraction:
        presolved.team.checkpoint()
        costs, among = problem.effective_costs, int(sharers[position, length])
        own = problem.lam * costs.pointer_cost(position, length)
        if not among:
            return own
        return own + costs.string_cost(problem.corpus.string_at(position, length)) / among

    path = cheapest_exactly(problem, places, cost)
    return None if isinstance(path, int) else path
