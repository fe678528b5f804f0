"""Judging other solvers against the optimum."""
