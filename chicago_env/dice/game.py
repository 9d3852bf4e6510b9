"""Playing the dice game: one match roll by roll, or many at once."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from chicago_env.checks import listed, whole_number
from chicago_env.dice import core
from chicago_env.dice.observation import observe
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
    keys = np.array(keys, np.int64)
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
        self._faces = np.zeros(self.rules.dice, np.int64)
        core.set_up(self._tables[0], self._seats, key)
        self._read_status()

    def _checked_faces(self, faces: Any, name: str) -> Faces:
        faces = listed(name, faces, str((6,) * self.rules.dice))
        if len(faces) != self.rules.dice:
            raise ValueError(f"{name} must have {self.rules.dice} dice, not {len(faces)}")
        return tuple(whole_number(f"each die of {name}", face, 1, FACES) for face in faces)

    def _seat_in(self, field: str) -> int | None:
        seat = self._tables[field].item()
        return None if seat == core.NOBODY else seat

    def _read_status(self) -> None:
        turn, phase, target = core.status(self._tables)
        self.turn: int | None = None if turn == core.NOBODY else turn
        self.phase = core.PHASES[phase]
        self.target: int | None = target if phase == core.ROUND else None

    @property
    def winner(self) -> int | None:
        return self._seat_in("winner")

    @property
    def starter(self) -> int | None:
        return None if self.phase == "opening" else self._seat_in("starter")

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(self._seats["score"].tolist())

    def roll(self) -> Roll:
        if self.turn is None:
            raise ValueError("the game is over")
        stacked = len(self.history) < len(self._stacked)
        if stacked:
            self._faces[:] = self._stacked[len(self.history)]
        points = core.roll(self._tables, self._seats, self._faces, stacked)
        roll = Roll(self.turn, tuple(self._faces.tolist()), self.phase, self.target, points)
        self.history.append(roll)
        self._last_rolls[roll.seat] = roll.faces
        self._read_status()
        return roll

    def observation(self, seat: int) -> np.ndarray:
        return observe(self._tables, self._seats, seat)

    def view(self, seat: int) -> DiceView:
        seat, rounds = whole_number("seat", seat, 0, self.players - 1), len(self.rules.targets)
        played = min(self._tables["round"].item(), rounds * self.rules.games - 1)
        return DiceView(
            rules=self.rules,
            seat=seat,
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
            _state=self.observation(0).tobytes(),
        )
