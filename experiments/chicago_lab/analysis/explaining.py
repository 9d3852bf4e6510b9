"""Reasons for a hint or a review's mark, from a few play-outs that use the seat's view alone."""

import functools
import warnings

import numpy as np

from chicago_agents.beliefs.asking import AskedPolicy
from chicago_agents.beliefs.posterior import ROUGH, posterior_of, resampled
from chicago_agents.bots.reference import reference_for
from chicago_agents.registry.resolve import resolve
from chicago_agents.search.playing_on import branch, play_on
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import GAME
from chicago_env.cards.view import View, knowledge_in
from chicago_env.rng import root_key
from chicago_lab.analysis.playouts import outcomes_of
from chicago_lab.analysis.reasons import natural_moves, reasons, seen_elsewhere
from chicago_lab.play.bots import Opinion

_GAMES = 600
_KEY = root_key(0, "reasons")


@functools.lru_cache(maxsize=4)
def _players(rules: Rules, players: int) -> AskedPolicy:
    agent = resolve("champion" if reference_for(rules) else "heuristic")
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return AskedPolicy(agent, rules, players)


def explain(view: View, better: str, worse: str) -> list[str]:
    table, outcomes = _players(view.rules, len(view.scores)), {}
    with table.asking() as policy:
        know = knowledge_in(view)[0]
        found = posterior_of(know, policy, _GAMES, 1, _KEY, slip_rate=ROUGH, rejuvenates=False)
        games = resampled(found.games, found.weights, _GAMES, _KEY)
        for move in (better, worse):
            ends = np.empty(_GAMES, GAME)
            branch(games, np.arange(_GAMES), np.full(_GAMES, view.moves[move]), ends)
            play_on(ends, view.seat, 0, policy, policy)
            outcomes[move] = outcomes_of(ends, view.seat)
    return reasons(view, better, worse, games, outcomes, (*view.discarded, *seen_elsewhere(view)))


def explain_hint(view: View, opinion: Opinion) -> list[str]:
    """Beside the best move that costs something, or the best natural one if the hint's is not."""
    costly = [move for move in opinion.values if opinion.cost_of(move)]
    if costly and opinion.move not in (natural := natural_moves(view)):
        costly = [move for move in costly if move in natural] or costly
    return explain(view, opinion.move, costly[0]) if costly else []
