"""Studies made of many solves: sweeps, paths and the validation of other solvers."""
