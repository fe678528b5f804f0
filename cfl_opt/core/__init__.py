"""What a user holds: a corpus, a problem, a result with its proof, and a path in λ."""
