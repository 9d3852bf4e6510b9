"""Plug-ins as compiled policies, so that they can be rivals and partners in play-outs.

Each play-out gets a copy of what a plug-in remembers, so that none sees a deal twice.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from chicago_agents.base.batches import Batch
from chicago_agents.base.compiled import POLICY
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure
from chicago_agents.plugins.player import PluginPlayer
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import GAME, KNOWLEDGE, Knowledge
from chicago_env.cards.view import view_of
from chicago_env.jit import addressable
from chicago_env.jit.addresses import call_with
from chicago_env.jit.intrinsics import address_of, lowest_bit, policy_address
from chicago_env.rng import subkey

_Callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)
_FAILED = -1


@addressable
def _ask_python(know: Knowledge, callback: int, key: int) -> int:
    # No error can pass through compiled code, so after one the round is finished anyhow.
    action = call_with(callback, address_of(know), key, 0)
    return action if action != _FAILED else lowest_bit(actions_open(know))


class PluginPolicies:
    """The plug-ins of one `MATCH` record. Call `raise_failure` once its games have been played."""

    def __init__(self, match: np.void, rules: Rules, key: int) -> None:
        self._match, self._rules, self._key = match, rules, key
        self._caller = Caller(seeding=True)
        self._callbacks: dict[tuple[Plugin, int], Any] = {}
        # By plug-in and seat: the number of the game or the play-out, and the player in it.
        self._playing: dict[tuple[Plugin, int], tuple[int, PluginPlayer]] = {}
        self._trying: dict[tuple[Plugin, int], tuple[int, PluginPlayer]] = {}
        self._error: BaseException | None = None

    def policy(self, plugin: Plugin, seat: int) -> np.void:
        if (plugin, seat) not in self._callbacks:
            self._callbacks[plugin, seat] = self._callback(
                functools.partial(self._ask, plugin, seat)
            )
        if plugin.listens and not self._match["round_over"]:
            self._round_over = self._callback(self._tell_round_over)
            self._match["round_over"] = _address(self._round_over)
        addresses = policy_address(_ask_python, KNOWLEDGE), _address(self._callbacks[plugin, seat])
        return np.array([addresses], POLICY)[0]

    def raise_failure(self) -> None:
        if self._error is not None:
            raise self._error

    def _callback(self, function: Callable[[int, int], int]) -> Any:
        def guarded(address: int, key: int, _: int) -> int:
            try:
                return _FAILED if self._error else function(address, key)
            except BaseException as error:
                self._error, self._match["stopped"] = error, True
                return _FAILED

        return _Callback(guarded)

    def _player(self, plugin: Plugin, seat: int) -> PluginPlayer:
        game, trial = 0 if plugin.batched else self._match["games"], self._match["trial"]
        if self._playing.get((plugin, seat), (None,))[0] != game:
            key = subkey(subkey(self._key, game), seat)
            self._playing[plugin, seat] = game, PluginPlayer.built(plugin, self._caller, key)
        player = self._playing[plugin, seat][1]
        if not trial:
            return player
        if self._trying.get((plugin, seat), (None,))[0] != trial:
            try:
                self._trying[plugin, seat] = trial, player.branch()
            except Exception as error:
                reason = f"cannot be copied for a play-out ({error}); train by ppo"
                raise Failure(plugin.name, reason) from None
        return self._trying[plugin, seat][1]

    def _ask(self, plugin: Plugin, seat: int, know: int, key: int) -> int:
        batch = Batch(_record(know, KNOWLEDGE), self._rules, games=np.array([self._match["games"]]))
        return int(self._player(plugin, seat).actions(batch, key)[0])

    def _tell_round_over(self, game: int, key: int) -> int:
        for plugin, seat in (place for place in self._callbacks if place[0].listens):
            view = view_of(_record(game, GAME), 0, seat, self._rules)
            self._player(plugin, seat).round_over(view, subkey(key, seat))
        return 0


def _address(callback: Any) -> int:
    return ctypes.cast(callback, ctypes.c_void_p).value or 0


def _record(address: int, dtype: np.dtype) -> np.ndarray:
    return np.frombuffer(bytearray(ctypes.string_at(address, dtype.itemsize)), dtype)
