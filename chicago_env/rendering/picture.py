"""The table as a picture. Only this module and those below it import Pillow."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PIL import Image

from chicago_env.cards.view import View
from chicago_env.cards.wording import goal
from chicago_env.dice.view import DiceView
from chicago_env.rendering.canvas import DARK, GOLD, HEIGHT, PALE, SHADE, WHITE, WIDTH, Canvas
from chicago_env.rendering.captions import cards_played, claims, headline, open_cards
from chicago_env.rendering.deck import BACK, COLOURS
from chicago_env.rendering.sprites import card_sprite, die_sprite

_MIDDLE = (WIDTH // 2, HEIGHT // 2)
_CARD, _SMALL_CARD = 104, 56
_MOST_DICE_SEATS = 12


class _Place(NamedTuple):
    hand: tuple[int, int]
    plate: tuple[int, int]
    played: tuple[int, int]
    trick: tuple[int, int, int]  # from the middle, and the card's angle


_SOUTH = _Place((576, 596), (576, 712), (790, 622), (8, 34, 3))
_WEST = _Place((206, 340), (206, 456), (206, 540), (-116, 0, -7))
_NORTH = _Place((576, 174), (576, 56), (790, 160), (-8, -34, -3))
_EAST = _Place((946, 340), (946, 456), (946, 540), (116, 0, 7))
_PLACES = {
    2: (_SOUTH._replace(trick=(56, 14, 5)), _NORTH._replace(trick=(-56, -14, -5))),
    3: (
        _SOUTH,
        _Place((280, 222), (280, 338), (240, 422), (-92, -44, -7)),
        _Place((872, 222), (872, 338), (912, 422), (92, -44, 7)),
    ),
    4: (_SOUTH, _WEST, _NORTH, _EAST),
}


def table_picture(views: Sequence[Any], names: Sequence[str]) -> Image.Image:
    canvas = Canvas()
    canvas.title(*headline(views[0], names))
    if isinstance(views[0], View):
        _draw_cards(canvas, views, names)
    else:
        _draw_dice(canvas, views[0], names)
    return canvas.image


def _draw_cards(canvas: Canvas, views: Sequence[View], names: Sequence[str]) -> None:
    view, places = views[0], _PLACES[len(names)]
    # A finished trick stays on the table until the next card is led.
    trick = view.trick or view.plays[-len(names) :]
    for own, place, name in zip(views, places, names, strict=True):
        for slot, card in enumerate(own.hand):
            offset = slot - (len(own.hand) - 1) / 2
            x, y = place.hand[0] + 46 * offset, place.hand[1] + 2.6 * offset**2 - 6
            canvas.put(card_sprite(card, _CARD, 6 * offset), x, y)
        earlier = [card for card in cards_played(view, own.seat) if (own.seat, card) not in trick]
        _row(canvas, earlier, *place.played)
        _seat_plate(canvas, own, name, *place.plate)
    for seat, card in trick:
        x, y, angle = places[seat].trick
        canvas.put(card_sprite(card, _CARD, angle), _MIDDLE[0] + x, _MIDDLE[1] + y)
    if not trick:
        for depth in range(3):
            canvas.put(card_sprite(BACK, _CARD, 90), _MIDDLE[0] - 2 * depth, _MIDDLE[1] - 2 * depth)
    if view.phase == "open":
        canvas.put(card_sprite(view.opened[-1][2], _CARD, 4), _MIDDLE[0] + 20, _MIDDLE[1] - 8)
    for index, (words, card) in enumerate(open_cards(view, names)[-4:]):
        canvas.write(f"{words} {card}", WIDTH - 44, 664 + 21 * index, 15, PALE, "rm", room=220)
    for index, (seat, cards) in enumerate(view.shown):
        x = 112 + 160 * index
        canvas.write(f"{names[seat]} showed", x, 644, 15, PALE, room=150)
        _row(canvas, cards, x, 698)
    canvas.write(goal(view.rules), WIDTH - 44, 52, 19, PALE, "rm")


def _row(canvas: Canvas, cards: Sequence[str], x: int, y: int) -> None:
    for slot, card in enumerate(cards):
        canvas.put(card_sprite(card, _SMALL_CARD), x + 21 * (slot - (len(cards) - 1) / 2), y)


def _rim(view: Any, seat: int) -> str | None:
    return GOLD if seat in (view.turn, view.winner) else None


def _seat_plate(canvas: Canvas, view: View, name: str, x: int, y: int) -> None:
    seat = view.seat
    drew = ", ".join(map(str, view.drawn[seat]))
    facts = ["may not draw" if view.locked[seat] else drew and f"drew {drew}", *claims(view, seat)]
    details = "  ·  ".join(filter(None, facts))
    canvas.plate(x, y, (308, 58), rim=_rim(view, seat))
    canvas.write(name, x - 138, y - 11 * bool(details), 20, anchor="lm", room=200)
    canvas.write(details, x - 138, y + 13, 14, PALE, "lm", room=236)
    canvas.write(str(view.scores[seat]), x + 140, y, 30, GOLD, "rm")
    if seat == view.dealer:
        canvas.badge("D", x - 154, y - 25, COLOURS["paper"], DARK)
    if seat == view.caller:
        canvas.badge("CHICAGO!", x + 52, y - 25, COLOURS["red"], WHITE)


def _draw_dice(canvas: Canvas, view: DiceView, names: Sequence[str]) -> None:
    targets = view.rules.targets
    pitch = min(60, 1060 // len(targets))
    for index, target in enumerate(targets):
        x, now = _MIDDLE[0] + pitch * (index - (len(targets) - 1) / 2), target == view.target
        canvas.plate(x, 146, (pitch - 6, pitch - 6), GOLD if now else SHADE)
        canvas.write(str(target), x, 146, pitch * 2 // 5 + 2, DARK if now else PALE)

    # A large table is shown a page at a time.
    first = (view.turn or view.winner or 0) // _MOST_DICE_SEATS * _MOST_DICE_SEATS
    seats = range(len(names))[first : first + _MOST_DICE_SEATS]
    rows = 1 + (len(seats) > 3) + (len(seats) > 8)
    columns = -(-len(seats) // rows)
    width, height = min(420, 1072 // columns), min(300, 536 // rows)
    for index, seat in enumerate(seats):
        row, column = divmod(index, columns)
        in_row = min(columns, len(seats) - row * columns)
        x = _MIDDLE[0] + width * (column - (in_row - 1) / 2)
        y = 466 + height * (row - (rows - 1) / 2)
        _dice_seat(canvas, view, seat, names[seat], (x, y), (width - 16, height - 16))
    if len(seats) < len(names):
        page = f"Seats {seats[0]} to {seats[-1]} of {len(names)}"
        canvas.write(page, WIDTH - 44, 52, 19, PALE, "rm")


def _dice_seat(
    canvas: Canvas,
    view: DiceView,
    seat: int,
    name: str,
    centre: tuple[float, float],
    size: tuple[int, int],
) -> None:
    (x, y), (width, height), faces = centre, size, view.last_rolls[seat]
    canvas.plate(x, y, size, "#06231a70", _rim(view, seat))
    top = y - height / 2 + 28
    canvas.write(name, x - width / 2 + 18, top, 20, anchor="lm", room=width - 100)
    canvas.write(str(view.scores[seat]), x + width / 2 - 18, top, 30, GOLD, "rm")
    if faces:
        canvas.write(f"rolled {sum(faces)}", x, y + height / 2 - 18, 15, PALE)
    pitch = min((width - 24) // view.rules.dice, int(height * 0.52), 136)
    for index, face in enumerate(faces):
        tilt = (5 * face + 7 * index + 3 * seat) % 5 * 6 - 12
        offset = pitch * (index - (len(faces) - 1) / 2)
        canvas.put(die_sprite(face, int(pitch * 0.78), tilt), x + offset, y + 8)
