"""Showing a table of either game, as text or as a picture."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from chicago_env.records.record import checked_names
from chicago_env.rendering.text import PLAIN, Style, table_text

__all__ = ["render"]


def render(mode: str, views: Sequence[Any]) -> str | np.ndarray | None:
    """The table with every hand open, from each seat's view. In the dice game one view will do."""
    names = checked_names(None, len(views[0].scores))
    if mode == "rgb_array":
        from chicago_env.rendering.picture import table_picture

        return np.array(table_picture(views, names))
    if mode == "ansi":
        return table_text(views, names, PLAIN)
    print(table_text(views, names, Style.of(sys.stdout)), end="\n\n")
    return None
