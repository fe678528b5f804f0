"""How the solve of a user's model can end."""

from typing import Literal

from ..errors import InputError

Status = Literal["optimal", "feasible", "infeasible", "unbounded", "unknown"]
UNBOUNDED = "the changed model is unbounded: bound each variable that you added to its objective"


def refusal(error: Exception) -> InputError:
    """A library's complaint about a model, a solver or its options, on one line."""
    return InputError(f"the solver cannot run: {' '.join(str(error).split()):.300}")
