"""The upper halves of the court cards, drawn from the card's centre: x to ±79, y up to -145."""

from chicago_env.rendering.shapes import PolicyShape, lozenge, moved, oval, paired, symmetric


def _inked(path: str, fill: str | None = None) -> PolicyShape:
    return PolicyShape(path, fill, "line")


def _dots(fill: str, radius: float, *places: tuple[float, float]) -> PolicyShape:
    return PolicyShape("".join(oval(x, y, radius) for x, y in places), fill, "line", 1)


def _features(lips: bool = True) -> list[PolicyShape]:
    """A face that looks a little to the left."""
    eye = "M-6 0C-3 -3.5 3 -3.5 6 0C3 2.5 -3 2.5 -6 0Z"
    face = [
        PolicyShape(moved(eye, -10, -97) + moved(eye, 7, -97), "paper", "line", 1.2),
        PolicyShape(oval(-11.5, -97.3, 2.3) + oval(5.5, -97.3, 2.3), "line"),
        PolicyShape(
            "M-17 -102C-13 -106 -7 -106 -3.5 -102L-7 -86C-5 -84 -2 -84 1 -86", None, "line", 1.3
        ),
        PolicyShape("M1 -103C5 -106 11 -106 15 -102", None, "line", 1.3),
    ]
    mouth = "M-8 -78C-5 -81 -3 -80 -2 -79.5C0 -80 1 -81 5 -78C2 -74 -5 -74 -8 -78Z"
    return [*face, PolicyShape(mouth, "red")] if lips else face


def _hand(x: float, y: float) -> list[PolicyShape]:
    fist = "M-9 -9C-2 -12 8 -11 9 -7L9 7C6 12 -4 12 -9 8C-13 3 -13 -4 -9 -9Z"
    fingers = "M0 -4.5L9 -4.5M0 0L9 0M0 4.5L9 4.5"
    return [_inked(moved(fist, x, y), "skin"), PolicyShape(moved(fingers, x, y), None, "line", 1.1)]


_FACE = _inked(symmetric("M0 -116L20 -116 20 -92C20 -76 9 -66 0 -66"), "skin")
_NECK = _inked("M-11 -74L-12 -56 12 -56 11 -74Z", "skin")
_ROBE = [
    _inked(symmetric("M0 -60L22 -62C48 -56 70 -46 79 -26L79 0 0 0"), "robe"),
    _inked(paired("M52 -52C64 -46 74 -38 79 -26L79 0 50 0C46 -18 46 -36 52 -52Z"), "sleeve"),
    PolicyShape(paired("M62 -43C57 -30 57 -14 60 0M71 -35C67 -24 68 -12 70 0"), None, "gold", 3),
]
_WAIST = [
    _inked("M-79 -5L79 -5 79 5 -79 5Z", "gold"),
    PolicyShape("".join(lozenge(x, 0, 5, 3.2) for x in range(-70, 71, 14)), "sleeve"),
]

KING = [
    _inked("M55 -40L55 -128 61 -141 67 -128 67 -40Z", "steel"),
    PolicyShape("M61 -130L61 -48", None, "line", 1),
    *_ROBE,
    _inked("M-18 -56L18 -56 18 0 -18 0Z", "gold"),
    PolicyShape(lozenge(0, -31, 8, 8) + lozenge(0, -14, 8, 8), "sleeve", "line", 1),
    _inked(paired("M18 -64L42 -57C35 -38 33 -18 34 0L14 0C13 -22 13 -44 18 -64Z"), "paper"),
    PolicyShape(
        paired(lozenge(28, -48, 2, 4.5) + lozenge(21, -33, 2, 4.5) + lozenge(26, -17, 2, 4.5)),
        "line",
    ),
    _inked(symmetric("M0 -114L23 -114C32 -102 27 -88 34 -76C40 -63 26 -56 19 -65L0 -65"), "steel"),
    PolicyShape(paired("M24 -104C27 -94 23 -86 29 -74C31 -68 27 -66 25 -68"), None, "line", 1),
    _FACE,
    _inked(symmetric("M0 -80C8 -82 14 -80 20 -90C23 -70 14 -52 0 -42"), "steel"),
    PolicyShape(paired("M6 -68C7 -62 5 -56 3 -52M13 -72C14 -66 12 -61 10 -58"), None, "line", 1),
    PolicyShape(oval(-2, -75, 5, 2.4), "red"),
    _inked(moved(paired("M0 -83C6 -85 10 -78 17 -78C14 -72 4 -74 0 -79Z"), -2), "paper"),
    *_features(lips=False),
    _inked(symmetric("M0 -136C14 -136 24 -130 24 -116L0 -116"), "robe"),
    _inked(symmetric("M0 -138L9 -124 17 -135 22 -123 33 -134 24 -112 0 -112"), "gold"),
    _inked("M-24 -117L24 -117 23 -108 -23 -108Z", "gold"),
    _dots("paper", 2.8, (0, -139), (17, -136), (-17, -136), (33, -135), (-33, -135)),
    _dots("red", 2.4, (0, -112.5), (13, -112.5), (-13, -112.5)),
    _inked("M57 -44L65 -44 65 -14 57 -14Z", "gold"),
    _inked("M46 -52C54 -48 68 -48 76 -52L76 -45C68 -41 54 -41 46 -45Z", "gold"),
    _dots("gold", 5, (61, -13)),
    *_hand(61, -29),
    *_WAIST,
]

