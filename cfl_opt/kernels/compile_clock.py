"""Time spent compiling, which no time limit counts. Importing this does not load numba."""

seconds = 0.0
depth = 0  # compilations under way: they nest, and numba's lock lets in one thread at a time
