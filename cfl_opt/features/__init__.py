"""Dictionaries as features. Only the vectorizer needs scikit-learn."""