QUEEN = [
    _inked(symmetric("M0 -122L24 -120C40 -104 38 -78 48 -52L0 -50"), "sleeve"),
    *_ROBE,
    _inked(symmetric("M0 -60L30 -60C28 -36 22 -16 16 0L0 0"), "gold"),
    _inked(symmetric("M0 -44L17 -44 8 0 0 0"), "sleeve"),
    PolicyShape("M-14 -36L12 -26 -10 -17 8 -8M14 -36L-12 -26 10 -17 -8 -8", None, "paper", 1.4),
    PolicyShape(
        paired(lozenge(39, -42, 3, 5) + lozenge(37, -28, 3, 5) + lozenge(34, -14, 3, 5)), "gold"
    ),
    _inked(symmetric("M0 -74L9 -74C9 -64 12 -62 24 -59C21 -45 10 -39 0 -39"), "skin"),
    _dots("paper", 2.3, (-12, -60), (-9, -55.5), (-5, -52.5), (5, -52.5), (9, -55.5), (12, -60)),
    PolicyShape(lozenge(0, -49, 3.5, 5), "red", "line", 1),
    _inked(symmetric("M0 -116L19 -116 19 -94C19 -78 8 -68 0 -68"), "skin"),
    PolicyShape(oval(-13, -86, 3.6, 2.8) + oval(10, -86, 4.4, 3), "blush"),
    *_features(),
    _inked(
        paired(
            "M0 -118L22 -118C32 -104 26 -90 31 -78C36 -66 32 -56 23 -54"
            "C26 -64 16 -72 18 -84C20 -98 16 -108 0 -113Z"
        ),
        "hair",
    ),
    PolicyShape(paired("M14 -113C27 -102 20 -90 25 -78C28 -70 29 -66 27 -61"), None, "line", 1),
    _inked(
        symmetric(
            "M0 -138C3 -128 9 -124 14 -134C15 -125 22 -123 28 -131L22 -114C14 -117 6 -118 0 -118"
        ),
        "gold",
    ),
    _dots("paper", 2.8, (0, -139), (14, -135), (-14, -135), (28, -132), (-28, -132)),
    _dots("red", 2.2, (0, -123), (13, -121), (-13, -121)),
    PolicyShape("M60 -16C58 -40 64 -60 62 -84", None, "leaf", 3),
    PolicyShape("M61 -52C64 -62 70 -66 76 -66C76 -58 70 -52 61 -52Z", "leaf", "line", 1),
    _dots("red", 5.6, (62, -98), (69.5, -92.5), (66.7, -83.5), (57.3, -83.5), (54.5, -92.5)),
    _dots("gold", 4, (62, -90)),
    *_hand(60, -29),
    *_WAIST,
]

JACK = [
    _inked(
        "M54 -118C48 -122 46 -114 43 -122C40 -112 40 -100 44 -92C46 -100 50 -98 56 -104Z", "steel"
    ),
    _inked("M61 -143L67 -124 61 -116 55 -124ZM64 -115L77 -110 64 -105Z", "steel"),
    *_ROBE,
    _inked("M-14 -56L14 -56 14 0 -14 0Z", "paper"),
    PolicyShape(
        "".join(moved("M-13 0L0 7 13 0", 0, y) for y in (-46, -35, -24, -13)), None, "sleeve", 3.4
    ),
    _inked(paired("M14 -58L24 -60 24 0 14 0Z"), "gold"),
    PolicyShape(paired("".join(oval(35, y, 2.6) for y in (-44, -30, -16))), "gold"),
    _inked(symmetric("M0 -114L24 -114C30 -102 27 -94 32 -84C38 -72 24 -64 17 -74L0 -74"), "hair"),
    PolicyShape(paired("M24 -104C25 -96 23 -92 27 -83C30 -76 25 -73 23 -77"), None, "line", 1),
    _NECK,
    _inked(paired("M0 -56L13 -68 32 -59 16 -44Z"), "paper"),
    _FACE,
    *_features(),
    _inked("M4 -128C12 -146 34 -146 46 -134C34 -136 22 -132 14 -122Z", "paper"),
    _inked("M-23 -112C-42 -116 -38 -132 -16 -135C6 -138 36 -130 32 -118L23 -112Z", "robe"),
    _inked("M-24 -118C-10 -121 10 -121 24 -118L23 -109C10 -112 -10 -112 -23 -109Z", "gold"),
    _dots("sleeve", 2.2, (0, -115.7), (13, -115), (-13, -115)),
    _inked("M58 -118L64 -118 64 -4 58 -4Z", "gold"),
    *_hand(61, -29),
    *_WAIST,
]
