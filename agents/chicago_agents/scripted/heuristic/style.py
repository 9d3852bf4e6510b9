"""The settings of `heuristic`, as its compiled rules read them."""

import numpy as np

DISCARD_STYLES = ("balanced", "poker", "tricks")
BALANCED, FOR_POKER, FOR_TRICKS = range(3)

TRICK_STYLES = ("planned", "greedy", "patient")
PLANNED, GREEDY, PATIENT = range(3)

STYLE = np.dtype(
    [("boldness", "f8"), ("discards", "i8"), ("tricks", "i8"), ("lowest_terms", "i8")], align=True
)
