"""The program, written for PuLP and for CVXPY."""
