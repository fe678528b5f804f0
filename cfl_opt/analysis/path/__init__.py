"""Tracing the optimum at every λ, as an exact piecewise linear function."""
