"""Plumbing that knows nothing of CFL: arrays, fractions, files, processes and tables."""
