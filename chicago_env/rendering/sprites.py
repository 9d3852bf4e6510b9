"""Cards, dice and other small pictures, drawn large and then shrunk for smooth edges."""

import functools

from PIL import Image, ImageDraw, ImageFilter

from chicago_env.rendering.deck import (
    COLOURS,
    DIE_PIPS,
    HEIGHT,
    PARTS,
    SUIT_COLOURS,
    WIDTH,
    Placed,
    design,
)
from chicago_env.rendering.shapes import Point, outlines

_ZOOM = 2
_outlines = functools.cache(outlines)


def _stroke(pen: ImageDraw.ImageDraw, points: list[Point], colour: str, width: float) -> None:
    pen.line(points, colour, max(1, round(width)))
    reach = (width - 1) / 2
    for x, y in points if reach > 1 else ():
        pen.ellipse((x - reach, y - reach, x + reach, y + reach), colour)


def _draw(pen: ImageDraw.ImageDraw, placed: Placed, colours: dict[str, str]) -> None:
    left, top, zoom = WIDTH / 2 + placed.x, HEIGHT / 2 + placed.y, placed.scale * _ZOOM
    for shape in PARTS[placed.part]:
        for piece in _outlines(shape.path):
            points = [(left * _ZOOM + x * zoom, top * _ZOOM + y * zoom) for x, y in piece]
            if shape.fill:
                pen.polygon(points, colours[shape.fill])
            if shape.stroke:
                _stroke(pen, points, colours[shape.stroke], shape.width * abs(zoom))


def large_card(card: str) -> Image.Image:
    image = Image.new("RGBA", (WIDTH * _ZOOM, HEIGHT * _ZOOM))
    pen, colours = ImageDraw.Draw(image), COLOURS | SUIT_COLOURS.get(card[1:], {})
    for placed in design(card):
        _draw(pen, placed, colours)
    return image


@functools.cache
def _medium_card(card: str) -> Image.Image:
    return large_card(card).reduce(_ZOOM)


def _laid_down(image: Image.Image, scale: float, angle: float) -> Image.Image:
    """Turned clockwise, shrunk, and given a shadow."""
    turned = image.rotate(-angle, Image.Resampling.BICUBIC, expand=True)
    size = (round(turned.width * scale), round(turned.height * scale))
    small = turned.resize(size, Image.Resampling.LANCZOS)
    sprite = Image.new("RGBA", (size[0] + 20, size[1] + 20))
    sprite.paste((0, 0, 0, 120), (10, 12), small)
    sprite = sprite.filter(ImageFilter.GaussianBlur(3))
    sprite.alpha_composite(small, (10, 10))
    return sprite


@functools.lru_cache(maxsize=512)
def card_sprite(card: str, width: int, angle: float = 0) -> Image.Image:
    return _laid_down(_medium_card(card), width / WIDTH, angle)


@functools.lru_cache(maxsize=256)
def die_sprite(face: int, width: int, angle: float = 0) -> Image.Image:
    image = Image.new("RGBA", (240, 240))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, 239, 239), 46, "#d5cfc0")
    pen.rounded_rectangle((4, 2, 235, 226), 44, COLOURS["paper"])
    radius, colour = (32, COLOURS["red"]) if face == 1 else (22, "#17181d")
    for column, row in DIE_PIPS[face]:
        x, y = 120 + 60 * column, 115 + 59 * row
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)
    return _laid_down(image, width / 240, angle)


@functools.lru_cache(maxsize=256)
def plate_sprite(width: int, height: int, radius: int, fill: str, rim: str | None) -> Image.Image:
    image = Image.new("RGBA", (4 * width, 4 * height))
    box = (0, 0, 4 * width - 1, 4 * height - 1)
    ImageDraw.Draw(image).rounded_rectangle(box, 4 * radius, fill, rim, 10)
    return image.reduce(4)
