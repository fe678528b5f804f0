"""The published solvers and simple baselines, to compare with."""
