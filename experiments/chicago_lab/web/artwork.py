"""The deck of the rendered table, as SVG definitions for the page."""

import functools

from chicago_env.cards.notation import CARDS
from chicago_env.rendering.deck import BACK, COLOURS, PARTS, SUIT_COLOURS, Placed, design
from chicago_env.rendering.shapes import PolicyShape


def _colour(name: str | None) -> str:
    return "none" if name is None else COLOURS.get(name, f"var(--{name})")


def _path(shape: PolicyShape) -> str:
    pen = f";stroke:{_colour(shape.stroke)};stroke-width:{shape.width:g}" if shape.stroke else ""
    return f'<path d="{shape.path}" style="fill:{_colour(shape.fill)}{pen}"/>'


def _use(placed: Placed) -> str:
    part, x, y, scale = placed
    place = (
        f' transform="translate({x:g} {y:g}) scale({scale:g})"' if placed != Placed(part) else ""
    )
    return f'<use href="#{part}"{place}/>'


@functools.cache
def deck_definitions() -> str:
    """A group `card-As` for each card, and `card-back`, centred on the origin."""
    groups = [f'<g id="{part}">{"".join(map(_path, PARTS[part]))}</g>' for part in PARTS]
    for card in (*CARDS, BACK):
        colours = ";".join(f"--{n}:{c}" for n, c in SUIT_COLOURS.get(card[1:], {}).items())
        parts = "".join(map(_use, design(card)))
        groups.append(f'<g id="card-{card}" style="{colours}">{parts}</g>')
    return "\n".join(groups)
