"""`relax`: the LP's value, from the CVXPY model and the price iteration."""
