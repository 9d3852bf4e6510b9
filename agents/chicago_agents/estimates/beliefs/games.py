"""Full games that a seat cannot tell from the one that it is in."""

import numpy as np

from chicago_agents.estimates.beliefs.sampler import CHAIN, next_game, start_chain
from chicago_agents.estimates.beliefs.tendencies import tendencies
from chicago_env.cards import core
from chicago_env.cards.notation import names_of
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import GAME, NOBODY
from chicago_env.cards.view import View, knowledge_in, view_of
from chicago_env.chance import root_key, subkey
from chicago_env.checks import flag, whole_number
from chicago_env.jit import Struct, compiled
from chicago_env.jit.intrinsics import scratch_record

MAX_SAMPLES = 1_000_000
# Samples of one chain resemble their neighbours, so a new chain is started this often.
_SAMPLES_OF_A_CHAIN = 32
_TRIES = 10_000


class SampledGame:
    """One guess at the whole game, hidden cards included. It never changes."""

    def __init__(self, game: np.ndarray, rules: Rules) -> None:
        self._game, self._rules = game, rules
        self._players = int(game["public"]["players"][0])

    @property
    def hands(self) -> tuple[tuple[str, ...], ...]:
        """By seat, the cards still held."""
        return tuple(names_of(hand) for hand in self._game["seats"]["hand"][0, : self._players])

    def view(self, seat: int) -> View:
        return view_of(self._game, 0, whole_number("seat", seat, 0, self._players - 1), self._rules)

    def after(self, move: str | int) -> "SampledGame":
        """The game once the seat to move has made this move."""
        turn, game = int(self._game["public"]["turn"][0]), self._game.copy()
        core.step(game[0], self.view(0 if turn == NOBODY else turn).action(move))
        return SampledGame(game, self._rules)


@compiled
def fill_with_samples(know: Struct, habits: int, key: int, games: np.ndarray) -> bool:
    chain = scratch_record(CHAIN)
    for row in range(len(games)):
        fresh = row % _SAMPLES_OF_A_CHAIN == 0
        if fresh and not start_chain(know, habits, subkey(key, row), _TRIES, chain):
            return False
        next_game(know, chain, games[row])
    return True


def sample_games(
    view: View, count: int, *, seed: int | None = None, weighted: bool = True
) -> list[SampledGame]:
    """Games that each give back this very view, drawn from the view alone.

    `weighted` favours hidden cards with which rivals would likely have drawn and played as they
    did. Without it, all histories that fit the view are equally likely.
    """
    if not isinstance(view, View):
        raise ValueError(f"sample_games needs a view of the card game, not {type(view).__name__}")
    games = np.zeros(whole_number("count", count, 1, MAX_SAMPLES), GAME)
    habits = tendencies(len(view.scores)).ctypes.data if flag("weighted", weighted) else 0
    if not fill_with_samples(knowledge_in(view)[0], habits, root_key(seed, "beliefs"), games):
        raise RuntimeError("no game was found that fits this view")
    return [SampledGame(games[row : row + 1], view.rules) for row in range(len(games))]
