"""An arena's games, and what is known at each of its seats."""

import numpy as np

from chicago_agents.arena import loop
from chicago_env.cards.knowledge import knowledge_of
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import GAME
from chicago_env.cards.view import View, view_of


class Seating:
    def __init__(self, tables: int, players: int, rules: Rules) -> None:
        self.players, self.rules = players, rules
        self.games, self.tables = np.zeros(tables, GAME), np.zeros(tables, loop.TABLE)

    @property
    def status(self) -> np.ndarray:
        return self.tables["status"]

    def submit(self, rows: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Hand in the actions of waiting tables, and say which were legal. The rest wait on."""
        return loop.hand_in(
            self.games, self.tables, rows, np.require(actions, np.int64, ["C", "W"])
        )

    def turn(self, rows: np.ndarray) -> np.ndarray:
        return self.games["public"]["turn"][rows]

    def knowledge(self, rows: np.ndarray, seats: np.ndarray | None = None) -> np.ndarray:
        """What these seats know; by default, the seats to move."""
        return knowledge_of(self.games, rows, self.turn(rows) if seats is None else seats)

    def view(self, row: int, seat: int) -> View:
        return view_of(self.games, row, seat, self.rules)
