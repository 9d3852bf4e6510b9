"""The table as text, within 80 columns."""

import dataclasses
from collections.abc import Sequence
from typing import Any, TextIO

from rich.console import Console

from chicago_env.cards.notation import SUIT_SYMBOLS, SUITS
from chicago_env.cards.view import View
from chicago_env.cards.wording import goal
from chicago_env.dice.view import DiceView
from chicago_env.rendering.captions import cards_played, claims, headline, open_cards
from chicago_env.rendering.labels import columns_of, short_labels

_BLACK_ON_WHITE, _RED_ON_WHITE = "38;5;16;48;5;231", "38;5;160;48;5;231"


def _is_red(card: str) -> bool:
    return card[1] in "dh"


@dataclasses.dataclass(frozen=True)
class Style:
    """How cards are written. Without colour they are in the notation that moves use."""

    colour: bool = False
    symbols: bool = False

    @classmethod
    def of(cls, stream: TextIO, colour: bool | None = None) -> "Style":
        """What a stream can show, unless `colour` settles it."""
        if colour is None:
            console = Console(file=stream)
            # The old Windows console prints escape codes as they are.
            colour = bool(console.color_system) and not (console.no_color or console.legacy_windows)
        return cls(colour, colour and "utf" in (stream.encoding or "").lower())

    def paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and text else text

    def bold(self, text: str) -> str:
        return self.paint(text, "1")

    def faint(self, text: str) -> str:
        return self.paint(text, "2")

    def _parts(self, card: str) -> tuple[str, str]:
        if self.symbols:
            return card[0].replace("T", "10"), SUIT_SYMBOLS[SUITS.index(card[1])]
        return card[0], card[1]

    def card(self, card: str) -> str:
        return self.paint("".join(self._parts(card)), "1;91" if _is_red(card) else "1")

    def cards(self, cards: Sequence[str]) -> str:
        return " ".join(map(self.card, cards))

    def large_cards(self, cards: Sequence[str]) -> list[str]:
        """Three lines that show these cards side by side."""
        faces = []
        for card in cards:
            rank, suit = self._parts(card)
            if self.colour:
                lines = (f"{rank:<5}", f"{suit:^5}", f"{rank:>5}")
                ink = _RED_ON_WHITE if _is_red(card) else _BLACK_ON_WHITE
                faces.append([self.paint(line, ink) for line in lines])
            else:
                faces.append([".----.", f"| {rank}{suit} |", "'----'"])
        return [" ".join(line) for line in zip(*faces, strict=True)]


PLAIN = Style()


def aligned(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """Rows as lines with their cells in columns; those at `right` are set flush right."""
    widths = [max(map(columns_of, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - columns_of(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (gaps[i] + cell if i in right else cell + gaps[i] for i, cell in enumerate(row))
        lines.append("  ".join(cells).rstrip())
    return lines


def table_text(views: Sequence[Any], names: Sequence[str], style: Style) -> str:
    """The table as these seats see it: the hands of the other seats stay hidden."""
    view = views[0]
    title = style.bold(": ".join(headline(view, short_labels(names, 40, ".."))))
    names = short_labels(names, 20, "..")
    if isinstance(view, View):
        return "\n".join([title, *_card_lines(view, {v.seat: v.hand for v in views}, names, style)])
    return "\n".join([title, *_dice_lines(view, names, style)])


def _seat_cell(view: Any, seat: int, name: str, style: Style) -> str:
    return style.bold(f"> {name}") if seat == view.turn else f"  {name}"


def _card_lines(
    view: View, hands: dict[int, Sequence[str]], names: Sequence[str], style: Style
) -> list[str]:
    heading = "played | held" if view.plays else "held"
    rows = [[style.faint(title) for title in ("", "score", "drew", "announced", heading)]]
    for seat, name in enumerate(names):
        played = cards_played(view, seat)
        waiting = view.phase == "open" and seat == view.turn
        backs = style.faint(" ".join(["##"] * (view.rules.hand_size - len(played) - waiting)))
        held = style.cards(hands[seat]) if seat in hands else backs
        drew = "-" if view.locked[seat] else " ".join(map(str, view.drawn[seat]))
        cards = f"{style.cards(played)} | {held}".strip() if view.plays else held
        said = ", ".join(claims(view, seat))
        rows.append(
            [_seat_cell(view, seat, name, style), str(view.scores[seat]), drew, said, cards]
        )
    lines = aligned(rows, right=[1])
    if max(map(columns_of, lines)) > 80:
        lines = aligned([row[:3] + row[4:] for row in rows], right=[1])
        lines += [f"  {names[s]} announced {row[3]}" for s, row in enumerate(rows[1:]) if row[3]]

    lines.append(style.faint(f"  Dealer: {names[view.dealer]}. {goal(view.rules)}."))
    lines += [f"  {names[seat]} showed {style.cards(cards)}" for seat, cards in view.shown]
    lines += [f"  {words} {style.card(card)}" for words, card in open_cards(view, names)]
    if view.caller is not None:
        lines.append(style.bold(f"  {names[view.caller]} called Chicago."))
    if view.trick:
        leader, trick = names[view.trick[0][0]], [card for _, card in view.trick]
        lines.append(f"  On the table: {style.cards(trick)} ({leader} led)")
    return lines


def _dice_lines(view: DiceView, names: Sequence[str], style: Style) -> list[str]:
    rows = [[style.faint(title) for title in ("", "score", "last roll")]]
    for seat, (name, faces) in enumerate(zip(names, view.last_rolls, strict=True)):
        dice = style.bold(" ".join(f"[{face}]" for face in faces))
        roll = f"{dice} = {sum(faces)}" if faces else ""
        rows.append([_seat_cell(view, seat, name, style), str(view.scores[seat]), roll])
    return aligned(rows, right=[1])
