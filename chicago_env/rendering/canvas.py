"""The green table that both games are drawn on."""

import functools
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from chicago_env.rendering.sprites import plate_sprite

WIDTH, HEIGHT = 1152, 768
WHITE, PALE, GOLD, DARK = "#ffffff", "#c4e3d0", "#f6cb55", "#10261d"
SHADE = "#06231ac0"


@functools.cache
def _font(size: int) -> Any:
    """The font that comes inside Pillow, so that every system draws the same picture."""
    return ImageFont.load_default(size)


@functools.cache
def _felt() -> Image.Image:
    y, x = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    distance = ((x**2 + y**2) / 2)[..., None] ** 0.8
    lit = np.array([32, 128, 84]) * (1 - distance) + np.array([11, 66, 45]) * distance
    felt = Image.fromarray(lit.round().astype(np.uint8))
    rail = Image.new("RGBA", (2 * WIDTH, 2 * HEIGHT), "#2b1a10")
    pen = ImageDraw.Draw(rail)
    layers = ["#6a4226", "#835533", "#835533", "#6a4226", "#c79b4e", "#00000050", "#00000028"]
    for step, colour in enumerate([*layers, "#00000000"]):
        inset = 4 * step
        box = (inset, inset, rail.width - 1 - inset, rail.height - 1 - inset)
        pen.rounded_rectangle(box, 64 - inset, colour)
    rail = rail.reduce(2)
    felt.paste(rail, mask=rail)
    return felt


class Canvas:
    """Everything is placed by its centre, unless an anchor says otherwise."""

    def __init__(self) -> None:
        self.image = _felt().copy()
        self._pen = ImageDraw.Draw(self.image)

    def put(self, sprite: Image.Image, x: float, y: float) -> None:
        corner = (round(x - sprite.width / 2), round(y - sprite.height / 2))
        self.image.paste(sprite, corner, sprite)

    def plate(
        self, x: float, y: float, size: tuple[int, int], fill: str = SHADE, rim: str | None = None
    ) -> None:
        self.put(plate_sprite(*size, min(18, size[1] // 2), fill, rim), x, y)

    def write(
        self,
        text: str,
        x: float,
        y: float,
        size: int,
        colour: str = WHITE,
        anchor: str = "mm",
        room: float = WIDTH,
    ) -> None:
        """Text that is cut short where it would be wider than `room`."""
        font, kept = _font(size), text[:200]
        while kept and font.getlength(text) > room:
            kept = kept[:-1]
            text = f"{kept}.."
        self._pen.text((x, y), text, colour, font, anchor)

    def badge(self, text: str, x: float, y: float, fill: str, colour: str) -> None:
        self.plate(x, y, (max(26, round(_font(15).getlength(text)) + 16), 26), fill)
        self.write(text, x, y, 15, colour)

    def title(self, stage: str, doing: str) -> None:
        self.write(stage, 44, 56, 30, anchor="lm")
        self.write(doing[:1].upper() + doing[1:], 44, 88, 19, PALE, "lm", room=290)
