"""The design of the deck: parts, and where each card places them. The origin is a card's centre."""

from typing import NamedTuple

from chicago_env.rendering.courts import JACK, KING, QUEEN
from chicago_env.rendering.shapes import PolicyShape, lozenge, oval, rounded_box, symmetric

WIDTH, HEIGHT = 250, 350
BACK = "back"

COLOURS = {
    "paper": "#fffdf8",
    "edge": "#b5b0a4",
    "line": "#1d2440",
    "red": "#c8202f",
    "blue": "#24509c",
    "gold": "#f2be3c",
    "steel": "#cfd8e3",
    "skin": "#fde6cf",
    "blush": "#f7b9a8",
    "leaf": "#2e8550",
    "panel": "#fbf3dc",
}
SUIT_COLOURS = {
    "c": {"ink": "#17181d", "robe": "#237552", "sleeve": "#c8202f", "hair": "#a9662b"},
    "d": {"ink": "#c8202f", "robe": "#d9532b", "sleeve": "#24509c", "hair": "#7a4424"},
    "h": {"ink": "#c8202f", "robe": "#c8202f", "sleeve": "#24509c", "hair": "#e9a93a"},
    "s": {"ink": "#17181d", "robe": "#24509c", "sleeve": "#c8202f", "hair": "#e9a93a"},
}

_STEM = symmetric("M0 0L3 10C4 32 9 43 19 50L0 50")
_SUITS = {
    "c": oval(0, -27, 23) + oval(-26, 11, 23) + oval(26, 11, 23) + oval(0, 0, 12),
    "d": symmetric("M0 -52C11 -33 24 -16 40 0C24 16 11 33 0 52"),
    "h": symmetric("M0 -24C4 -54 47 -56 47 -20C47 6 14 24 0 50"),
    "s": symmetric("M0 -52C12 -28 45 -12 45 13C45 39 10 42 0 15"),
}
# The ranks are drawn with a pen, so that no font is needed.
_RANKS = {
    "2": "M-11 -11C-11 -24 11 -24 11 -10C11 1 -11 7 -11 20L12 20",
    "3": "M-10 -20L10 -20 -2 -5C16 -7 16 20 0 20C-6 20 -10 18 -12 13",
    "4": "M6 20L6 -20 -13 9 14 9",
    "5": "M10 -20L-8 -20 -10 -2C0 -10 12 -5 12 7C12 22 -6 24 -12 14",
    "6": "M8 -19C-6 -23 -12 -10 -12 6C-12 25 12 25 12 7C12 -9 -8 -9 -12 5",
    "7": "M-12 -20L12 -20C3 -8 -2 5 -3 20",
    "8": oval(0, -11, 9.5, 9) + oval(0, 9, 12, 11),
    "9": "M-8 19C6 23 12 10 12 -6C12 -25 -12 -25 -12 -7C-12 9 8 9 12 -5",
    "T": "M-14 -20L-14 20" + oval(7, 0, 9.5, 20),
    "J": "M-1 -20L13 -20M7 -20L7 9C7 24 -12 24 -12 9",
    "Q": oval(0, -1, 12.5, 19) + "M0 8L14 23",
    "K": "M-11 -20L-11 20M11 -20L-11 6M-2 -4L13 20",
    "A": "M-14 20L0 -20 14 20M-9 8L9 8",
}
_LATTICE = "".join(
    lozenge(15 * x, 20 * y, 11, 15) for x in range(-6, 7) for y in range(-7, 8) if (x + y) % 2 == 0
)

PARTS: dict[str, list[PolicyShape]] = {
    "blank": [PolicyShape(rounded_box(124, 174, 17), "paper", "edge", 2)],
    "panel": [PolicyShape(rounded_box(79, 147, 4), "panel")],
    "frame": [PolicyShape(rounded_box(79, 147, 4), None, "line", 1.8)],
    "wreath": [
        PolicyShape(oval(0, 0, 92, 112), None, "ink", 2.5),
        PolicyShape(oval(0, 0, 85, 105), None, "gold", 3),
    ],
    BACK: [
        PolicyShape(rounded_box(110, 160, 9), "red"),
        PolicyShape(_LATTICE, None, "blush", 1.6),
        PolicyShape(oval(0, 0, 50), "red", "paper", 5),
        PolicyShape("M17 -17C2 -33 -24 -24 -24 0C-24 24 2 33 17 17", None, "paper", 10),
    ],
    "courtJ": JACK,
    "courtQ": QUEEN,
    "courtK": KING,
    **{f"rank{rank}": [PolicyShape(path, None, "ink", 7)] for rank, path in _RANKS.items()},
    **{f"suit{suit}": [PolicyShape(path, "ink")] for suit, path in _SUITS.items()},
}
PARTS["suitc"].append(PolicyShape(_STEM, "ink"))
PARTS["suits"].append(PolicyShape(_STEM, "ink"))

# The pips above the middle, which are repeated upside down, and then those that are not.
_CORNERS, _SIDES = [(-45, -108), (45, -108)], [(-45, 0), (45, 0)]
_FOUR_ROWS = [*_CORNERS, (-45, -36), (45, -36)]
_PIPS = {
    "2": ([(0, -108)], []),
    "3": ([(0, -108)], [(0, 0)]),
    "4": (_CORNERS, []),
    "5": (_CORNERS, [(0, 0)]),
    "6": (_CORNERS, _SIDES),
    "7": (_CORNERS, [*_SIDES, (0, -54)]),
    "8": ([*_CORNERS, (0, -54)], _SIDES),
    "9": (_FOUR_ROWS, [(0, 0)]),
    "T": ([*_FOUR_ROWS, (0, -72)], []),
}

DIE_PIPS = {
    1: [(0, 0)],
    2: [(-1, 1), (1, -1)],
    3: [(-1, 1), (0, 0), (1, -1)],
    4: [(-1, -1), (-1, 1), (1, -1), (1, 1)],
    5: [(-1, -1), (-1, 1), (0, 0), (1, -1), (1, 1)],
    6: [(-1, -1), (-1, 0), (-1, 1), (1, -1), (1, 0), (1, 1)],
}


class Placed(NamedTuple):
    """A part at a place. A negative scale turns it upside down."""

    part: str
    x: float = 0
    y: float = 0
    scale: float = 1


def _both_ways(*upper: Placed) -> list[Placed]:
    return [*upper, *(Placed(part, -x, -y, -scale) for part, x, y, scale in upper)]


def design(card: str) -> list[Placed]:
    """The parts of a card such as `Td`, or of `BACK`, from the bottom layer up."""
    if card == BACK:
        return [Placed("blank"), Placed(BACK)]
    rank, pip = card[0], f"suit{card[1]}"
    if rank in _PIPS:
        size = 0.5 if rank in "9T" else 0.56
        twice, once = ([Placed(pip, x, y, size) for x, y in places] for places in _PIPS[rank])
        middle = _both_ways(*twice) + once
    elif card == "As":
        middle = [Placed("wreath"), Placed(pip, 0, -4, 1.4)]
    elif rank == "A":
        middle = [Placed(pip, scale=1.1)]
    else:
        halves = _both_ways(Placed(f"court{rank}"), Placed(pip, -58, -121, 0.34))
        middle = [Placed("panel"), *halves, Placed("frame")]
    index = _both_ways(Placed(f"rank{rank}", -100, -137, 0.94), Placed(pip, -100, -92, 0.32))
    return [Placed("blank"), *middle, *index]
