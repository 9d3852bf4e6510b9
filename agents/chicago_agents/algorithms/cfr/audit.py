"""Checking that a plug-in plays as it answers, by games of one round against `random`."""

import warnings
from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_agents.arena.replay import replay
from chicago_agents.base.agent import DECISION_OF_PHASE, Agent
from chicago_agents.base.batches import Batch, as_batch
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.plugins.player import PluginPlayer
from chicago_agents.plugins.seats import Remembers, memoryless_policy
from chicago_agents.scripted.random import Random
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS
from chicago_env.cards.view import View
from chicago_env.rng import subkey, subkeys

_GAMES, _GAMES_AT_ONCE = 1024, 128
# A bot that samples its moves is told from one that remembers by this many answers of each kind.
_TRIES = 24
# An action is made too often or too seldom when its count is this many standard deviations off.
_DEVIATIONS = 6


def audit(agent: Agent, rules: Rules) -> list[Plugin]:
    """Refuse a memory, and warn of false probabilities. Gives the plug-ins that sample moves."""
    policy, sampling = memoryless_policy(agent, rules, 2, 0), []
    with borrowed_globals():
        for plugin, (histories, actions) in _play(agent, rules).items():
            if not plugin.batched:
                _refuse_memory(plugin, histories)
            views = [history[-1] for history in histories]
            part = policy.part_for(views[0])
            probabilities, made = part.probabilities(as_batch(views)), np.eye(ACTIONS)[actions]
            if not np.allclose(probabilities, made, atol=1e-6):
                sampling.append(plugin)
            if not part.only_sampled and (contradiction := _contradiction(probabilities, made)):
                warnings.warn(
                    f"{plugin.name} {contradiction}, so the exploitability, which is that of its "
                    "probabilities, is not that of its play; let it sample its moves from them",
                    stacklevel=1,
                )
    return sampling


def reads_received(agent: Agent, rules: Rules) -> bool:
    """Whether a plug-in looks at which of its cards came at which draw."""
    caller = Caller(seeding=True)
    with borrowed_globals():
        for plugin, (histories, _) in _play(agent, rules, _GAMES_AT_ONCE).items():
            for *_, view in () if plugin.batched else histories:
                _answer(plugin, (view,), caller, 0)
                if "received" in vars(view):  # a view keeps each field once it has been read
                    return True
    return False


def _play(
    agent: Agent, rules: Rules, games: int = _GAMES
) -> dict[Plugin, tuple[list[tuple[View, ...]], list[int]]]:
    """For each choice of each plug-in: the views of its game up to there, and the action."""
    parts, choices = agent.parts(), defaultdict[Plugin, tuple[list, list]](lambda: ([], []))
    if not any(isinstance(part, Plugin) for part in parts):
        return {}
    arena = Arena([agent, Random()], _GAMES_AT_ONCE, 2, rules, caller=Caller(seeding=True))
    rows = np.arange(_GAMES_AT_ONCE)
    lineups = np.column_stack([rows % 2, 1 - rows % 2])
    for start in range(0, games, _GAMES_AT_ONCE):
        arena.start(rows, lineups, subkeys(0, start + rows), subkeys(1, start + rows))
        arena.advance()
        arena.raise_fault()
        for row in rows:
            knowledge, actions = replay(arena, rows[row : row + 1])
            asked = DECISION_OF_PHASE[knowledge["public"]["phase"]]
            shown: dict[Agent, tuple[View, ...]] = dict.fromkeys(parts, ())
            for view, index, action in zip(
                Batch(knowledge, rules).views(), asked, actions, strict=True
            ):
                if view.seat == row % 2 and isinstance(part := parts[index], Plugin):
                    shown[part] += (view,)
                    if len(view.moves) > 1:
                        choices[part][0].append(shown[part])
                        choices[part][1].append(action)
    return choices


def _contradiction(probabilities: np.ndarray, made: np.ndarray) -> str | None:
    if impossible := np.count_nonzero((probabilities * made).sum(axis=1) == 0):
        return f"made a move of probability 0 in {impossible:,} of {len(made):,} decisions"
    # By each move's rank in its row, which shows a bot that always takes its likeliest one.
    ranks = np.argsort(-probabilities, kind="stable")
    expected, found = (np.take_along_axis(x, ranks, 1) for x in (probabilities, made))
    deviation = np.sqrt((expected * (1 - expected)).sum(axis=0) + 1)
    if (abs((found - expected).sum(axis=0)) > _DEVIATIONS * deviation).any():
        return "made some moves far more often than its probabilities say"
    return None


def _refuse_memory(plugin: Plugin, histories: list[tuple[View, ...]]) -> None:
    """Whether its attributes change says little: a counter, a cache or an rng is no memory."""
    caller = Caller(seeding=True)
    for views in dict.fromkeys(histories):
        new, experienced = set(), set()
        for key in subkeys(2, np.arange(_TRIES if len(views) > 1 else 0)).tolist():
            new.add(_answer(plugin, views[-1:], caller, key))
            experienced.add(_answer(plugin, views, caller, key))
            if len(new) > 1 or new & experienced:
                break
        if len(new) == 1 and not new & experienced:
            raise Remembers(
                plugin.name,
                f"in the phase {views[-1].phase!r}, an instance that has played the game so far "
                "answers otherwise than a new one",
            )


def _answer(plugin: Plugin, views: tuple[View, ...], caller: Caller, key: int) -> Hashable:
    """What an instance says to the last view, once it has moved in the others. None if it fails."""
    *earlier, last = views
    try:
        player = PluginPlayer.built(plugin, caller, key)
        for move, view in enumerate(earlier):
            player.move(view, subkey(key, move))
        if player.only_sampled:
            return player.move(last, key)
        return player.probabilities(as_batch([last])).tobytes()
    except Failure:
        return None
