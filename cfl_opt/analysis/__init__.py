"""Studies made of many solves: sweeps and paths."""
