"""One script for each figure or benchmark. `python -m experiments` runs them all.

A script is a module here with a function `main(argv=None)`. It reads its options with
`common.parser`, and writes a CSV, and usually a figure, with `common.publish`.
"""
