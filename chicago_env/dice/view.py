"""What a seat at the dice table knows, which is everything but the rolls to come."""

import dataclasses
from collections.abc import Mapping
from numbers import Integral
from types import MappingProxyType
from typing import Any

import numpy as np

from chicago_env.dice.rules import FACES, DiceRules

ROLL = 0

# The observation: these numbers, then one number for each seat of each of `SEAT_FEATURES`.
TABLE_FEATURES = {
    "opening": "1 while rolling for the start",
    "round": "1 during the rounds",
    "roll_off": "1 while tied leaders roll off",
    "target": "target / the highest target, or 0 outside the rounds",
    "progress": "the round's number in the match / all its rounds",
    "attempt": "which roll of the turn is next / `rolls`",
}
SEAT_FEATURES = {
    "score": "score / the most that a match can win or lose",
    "turn": "1 for the seat to roll",
    "starter": "1 for the seat that starts each round",
    "contender": "1 if it is still in the opening or the roll-off",
    "last_roll": "the total of its latest roll / the highest target",
}


def observation_size(players: int) -> int:
    return len(TABLE_FEATURES) + len(SEAT_FEATURES) * players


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

    @property
    def finished(self) -> bool:
        return self.phase == "over"

    @property
    def moves(self) -> Mapping[str, int]:
        return MappingProxyType({"roll": ROLL} if self.turn == self.seat else {})

    def action(self, move: Any) -> int:
        """The action number of a move as a person might type it. `ValueError` says why not."""
        if isinstance(move, np.ndarray) and move.size == 1:
            move = move.item()
        typed = isinstance(move, str) and move.strip().lower() == "roll"
        if not self.moves:
            reason = "the game is over" if self.finished else "it is not this seat's turn"
        elif typed or (isinstance(move, Integral) and not isinstance(move, bool) and move == ROLL):
            return ROLL
        else:
            reason = f"the only move is 'roll', which is action {ROLL}"
        raise ValueError(f"illegal move {move!r}: {reason}")

    @property
    def action_mask(self) -> np.ndarray:
        return np.array([self.turn == self.seat], np.int8)

    @property
    def observation(self) -> np.ndarray:
        """Seats are listed from this one, going left."""
        rules, players = self.rules, len(self.scores)
        rounds, highest = len(rules.targets), FACES * rules.dice
        table = (
            self.phase == "opening",
            self.phase == "round",
            self.phase == "roll_off",
            (self.target or 0) / highest,
            ((self.game - 1) * rounds + self.round) / (rules.games * rounds),
            self.attempt / rules.rolls,
        )
        most = rules.games * max(sum(rules.targets), rounds * rules.miss_penalty)
        seats, contenders = [*range(self.seat, players), *range(self.seat)], set(self.contenders)
        return np.array(
            [
                *table,
                *(self.scores[seat] / most for seat in seats),
                *(seat == self.turn for seat in seats),
                *(seat == self.starter for seat in seats),
                *(seat in contenders for seat in seats),
                *(sum(self.last_rolls[seat]) / highest for seat in seats),
            ],
            np.float32,
        )
