"""OpenSpiel's policies and bots as our agents, and our agents as its policies and bots."""

import copy
import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from chicago_agents.arena.probabilities import Asker
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_env.cards.view import View, knowledge_in
from chicago_env.openspiel import ChicagoGame, ChicagoState, pyspiel, rules_parameter
from chicago_env.tree.state import sampled_history, views_so_far

# Last, since the game's module says how to install OpenSpiel where it is missing.
from open_spiel.python.policy import Policy  # isort: skip

__all__ = ["AgentBot", "AgentPolicy", "BotPlayer", "PolicyPlayer"]


@functools.cache
def _game(rules: Rules, players: int) -> ChicagoGame:
    return ChicagoGame({"players": players, "rules": rules_parameter(rules)})


class _Player:
    """Shows OpenSpiel a state that is drawn from the seat's views alone, so no card leaks."""

    perfect_recall = True  # so an exact best response must tell all information states apart

    def __init__(self, inner: Any, seed: int | None = None) -> None:
        self._inner, self._chance, self._rounds = inner, np.random.default_rng(seed), list[View]()

    def __deepcopy__(self, memo: Any) -> Self:
        """Each game gets a memory of its own, and shares the policy or the bots."""
        player = copy.copy(self)
        player._chance, player._rounds = copy.deepcopy(self._chance), list(self._rounds)
        return player

    def round_over(self, view: View) -> None:
        self._rounds = [] if view.finished else [*self._rounds, view]

    def _state(self, view: View) -> ChicagoState:
        views = [*self._rounds, view]
        if [one.round for one in views] != list(range(1, view.round + 1)):
            raise ValueError("an information state holds every round; call round_over after each")
        history = sampled_history(views, int(self._chance.integers(2**62)))
        return _game(view.rules, len(view.scores)).state_after(history)


class PolicyPlayer(_Player):
    """An agent that samples the moves of an OpenSpiel policy."""

    def move_probabilities(self, view: View) -> dict[str, float]:
        chances = self._inner.action_probabilities(self._state(view))
        return {move: float(chances.get(action, 0)) for move, action in view.moves.items()}

    def act(self, view: View) -> str:
        moves, chances = zip(*self.move_probabilities(view).items(), strict=True)
        return moves[self._chance.choice(len(moves), p=np.divide(chances, sum(chances)))]


class BotPlayer(_Player):
    """An agent that asks an OpenSpiel bot, or one of a list that has a bot for each player."""

    def __init__(self, inner: Any, seed: int | None = None) -> None:
        if type(inner) is pyspiel.Bot:  # asked for another player, it would crash the process
            raise ValueError("this C++ bot is made for one player; give a list with one for each")
        super().__init__(inner, seed)

    def act(self, view: View) -> int:
        state, bot = self._state(view), self._inner
        return int((bot[state.current_player()] if isinstance(bot, Sequence) else bot).step(state))


class AgentPolicy(Policy):
    """Any agent without memory as an OpenSpiel policy.

    One that gives no probabilities is asked once for each information state.
    """

    def __init__(self, game: ChicagoGame, agent: Any, seed: int | None = None) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._asker = Asker(resolve(agent), game.root.rules, game.num_players(), seed)
        self._known: dict[str, dict[int, float]] = {}

    def action_probabilities(self, state: ChicagoState, player_id: int | None = None) -> Any:
        if (name := state.information_state_string()) not in self._known:
            view = state.node.view(state.current_player())
            chances = self._asker.probabilities(knowledge_in(view))[0]
            self._known[name] = {action: float(chances[action]) for action in view.moves.values()}
        return self._known[name]


class AgentBot(pyspiel.Bot):
    """Any agent as an OpenSpiel bot for one seat. `restart` gives it a new memory."""

    def __init__(self, agent: Any, seed: int | None = None) -> None:
        super().__init__()
        self._agent, self._chance = resolve(agent), np.random.default_rng(seed)
        self.restart()

    def restart(self) -> None:
        self._player: Any = self._agent.new_player(int(self._chance.integers(2**31)))
        self._rounds_told = 0

    def restart_at(self, state: ChicagoState) -> None:
        self.restart()

    def step(self, state: ChicagoState) -> int:
        *earlier, view = views_so_far(state.node, state.current_player())
        for ended in earlier[self._rounds_told :] if hasattr(self._player, "round_over") else ():
            self._player.round_over(ended)
        self._rounds_told = len(earlier)
        return view.action(self._player.act(view))
