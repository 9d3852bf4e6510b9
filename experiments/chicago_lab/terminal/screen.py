"""What the person sees: plain lines that scroll, so any terminal or pipe will do."""

import itertools
import math
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from chicago_env.cards.notation import CARD_NUMBERS
from chicago_env.cards.view import View
from chicago_env.cards.wording import all_of, holding, two_way_question
from chicago_env.records import Event
from chicago_env.rendering.guide import guide, house_rules, scoring_hands
from chicago_env.rendering.labels import columns_of, short_labels
from chicago_env.rendering.text import Style, aligned, table_text
from chicago_lab.play.bots import Opinion

_HIGHLIGHTS = {"round": "1;36", "points": "32", "end": "1;33", "call": "1;35", "reset": "1;31"}
_PROMPTS = {"call": "chicago (y/n)> ", "open": "take (y/n)> ", "choice": "score or reset> "}
_COMMANDS_HELP = [
    ("scores, s", "the score sheet"),
    ("table, t", "show the table again"),
    ("log, l", "all that has happened this round"),
    ("rules", "the rules of this game in brief"),
    ("quit, q, Ctrl-C", "save and leave"),
]
_HINT_OPTIONS = 4


class Screen:
    def __init__(self, names: Sequence[str], seat: int, colour: bool | None) -> None:
        self._names, self._seat = names, seat
        self.style = Style.of(sys.stdout, colour)

    @property
    def _width(self) -> int:
        return max(40, min(80, shutil.get_terminal_size().columns))

    def lines(self, lines: Iterable[str]) -> None:
        encoding = sys.stdout.encoding or "utf-8"
        print("\n".join(lines).encode(encoding, "replace").decode(encoding), flush=True)

    def say(self, text: str, indent: str = "") -> None:
        """A paragraph, wrapped by the width that it shows at."""
        first, *words = text.split(" ")
        lines, width = [indent + first], self._width
        for word in words:
            if columns_of(f"{lines[-1]} {word}") > width:
                lines.append(indent + word)
            else:
                lines[-1] += f" {word}"
        self.lines(lines)

    def complain(self, reason: object) -> None:
        text = str(reason)
        self.say(self.style.paint(text[:1].upper() + text[1:] + "." * (text[-1] != "?"), "33"))

    def tell(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.kind == "deal" and event.seat != self._seat:
                continue
            text = event.sentence(self.style.card)
            if event.kind in _HIGHLIGHTS and event.move != "pass":
                text = self.style.paint(text, "31" if event.points < 0 else _HIGHLIGHTS[event.kind])
            if event.kind in ("round", "opening", "roll_off", "end"):
                self.lines([""])
                self.say(text)
            else:
                self.say(text, "  ")

    def table(self, view: Any) -> None:
        self.lines(["", table_text([view], self._names, self.style), ""])
        if not isinstance(view, View) or not view.hand:
            return
        cards = self.style.large_cards(view.hand)
        if (held := holding(view)) not in (None, "nothing"):
            cards[1] += f"   You hold {held}."
        pitch = (columns_of(cards[0]) + 1) // len(view.hand)
        places = "".join(
            f"{slot if view.phase != 'trick' or f'play {card}' in view.moves else '':^{pitch - 1}} "
            for slot, card in enumerate(view.hand, 1)
        )
        self.lines(f"  {line}" for line in [*cards, self.style.faint(places.rstrip())])
        if view.discarded:
            self.say(f"Your discards so far: {self.style.cards(view.discarded)}", "  ")

    def question(self, view: Any) -> str:
        """Ask for a move. What it returns is the prompt."""
        if not isinstance(view, View):
            self.say("Your roll: press Enter.")
            return "roll> "
        if view.phase == "discard":
            self.say("Name the cards to discard, or 'keep'.")
            return "discard> "
        if view.phase in _PROMPTS:
            self.say(self._with_cards(two_way_question(view)))
            return _PROMPTS[view.phase]
        legal = self.style.cards([move.split()[1] for move in view.moves])
        if len(view.moves) == 1:
            self.say(f"You must play {legal}: press Enter.")
        elif len(view.moves) < len(view.hand):
            self.say(f"Follow suit with one of {legal}.")
        else:
            self.say("Play any card." if view.trick else "Lead any card.")
        return "play> "

    def score_sheet(self, events: Sequence[Event], latest: int | None = None) -> None:
        """Each seat's total after each round, or after the `latest` rounds only."""
        totals: list[tuple[str, tuple[int, ...]]] = [("", events[0].scores)]
        for event in events:
            if event.kind == "round":
                totals.append((str(event.target or event.round), event.scores))
            totals[-1] = (totals[-1][0], event.scores)
        rows = [
            [
                "target" if events[0].kind == "opening" else "round",
                *short_labels(self._names, 20, ".."),
            ]
        ]
        for (_, before), (label, after) in itertools.pairwise(totals):
            gains = (f"({b - a:+}) " if a != b else "" for a, b in zip(before, after, strict=True))
            rows.append(
                [
                    label,
                    *(self.style.faint(g) + f"{s:2}" for g, s in zip(gains, after, strict=True)),
                ]
            )
        rows[1:] = rows[1:][-(latest or len(rows)) :]

        self.lines(["", self.style.bold("Score sheet")])
        widest = max(columns_of(cell) for row in rows for cell in row[1:])
        fit = max(1, (self._width - 8) // (widest + 2))
        for first in range(1, len(self._names) + 1, fit):
            block = [[row[0], *row[first : first + fit]] for row in rows]
            self.lines(f"  {line}" for line in aligned(block, right=range(fit + 1)))

    def _with_cards(self, text: str) -> str:
        return " ".join(self.style.card(w) if w in CARD_NUMBERS else w for w in text.split())

    def hint(self, adviser: str, opinion: Opinion, why: list[str]) -> None:
        self.say(f"Hint from {adviser}: {self._with_cards(opinion.move)}")
        best = opinion.listed(_HINT_OPTIONS)
        rows = [[f"  {self._with_cards(move)}", opinion.worded(value)] for move, value in best]
        if rows:
            self.lines(aligned(rows, right=[1]))
        for reason in why:
            self.say(self._with_cards(reason), "  ")
        if opinion.as_good():
            self.say(opinion.as_good(), "  ")
        if opinion.values.get(opinion.move, math.inf) < max(opinion.values.values(), default=0):
            self.say(
                self.style.faint("These are rough estimates, made apart from its choice."), "  "
            )

    def help(self, view: Any) -> None:
        self.lines(f"  {line}" for line in aligned([*_moves_help(view), *_COMMANDS_HELP]))

    def rules(self, view: Any) -> None:
        if not isinstance(view, View):
            self.say(f"{_DICE_RULES} {house_rules(view.rules)}".strip())
            return
        hands = ", ".join(f"{name} {points}" for name, points, _ in scoring_hands(view.rules))
        for title, text in (guide(view.rules) | {"Points": f"The hands score: {hands}."}).items():
            self.lines([self.style.bold(title)])
            self.say(text, "  ")


def _moves_help(view: Any) -> list[tuple[str, str]]:
    if not isinstance(view, View):
        return [("roll, r, Enter", "roll the dice")]
    rules, whole = view.rules, all_of(view.rules.hand_size)
    return [
        ("2c Td, d 2c td, 1 3", "discard these cards, by name or by place in your hand"),
        ("keep, k", "discard nothing"),
        ("keep As Ad", f"discard all but these; 'all' discards {whole}"),
        *[("take, y / refuse, n", "take the open card, or one face down")] * rules.open_card,
        *[("score / reset", "score four of a kind, or reset the rivals' scores")]
        * (rules.four_of_a_kind == "choice"),
        ("chicago, y / pass, n", f"promise to take {whole} tricks, or not"),
        ("As, play As, 5", "play a card; Enter alone plays a forced one"),
        ("hint, h", "ask an agent what it would do"),
    ]


_DICE_RULES = (
    "Each round has a target. Roll exactly that total and you score it. The highest score after "
    "the last round wins, and tied leaders roll off."
)
