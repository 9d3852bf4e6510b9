"""Vector shapes, written as SVG paths so that a web page and a picture can draw the same cards."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Point = tuple[float, float]

_CURVE_STEPS = 14


class PolicyShape(NamedTuple):
    """A path of absolute M, L, C and Z commands. Its colours are names from a palette."""

    path: str
    fill: str | None = None
    stroke: str | None = None
    width: float = 1.6


def _commands(path: str) -> Iterator[tuple[str, list[Point]]]:
    for command, text in re.findall(r"([MLCZ])([^MLCZ]*)", path):
        numbers = [float(number) for number in text.split()]
        yield command, list(zip(numbers[::2], numbers[1::2], strict=True))


def moved(path: str, x: float = 0, y: float = 0, flip: int = 1) -> str:
    """The path shifted, after a mirroring from left to right if `flip` is -1."""
    return "".join(
        command + " ".join(f"{flip * px + x:g} {py + y:g}" for px, py in points)
        for command, points in _commands(path)
    )


def paired(path: str) -> str:
    """The path and its mirror image."""
    return path + moved(path, flip=-1)


def symmetric(half: str) -> str:
    """A closed outline from its one half, which starts and ends on the vertical axis."""
    steps = [(c, p[i : i + n]) for c, p in _commands(half) for n in [3 if c == "C" else 1]
             for i in range(0, len(p), n)]  # fmt: skip
    back = ""
    for (_, before), (command, points) in zip(steps[-2::-1], steps[:0:-1], strict=True):
        back += command + " ".join(f"{-x:g} {y:g}" for x, y in [*points[-2::-1], before[-1]])
    return f"{half}{back}Z"


def oval(x: float, y: float, wide: float, high: float | None = None) -> str:
    a, b = wide, high or wide
    c, d = round(0.5523 * a, 2), round(0.5523 * b, 2)
    return moved(symmetric(f"M0 {-b}C{c} {-b} {a} {-d} {a} 0C{a} {d} {c} {b} 0 {b}"), x, y)


def lozenge(x: float, y: float, wide: float, high: float) -> str:
    return moved(f"M0 {-high}L{wide} 0 0 {high} {-wide} 0Z", x, y)


def rounded_box(wide: float, high: float, radius: float) -> str:
    """Centred on the origin, reaching `wide` and `high` to each side."""
    near = round(0.45 * radius, 2)
    return symmetric(
        f"M0 {-high}L{wide - radius} {-high}"
        f"C{wide - near} {-high} {wide} {near - high} {wide} {radius - high}L{wide} {high - radius}"
        f"C{wide} {high - near} {wide - near} {high} {wide - radius} {high}L0 {high}"
    )


def outlines(path: str) -> list[list[Point]]:
    """Each piece of the path as a line through many points."""
    pieces: list[list[Point]] = []
    for command, points in _commands(path):
        if command == "M":
            pieces.append(points)
        elif command == "C":
            for start in range(0, len(points), 3):
                pieces[-1] += _curve(pieces[-1][-1], *points[start : start + 3])
        else:
            pieces[-1] += points or pieces[-1][:1]
    return pieces


def _curve(*controls: Point) -> list[Point]:
    points = []
    for step in range(1, _CURVE_STEPS + 1):
        t = step / _CURVE_STEPS
        weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
        x, y = (sum(w * p[axis] for w, p in zip(weights, controls, strict=True)) for axis in (0, 1))
        points.append((x, y))
    return points
