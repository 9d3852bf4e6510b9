"""What a worker hands back for a run of games."""

import dataclasses
from typing import NamedTuple

import numpy as np

from chicago_agents.base.agent import DECISIONS
from chicago_env.cards.state import NOBODY, SOURCES

# What is added up for each entrant, over the seats that it played.
COUNTS = ("score", "moves", "calls", "calls_lost", "cards_drawn", "retries", "fallbacks")


def game_dtype(players: int, adjust_luck: bool) -> np.dtype:
    # In `luck.UNIT`: each seat's result without luck, and the measured seat's losses.
    luck = [("adjusted", "i8", (players,)), ("losses", "i8", (players, len(DECISIONS)))]
    return np.dtype(
        [
            ("winner", "i1"),  # a seat, or NOBODY if the game was truncated
            ("offender", "i1"),  # the seat that forfeited, or NOBODY
            ("rounds", "i8"),
            ("points", "i8", (players, len(SOURCES))),
            *((name, "i8", (players,)) for name in COUNTS),
            *(luck if adjust_luck else ()),
        ]
    )


def blank_games(count: int, players: int, adjust_luck: bool = False) -> np.ndarray:
    games = np.zeros(count, game_dtype(players, adjust_luck))
    games["offender"] = NOBODY
    return games


class Offence(NamedTuple):
    """A plug-in's fault in one game."""

    game: int
    seat: int
    reason: str
    trace: str  # empty unless its own code raised
    record: str  # the game up to the fault, as JSON


@dataclasses.dataclass
class Block:
    """Consecutive games from `start`. One that a fault cut short ends just before that game."""

    start: int
    games: np.ndarray
    # By entrant: a plug-in's seconds over all its moves; compiled seconds over a sample of moves.
    times: np.ndarray
    records: dict[int, str] = dataclasses.field(default_factory=dict)  # by game, as JSON
    samples: set[int] = dataclasses.field(default_factory=set)  # those of them to show in a report
    offences: list[Offence] = dataclasses.field(default_factory=list)  # the first few
    seconds: float = 0.0

    @property
    def numbers(self) -> np.ndarray:
        return np.arange(self.start, self.start + len(self.games))


TIMES = np.dtype([("plugin_seconds", "f8"), ("sampled_seconds", "f8"), ("sampled_moves", "f8")])
