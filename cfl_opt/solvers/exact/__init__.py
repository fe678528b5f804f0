"""The tuned methods, `anytime` and `exact`: dual prices, local search, and branch and cut."""
