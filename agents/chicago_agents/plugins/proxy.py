"""What `make` gives for a plug-in: the user's own object, with the methods of a policy added."""

import copy
import functools
import operator
from typing import Any

from chicago_agents.base.batches import Batch, Decisions
from chicago_agents.plugins.player import PluginPlayer
from chicago_env.cards.view import View
from chicago_env.envs.batch import BatchEnv

_FOR_A_BATCH = ("act_batch", "action_probabilities", "action_values")
_FOR_A_VIEW = ("move_probabilities", "move_values", "part_for")
_ADDED = (*_FOR_A_BATCH, *_FOR_A_VIEW, "value_unit", "only_sampled")
# Python looks these up on the type, so `__getattr__` never sees them.
_SPECIAL = ("call", "len", "bool", "iter", "contains", "getitem", "setitem", "enter", "exit")


class Proxy:
    """The user's own attributes and methods come first, and answer as they would without it.

    The lab steps in to turn views or a `BatchEnv` into a step, and to keep the memory.
    """

    __slots__ = ("__weakref__", "_lab_player")
    _lab_player: PluginPlayer

    __class__ = property(lambda self: type(self._lab_player.own))
    __repr__ = property(operator.attrgetter("_lab_player.own.__repr__"))
    __str__ = property(operator.attrgetter("_lab_player.own.__str__"))

    def __getattr__(self, name: str) -> Any:
        player = self._lab_player
        if name == "act" and (player.recurrent or not hasattr(player.own, name)):
            return functools.partial(_act, player)
        if name in _ADDED and not hasattr(player.own, name):
            return getattr(player, name)
        found = getattr(player.own, name)
        wraps = name in _FOR_A_BATCH and callable(found)
        return functools.partial(_ask, player, name) if wraps else found

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._lab_player.own, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self._lab_player.own, name)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return proxy_for, (self._lab_player,)

    def __deepcopy__(self, memo: dict) -> "Proxy":
        return proxy_for(copy.deepcopy(self._lab_player, memo))

    def __copy__(self) -> "Proxy":
        player = copy.copy(self._lab_player)
        player.own = copy.copy(player.own)
        return proxy_for(player)


def proxy_for(player: PluginPlayer) -> Any:
    kind, names = type(player.own), [f"__{name}__" for name in _SPECIAL]
    members: dict[str, Any] = {
        name: property(operator.attrgetter(f"_lab_player.own.{name}"))
        for name in names
        if hasattr(player.own, name)
    }
    proxy: Proxy = object.__new__(type(kind.__name__, (Proxy,), members | {"__slots__": ()}))
    object.__setattr__(proxy, "_lab_player", player)
    return proxy


def _act(player: PluginPlayer, view: Any) -> str | int:
    """In the card game an action number, as `act_batch` gives."""
    move = player.act(view)
    return view.moves[move] if isinstance(view, View) else move


def _ask(player: PluginPlayer, method: str, *given: Any, **named: Any) -> Any:
    batch = given[0] if len(given) == 1 and not named else None
    views = isinstance(batch, list | tuple) and batch and isinstance(batch[0], View)
    needs_memory = isinstance(batch, Decisions) and player.recurrent
    for_the_lab = views or needs_memory or isinstance(batch, Batch | BatchEnv)
    return getattr(player if for_the_lab else player.own, method)(*given, **named)
