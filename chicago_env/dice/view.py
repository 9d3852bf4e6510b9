"""What a seat at the dice table knows, which is everything but the rolls to come."""

import dataclasses
import json
from collections.abc import Mapping
from numbers import Integral
from types import MappingProxyType
from typing import Any

import numpy as np

from chicago_env.cards.moves import unboxed
from chicago_env.dice.observation import seen_from
from chicago_env.dice.rules import DiceRules

ROLL = 0


@dataclasses.dataclass(frozen=True)
class DiceView:
    """An immutable snapshot of the dice game, from one seat.

    - `rules`: the `DiceRules` in force.
    - `seat`: the seat whose view this is.
    - `scores`: the scores, by seat.
    - `target`: this round's target, or `None` outside the rounds.
    - `phase`: `"opening"` (the rolls for the start), `"round"`, `"roll_off"` (between tied leaders)
      or `"over"`.
    - `turn`: the seat to roll, or `None`.
    - `starter`: the seat that rolls first in each round, once that is known.
    - `winner`: the seat that won, or `None`.
    - `game`, `round`, `attempt`: which game of the match, round of the game and roll of the turn
      this is, each from 1.
    - `contenders`: the seats still in the opening or the roll-off.
    - `last_rolls`: by seat, the faces of its latest roll; empty before its first.
    """

    rules: DiceRules
    seat: int
    scores: tuple[int, ...]
    target: int | None  # None outside the rounds
    phase: str  # opening, round, roll_off or over
    turn: int | None
    starter: int | None
    winner: int | None
    game: int  # this, `round` and `attempt` count from 1
    round: int
    attempt: int
    contenders: tuple[int, ...]  # the seats still in the opening or the roll-off
    last_rolls: tuple[tuple[int, ...], ...]  # by seat; empty before its first
    _state: bytes = dataclasses.field(repr=False)  # seat 0's observation

    @property
    def finished(self) -> bool:
        """Whether the match is over."""
        return self.phase == "over"

    @property
    def moves(self) -> Mapping[str, int]:
        """`{"roll": 0}` on this seat's turn, and otherwise empty."""
        return MappingProxyType({"roll": ROLL} if self.turn == self.seat else {})

    def action(self, move: Any) -> int:
        """Return 0 for the move `"roll"` or 0. Anything else, or out of turn, is a `ValueError`."""
        move = unboxed(move)
        typed = isinstance(move, str) and move.strip().lower() == "roll"
        if not self.moves:
            reason = "the game is over" if self.finished else "it is not this seat's turn"
        elif typed or (isinstance(move, Integral) and not isinstance(move, bool) and move == ROLL):
            return ROLL
        else:
            reason = f"the only move is 'roll', which is action {ROLL}"
        raise ValueError(f"illegal move {move!r}: {reason}")

    def text(self) -> str:
        """Return the position in plain English."""
        scores = ", ".join(f"Seat {seat} has {score}" for seat, score in enumerate(self.scores))
        target = "" if self.target is None else f" Round {self.round}: the target is {self.target}."
        moves = "\nLegal moves: roll" * bool(self.moves)
        return f"You are Seat {self.seat} at dice.{target} {scores}.{moves}"

    def to_json(self) -> str:
        """Return the fields and the legal moves as one line of JSON."""
        fields = {name: value for name, value in vars(self).items() if name != "_state"}
        more = {"rules": vars(self.rules), "finished": self.finished, "moves": list(self.moves)}
        return json.dumps(fields | more)

    @property
    def action_mask(self) -> np.ndarray:
        """An array of one value, which is 1 on this seat's turn."""
        return np.array([self.turn == self.seat], np.int8)

    @property
    def observation(self) -> np.ndarray:
        """The seat's observation, as a float32 array."""
        return seen_from(np.frombuffer(self._state, np.float32), self.seat)
