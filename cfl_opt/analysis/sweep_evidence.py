"""These have moved."""

from ..relaxation.outcome import lp_evidence, lp_figures, proof_by

__all__ = ["lp_evidence", "lp_figures", "proof_by"]
