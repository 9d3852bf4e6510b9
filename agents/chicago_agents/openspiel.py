"""OpenSpiel's policies and bots as our agents, and our agents as its policies and bots."""

import copy
import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from chicago_agents.base.batches import as_batch
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.plugins.seats import memoryless_policy
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_env.cards.view import View
from chicago_env.checks import whole_number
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
        self._inner, self._rng, self._rounds = inner, np.random.default_rng(seed), list[View]()

    def __deepcopy__(self, memo: Any) -> Self:
        """Each game gets a memory of its own, and shares the policy or the bots."""
        player = copy.copy(self)
        player._rng, player._rounds = copy.deepcopy(self._rng), list(self._rounds)
        return player

    def round_over(self, view: View) -> None:
        """Take note of how a round ended. Outside the lab's own games, call it after each round."""
        self._rounds = [] if view.finished else [*self._rounds, view]

    def _state(self, view: View) -> ChicagoState:
        views = [*self._rounds, view]
        if [one.round for one in views] != list(range(1, view.round + 1)):
            raise ValueError("an information state holds every round; call round_over after each")
        history = sampled_history(views, int(self._rng.integers(2**62)))
        return _game(view.rules, len(view.scores)).state_after(history)


class PolicyPlayer(_Player):
    """An agent for the lab that samples the moves of an OpenSpiel policy.

    - `inner`: the policy.
    - `seed`: fixes its random choices.

    The policy is shown a state that is sampled from the seat's own views, so it never sees the real
    hidden cards. The seats are renumbered so that the last one deals first.

    ```python
    import pyspiel
    from open_spiel.python.policy import UniformRandomPolicy

    import chicago_lab
    from chicago_agents.openspiel import PolicyPlayer

    policy = UniformRandomPolicy(pyspiel.load_game("chicago", {"rules": "tiny"}))
    chicago_lab.tournament([PolicyPlayer(policy), "basic"], rules="tiny", games=4)
    ```
    """

    def move_probabilities(self, view: View) -> dict[str, float]:
        """Return the policy's probability of each legal move."""
        by_action = self._inner.action_probabilities(self._state(view))
        return {move: float(by_action.get(action, 0)) for move, action in view.moves.items()}

    def act(self, view: View) -> str:
        """Return a move that is sampled from those probabilities."""
        moves, weights = zip(*self.move_probabilities(view).items(), strict=True)
        return moves[self._rng.choice(len(moves), p=np.divide(weights, sum(weights)))]


class BotPlayer(_Player):
    """An agent for the lab that asks an OpenSpiel bot.

    - `inner`: the bot, or a list with one for each player, which most C++ bots need.
    - `seed`: fixes the states that it is shown.

    As with `PolicyPlayer`, the bot is shown a sampled state, so one that looks at hidden cards,
    such as plain MCTS, sees only a guess. That guess changes from move to move, and one bot serves
    many games. So before each move the bot is restarted, and told the whole history by
    `inform_action`; its own earlier moves come by `force_action` if it provides that. A bot with
    state should clear it in `restart` or `restart_at`, or it will count moves twice.
    """

    def __init__(self, inner: Any, seed: int | None = None) -> None:
        if type(inner) is pyspiel.Bot:  # asked for another player, it would crash the process
            raise ValueError("this C++ bot is made for one player; give a list with one for each")
        super().__init__(inner, seed)

    def act(self, view: View) -> int:
        """Return the bot's action."""
        state, bot = self._state(view), self._inner
        player = state.current_player()
        if isinstance(bot, Sequence):
            if len(bot) < state.num_players():
                raise ValueError(f"give a bot for each of {state.num_players()} players")
            bot = bot[player]
        _catch_up(bot, state)
        # The `step` of OpenSpiel's C++ searches releases the GIL, and so crashes on a Python game.
        action = bot.step(state) if _in_python(bot, "step") else pyspiel.Bot.step(bot, state)
        if action == pyspiel.INVALID_ACTION:
            raise ValueError(
                f"the bot has no move as player {player}; give a list with one for each"
            )
        return int(action)


def _in_python(bot: Any, method: str) -> bool:
    """Whether the bot has this method from a Python class, and not from one of OpenSpiel's C++."""
    found = getattr(bot, method, None)
    return found is not None and getattr(found, "__module__", None) != pyspiel.__name__


