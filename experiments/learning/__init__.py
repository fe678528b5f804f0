"""The paper's claims about features, measured."""
