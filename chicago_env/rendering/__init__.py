"""Showing a table of either game, as text or as a picture."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from chicago_env.checks import one_of
from chicago_env.records.record import checked_names
from chicago_env.rendering.text import PLAIN, Style, table_text

RENDER_MODES = ("ansi", "human", "rgb_array")

__all__ = ["RENDER_MODES", "render"]


def render(
    mode: str, views: Sequence[Any], names: Sequence[str] | None = None
) -> str | np.ndarray | None:
    """The table with every hand open, from each seat's view. In the dice game one view will do."""
    mode = one_of("render mode", mode, RENDER_MODES)
    names = checked_names(names, len(views[0].scores))
    if mode == "rgb_array":
        from chicago_env.rendering.picture import table_picture

        return np.array(table_picture(views, names))
    if mode == "ansi":
        return table_text(views, names, PLAIN)
    print(table_text(views, names, Style.of(sys.stdout)), end="\n\n")
    return None
