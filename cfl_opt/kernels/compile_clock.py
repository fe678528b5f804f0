"""Time spent compiling, which no time limit counts. Importing this does not load numba."""

seconds = 0.0
