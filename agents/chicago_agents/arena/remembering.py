"""Finding out whether a plug-in's moves depend on what it was shown earlier in the game.

Whether its attributes change says little: a counter, a cache or a generator is no such memory.
"""

from collections.abc import Hashable, Iterator

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_agents.arena.plugin_seats import checked_move
from chicago_agents.arena.replay import replay
from chicago_agents.base.agent import DECISION_OF_PHASE, Agent
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure
from chicago_agents.plugins.classes import has_method
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.scripted.random import Random
from chicago_env.cards.rules import Rules
from chicago_env.cards.view import View
from chicago_env.chance import subkey, subkeys

_GAMES, _GAMES_AT_ONCE = 1024, 128
# A bot that samples its moves is told from one that remembers by this many answers of each kind.
_TRIES = 24


class Remembers(ValueError):
    """An agent's moves depend on more than its view."""


def refuse_memory(agent: Agent, rules: Rules) -> None:
    """Play games of one round against `random`, and ask a new instance about each decision too."""
    suspects = [p for p in dict.fromkeys(agent.parts()) if isinstance(p, Plugin) and not p.batched]
    if not suspects:
        return
    caller, tried = Caller(seeding=True), set()
    with borrowed_globals():
        for plugin, views in _histories(agent, suspects, rules, caller):
            if (plugin, views) not in tried and _remembers(plugin, views, caller):
                raise Remembers(
                    f"{plugin.name} has a memory: in the phase {views[-1].phase!r}, an instance "
                    "that has played the game so far answers otherwise than a new one. An exact "
                    "best response needs moves that follow from the view alone; let it read the "
                    "past from the view, or train a best response by leaving out --exact"
                )
            tried.add((plugin, views))


def _histories(
    agent: Agent, plugins: list[Plugin], rules: Rules, caller: Caller
) -> Iterator[tuple[Plugin, tuple[View, ...]]]:
    """The views that one instance was asked about, up to each of its real choices but the first."""
    arena = Arena([agent, Random()], _GAMES_AT_ONCE, 2, rules, caller=caller)
    rows = np.arange(_GAMES_AT_ONCE)
    seats = rows % 2
    for start in range(0, _GAMES, _GAMES_AT_ONCE):
        lineups = np.column_stack([seats, 1 - seats])
        arena.start(rows, lineups, subkeys(0, start + rows), subkeys(1, start + rows))
        arena.advance()
        for fault in arena.faults.values():
            raise PluginError(f"{fault.agent} {fault.reason}") from fault.error
        for row in rows:
            shown: dict[Agent, tuple[View, ...]] = dict.fromkeys(agent.parts(), ())
            for known in replay(arena, rows[row : row + 1])[0]:
                part = agent.parts()[DECISION_OF_PHASE[known["public"]["phase"]]]
                if known["seat"] == seats[row] and isinstance(part, Plugin) and part in plugins:
                    shown[part] += (View(known.tobytes(), rules),)
                    if len(shown[part]) > 1 and len(shown[part][-1].moves) > 1:
                        yield part, shown[part]


def _remembers(plugin: Plugin, views: tuple[View, ...], caller: Caller) -> bool:
    """Whether new instances all answer the last view alike, and no experienced one does so."""
    new, experienced = set(), set()
    for key in subkeys(2, np.arange(_TRIES)).tolist():
        new.add(_answer(plugin, views[-1:], caller, key))
        experienced.add(_answer(plugin, views, caller, key))
        if len(new) > 1 or new & experienced:
            return False
    return True


def _answer(plugin: Plugin, views: tuple[View, ...], caller: Caller, key: int) -> Hashable:
    """What an instance says to the last view, once it has moved in the others. None if it fails."""
    *earlier, last = views
    try:
        player = caller.build(plugin, key % 2**31, key)
        for move, view in enumerate(earlier):
            caller.call(plugin, player.act, view, subkey(key, move))
        if has_method(player, "move_probabilities"):
            return repr(caller.call(plugin, player.move_probabilities, last, key)[0])
        return checked_move(last, caller.call(plugin, player.act, last, key)[0])
    except Failure:
        return None
