"""The vectorizer's and the command's defaults, chosen by experiments/learning_defaults.py."""

LAM = 0.25
GAP = 0.03
MIN_USES = 1
COUNTS = ("occurrences", "pointers")  # the first is the default
