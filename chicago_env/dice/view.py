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
    """An immutable snapshot of the table, from one seat."""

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
        return self.phase == "over"

    @property
    def moves(self) -> Mapping[str, int]:
        return MappingProxyType({"roll": ROLL} if self.turn == self.seat else {})

    def action(self, move: Any) -> int:
        """The action number of a move as a person might type it. `ValueError` says why not."""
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
        """The table in plain English."""
        scores = ", ".join(f"Seat {seat} has {score}" for seat, score in enumerate(self.scores))
        target = "" if self.target is None else f" Round {self.round}: the target is {self.target}."
        moves = "\nLegal moves: roll" * bool(self.moves)
        return f"You are Seat {self.seat} at dice.{target} {scores}.{moves}"

    def to_json(self) -> str:
        """Its fields and legal moves as one line of JSON."""
        fields = {name: value for name, value in vars(self).items() if name != "_state"}
        more = {"rules": vars(self.rules), "finished": self.finished, "moves": list(self.moves)}
        return json.dumps(fields | more)

    @property
    def action_mask(self) -> np.ndarray:
        return np.array([self.turn == self.seat], np.int8)

    @property
    def observation(self) -> np.ndarray:
        return seen_from(np.frombuffer(self._state, np.float32), self.seat)
