"""Records of the dice game."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from chicago_env.checks import listed
from chicago_env.dice.game import DiceGame, Faces
from chicago_env.dice.rules import DiceRulesLike
from chicago_env.dice.view import DiceView
from chicago_env.events import Event
from chicago_env.records.record import Moment, Record, checked_names, checked_note


class _SeatViews(Sequence[DiceView]):
    """Every seat's view, each made on demand: a table may seat thousands, who all see the same."""

    def __init__(self, view: DiceView) -> None:
        self._view = view

    def __len__(self) -> int:
        return len(self._view.scores)

    def __getitem__(self, seat: Any) -> Any:
        return dataclasses.replace(self._view, seat=range(len(self))[seat])


class LoggedDiceGame:
    """The dice game, stepped and recorded in the same way as `LoggedCardGame`."""

    def __init__(
        self, rules: DiceRulesLike, players: int, key: int, rolls: Iterable[Any] = ()
    ) -> None:
        self._game = DiceGame(rules, players, key, rolls)
        self.moment = Moment(None, None, _SeatViews(self._game.view(0)))

    def move(self, move: str | int) -> Moment:
        views = self.moment.views
        asked = views[views[0].turn or 0]
        asked.action(move)
        self._game.roll()
        self.moment = Moment(asked, "roll", _SeatViews(self._game.view(0)))
        return self.moment

    def record(self, names: Sequence[str] | None = None, note: str = "") -> Record:
        return DiceRecord(
            rules=self._game.rules,
            names=checked_names(names, self._game.players),
            note=checked_note(note),
            rolls=tuple(roll.faces for roll in self._game.history),
        )


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class DiceRecord(Record):
    game = "dice"
    _own_fields = (("rolls",), ())

    rolls: tuple[Faces, ...]

    def _start(self, key: int) -> LoggedDiceGame:
        return LoggedDiceGame(self.rules, self.players, key, self.rolls)

    def _play_through(self, game: LoggedDiceGame) -> Iterator[Moment]:
        yield game.moment
        for number in range(1, len(self.rolls) + 1):
            try:
                moment = game.move("roll")
            except ValueError as error:
                raise ValueError(f"roll {number}: {error}") from None
            yield moment

    def events_of(self, moment: Moment) -> list[Event]:
        return dice_events(moment, self.labels)

    def _own_part(self) -> dict[str, Any]:
        return {"rolls": [list(faces) for faces in self.rolls]}

    @classmethod
    def _read_own_part(cls, document: dict[str, Any]) -> Record:
        labels = {"names": document.get("names"), "note": document.get("note", "")}
        return dice_record(document.get("rules"), document["players"], document["rolls"], **labels)


def dice_events(moment: Moment, names: Sequence[str]) -> list[Event]:
    before, now = moment.asked, moment.views[0]
    events = []

    def add(kind: str, view: DiceView, seat: int | None = None, **details: Any) -> None:
        name = "" if seat is None else names[seat]
        game = view.game if view.rules.games > 1 else 0
        round_ = 0 if view.phase == "opening" else view.round
        details |= {"number": game, "target": view.target}
        events.append(Event(kind, round_, now.scores, seat, name, **details))

    if before is not None:
        seat = before.seat
        points = now.scores[seat] - before.scores[seat]
        add("roll", before, seat, move="roll", faces=now.last_rolls[seat], points=points)
        if before.starter != now.starter:
            add("start", before, now.starter)
    if now.finished:
        add("end", now, now.winner)
    elif before is None or _stage(before) != _stage(now):
        add(now.phase, now)
    return events


def _stage(view: DiceView) -> tuple[str, int, int]:
    return view.phase, view.game, view.round


def dice_record(
    rules: DiceRulesLike,
    players: int,
    rolls: Sequence[Sequence[int]],
    *,
    names: Sequence[str] | None = None,
    note: str = "",
) -> Record:
    """The record of the game with these rolls, the opening and the roll-off included."""
    rolls = listed("rolls", rolls, "[[3, 4], [6, 6]]")
    checked = DiceGame(rules, players, rolls=rolls)
    return DiceRecord(
        rules=checked.rules,
        names=checked_names(names, checked.players),
        note=checked_note(note),
        rolls=tuple(tuple(map(int, faces)) for faces in rolls),
    )
