"""Users' names in plots, in any script, whichever fonts Matplotlib happens to know."""

import contextlib
import functools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from chicago_env.rendering.labels import columns_of, short_labels

_LABEL_COLUMNS = 40
_MARK = "_user"  # the underscore keeps it out of legends


def labels_for(names: Sequence[str], columns: int = _LABEL_COLUMNS) -> list[str]:
    printable = ["".join(c if c.isprintable() else " " for c in name) for name in names]
    return short_labels(printable, columns)


def as_label(text: Text, label: str, size: float = 9) -> None:
    """Show a user's words, which are never read as a formula."""
    text.set(text=label, parse_math=False, label=_MARK, fontsize=size)


@functools.cache
def _letters_of(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # it was removed or damaged after Matplotlib listed it
        return frozenset()


def _missing(text: Text) -> set[int]:
    usual = _letters_of(font_manager.findfont(text.get_fontproperties()))
    return set(map(ord, text.get_text().replace("\n", ""))) - usual


def _font_with(letters: set[int]) -> str | None:
    fonts = font_manager.fontManager.ttflist
    upright = (
        f for f in fonts if (f.style, f.weight) == ("normal", 400) and "Resort" not in f.name
    )
    ranked = sorted(upright, key=lambda font: ("Sans" not in font.name, font.name))
    return next((font.name for font in ranked if letters <= _letters_of(font.fname)), None)


class Lettering:
    """Lays a figure out once, with room for the labels that its font cannot draw."""

    def __init__(self, figure: Figure) -> None:
        self._labels = [text for text in figure.findobj(Text) if text.get_label() == _MARK]
        self._foreign = {text: text.get_text() for text in self._labels if _missing(text)}
        self.remark = ""
        for text, words in self._foreign.items():
            text.set_text("0" * columns_of(words))
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for text, words in self._foreign.items():
            text.set_text(words)

    @contextlib.contextmanager
    def for_a_browser(self) -> Iterator[dict[str, Any]]:
        """The style in which the browser draws the text, with fonts of its own, if need be."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            yield {"svg.fonttype": "none"} if self._foreign else {}

    def for_print(self) -> dict[str, Any]:
        """Give each such label a font that has its letters, or else a number. Returns the style."""
        style = {}
        for text in self._foreign:
            if font := _font_with(_missing(text)):
                text.set_fontfamily([*text.get_fontfamily(), font])
                style = {"pdf.fonttype": 3}  # most such fonts cannot be embedded as TrueType
            else:
                text.set_text(f"[{self._labels.index(text) + 1}]")
                self.remark = " The PDF numbers the labels that it has no font for, in order."
        return style