def _catch_up(bot: Any, state: ChicagoState) -> None:
    """Restart a bot, and tell it of each card and move that led to the state."""
    earlier = state.get_game().new_initial_state()
    # OpenSpiel's C++ tools start a game with `restart`, and its Python tools with `restart_at`.
    # A bot may have either, but the `restart_at` that it inherits raises.
    if hasattr(bot, "restart"):
        bot.restart()
    if _in_python(bot, "restart_at"):
        bot.restart_at(earlier.clone())
    forcible = hasattr(bot, "provides_force_action") and bot.provides_force_action()
    for action in state.history():
        mover = earlier.current_player()
        if forcible and mover == state.current_player():
            bot.force_action(earlier, action)
        elif hasattr(bot, "inform_action"):
            bot.inform_action(earlier, mover, action)
        earlier.apply_action(action)


class AgentPolicy(Policy):
    """Any of the lab's agents as an OpenSpiel policy.

    - `game`: a `ChicagoGame`.
    - `agent`: an agent or its name. It must have no memory. One that gives no probabilities is
      asked for a move once in each information state.
    - `seed`: fixes its random choices.
    """

    def __init__(self, game: ChicagoGame, agent: Any, seed: int | None = None) -> None:
        self._policy = memoryless_policy(resolve(agent), game.root.rules, game.num_players(), seed)
        self._known: dict[str, dict[int, float]] = {}
        rng = np.random.RandomState(np.random.MT19937(seed))  # for `sample_action`
        super().__init__(game, list(range(game.num_players())), rng)

    def action_probabilities(self, state: ChicagoState, player_id: int | None = None) -> Any:
        """Return the probability of each legal action.

        A `player_id` that is not to move gets `{0: 1.0}`, as from OpenSpiel's own policies.
        """
        mover = state.current_player()
        if player_id is not None and player_id != mover:
            whole_number("player_id", player_id, 0, state.num_players() - 1)
            return {0: 1.0}  # what OpenSpiel's own policies give a player that has no move
        if state.is_terminal():
            return {0: 1.0}
        if state.is_chance_node():
            raise ValueError("no seat moves at a chance node; use state.chance_outcomes()")
        if (name := state.information_state_string()) not in self._known:
            view = state.node.view(mover)
            with borrowed_globals():
                row = self._policy.probabilities(as_batch([view]))[0]
            self._known[name] = {action: float(row[action]) for action in view.moves.values()}
        return dict(self._known[name])


class AgentBot(pyspiel.Bot):
    """Any of the lab's agents as an OpenSpiel bot, with a memory for each seat that it plays.

    - `agent`: an agent or its name.
    - `seed`: fixes its random choices.

    ```python
    import pyspiel

    from chicago_agents.openspiel import AgentBot

    game = pyspiel.load_game("chicago", {"rules": "tiny"})
    bots = [AgentBot("basic"), pyspiel.make_uniform_random_bot(1, 0)]
    print(pyspiel.evaluate_bots(game.new_initial_state(), bots, 0))
    ```
    """

    def __init__(self, agent: Any, seed: int | None = None) -> None:
        super().__init__()
        self._agent, self._rng = resolve(agent), np.random.default_rng(seed)
        self.restart()

    def restart(self) -> None:
        """Clear the agent's memory for a new game."""
        self._seed = int(self._rng.integers(2**31))
        self._players: dict[int, Any] = {}
        self._rounds_told: dict[int, int] = {}

    def restart_at(self, state: ChicagoState) -> None:
        """Do the same as `restart`."""
        self.restart()

    def step(self, state: ChicagoState) -> int:
        """Return the agent's action for the seat to move."""
        if not state.is_player_node():
            return pyspiel.INVALID_ACTION
        seat = state.current_player()
        if seat not in self._players:
            self._players[seat] = self._agent.new_player(self._seed + len(self._players))
        player, (*earlier, view) = self._players[seat], views_so_far(state.node, seat)
        if hasattr(player, "round_over"):
            for ended in earlier[self._rounds_told.get(seat, 0) :]:
                player.round_over(ended)
        self._rounds_told[seat] = len(earlier)
        return view.action(player.act(view))
