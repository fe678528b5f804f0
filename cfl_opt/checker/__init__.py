"""The checker. It computes with integers only, and shares no code with solvers or kernels."""
