"""Playing the dice game: one match roll by roll, or many at once."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from chicago_env.checks import listed, whole_number
from chicago_env.dice import core
from chicago_env.dice.rules import FACES, DiceRulesLike, as_dice_rules, checked_dice_players
from chicago_env.dice.view import DiceView

Faces = tuple[int, ...]


class Roll(NamedTuple):
    seat: int
    faces: Faces
    phase: str
    target: int | None  # None in the opening and the roll-off
    points: int


class DiceResults(NamedTuple):
    scores: np.ndarray  # by match and seat
    winners: np.ndarray
    starters: np.ndarray
    hits: np.ndarray  # for each of `rules.targets`, over all seats and matches


def play_games(rules: DiceRulesLike, players: int, keys: np.ndarray) -> DiceResults:
    """A whole match for each key. It is the one that `DiceGame` plays with that key."""
    rules, players = as_dice_rules(rules), checked_dice_players(players)
    keys = np.require(keys, np.int64, "CW")
    tables, seats = core.new_table(rules, players)
    scores = np.empty((len(keys), players), np.int64)
    winners, starters = np.empty((2, len(keys)), np.int64)
    hits = np.zeros(max(rules.targets) + 1, np.int64)
    core.play_out(tables[0], seats, keys, scores, winners, starters, hits)
    return DiceResults(scores, winners, starters, hits[list(rules.targets)])


class DiceGame:
    """One match. Its first rolls are the stacked `rolls`, and the rest follow from `key`."""

    def __init__(
        self, rules: DiceRulesLike, players: int, key: int = 0, rolls: Iterable[Any] = ()
    ) -> None:
        self.rules, self.players = as_dice_rules(rules), checked_dice_players(players)
        self._stacked = [
            self._checked_faces(faces, f"roll {number}")
            for number, faces in enumerate(listed("rolls", rolls, "[(3, 4), (6, 6)]"), 1)
        ]
        self.history: list[Roll] = []
        self._last_rolls: list[Faces] = [()] * self.players
        self._tables, self._seats = core.new_table(self.rules, self.players)
        core.set_up(self._tables[0], self._seats, key)

    def _checked_faces(self, faces: Any, name: str) -> Faces:
        faces = listed(name, faces, str((6,) * self.rules.dice))
        if len(faces) != self.rules.dice:
            raise ValueError(f"{name} must have {self.rules.dice} dice, not {len(faces)}")
        return tuple(whole_number(f"each die of {name}", face, 1, FACES) for face in faces)

    def _seat_in(self, field: str) -> int | None:
        seat = self._tables[field].item()
        return None if seat == core.NOBODY else seat

    @property
    def phase(self) -> str:
        return core.PHASES[self._tables["phase"].item()]

    @property
    def turn(self) -> int | None:
        return self._seat_in("turn")

    @property
    def winner(self) -> int | None:
        return self._seat_in("winner")

    @property
    def starter(self) -> int | None:
        return None if self.phase == "opening" else self._seat_in("starter")

    @property
    def target(self) -> int | None:
        return core.target_of(self._tables[0]) if self.phase == "round" else None

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(self._seats["score"].tolist())

    def roll(self) -> Roll:
        table, seat, phase, target = self._tables[0], self.turn, self.phase, self.target
        if seat is None:
            raise ValueError("the game is over")
        if len(self.history) < len(self._stacked):
            faces = self._stacked[len(self.history)]
        else:
            faces = tuple(core.face(table, self._seats, die) for die in range(self.rules.dice))
        roll = Roll(seat, faces, phase, target, core.apply(table, self._seats, sum(faces)))
        self.history.append(roll)
        self._last_rolls[seat] = faces
        return roll

    def view(self, seat: int) -> DiceView:
        rounds = len(self.rules.targets)
        played = min(self._tables["round"].item(), rounds * self.rules.games - 1)
        return DiceView(
            rules=self.rules,
            seat=whole_number("seat", seat, 0, self.players - 1),
            scores=self.scores,
            target=self.target,
            phase=self.phase,
            turn=self.turn,
            starter=self.starter,
            winner=self.winner,
            game=played // rounds + 1,
            round=played % rounds + 1,
            attempt=self._tables["attempt"].item() + 1,
            contenders=tuple(np.flatnonzero(self._seats["contender"]).tolist()),
            last_rolls=tuple(self._last_rolls),
        )
