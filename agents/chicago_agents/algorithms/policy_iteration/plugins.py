"""Plug-ins as compiled policies, so that they can be rivals and partners in play-outs.

A plug-in with memory plays the game itself with one instance, and each play-out with a copy of
that. So no instance sees a deal twice.
"""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from chicago_agents.arena.plugin_seats import checked_move
from chicago_agents.base.batches import step_of, whole_numbers
from chicago_agents.base.compiled import POLICY
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure
from chicago_agents.plugins.copies import fresh_copy
from chicago_agents.plugins.errors import PluginError
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import GAME, KNOWLEDGE
from chicago_env.cards.view import View, knowledge_in, view_of
from chicago_env.chance import subkey
from chicago_env.jit import Struct, addressable
from chicago_env.jit.addresses import call_with
from chicago_env.jit.intrinsics import address_of, lowest_bit, policy_address

_Callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)
_FAILED = -1


@addressable
def _ask_python(know: Struct, callback: int, key: int) -> int:
    # No error can pass through compiled code, so after one the round is finished anyhow.
    action = call_with(callback, address_of(know), key, 0)
    return action if action != _FAILED else lowest_bit(actions_open(know))


class PluginPolicies:
    """They follow a `MATCH` record. Call `raise_failure` once its games have been played."""

    def __init__(self, match: np.void, rules: Rules, key: int) -> None:
        self._match, self._rules, self._key = match, rules, key
        self._caller = Caller(seeding=True)
        self._callbacks: dict[tuple[Plugin, int], Any] = {}
        # By plug-in and seat: the game or the play-out that the instance is in, and the instance.
        self._playing: dict[tuple[Plugin, int], tuple[int, Any]] = {}
        self._trying: dict[tuple[Plugin, int], tuple[int, Any]] = {}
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

    def _player(self, plugin: Plugin, seat: int) -> Any:
        game, trial = 0 if plugin.batched else self._match["games"], self._match["trial"]
        if self._playing.get((plugin, seat), (None,))[0] != game:
            key = subkey(subkey(self._key, game), seat)
            self._playing[plugin, seat] = game, self._caller.build(plugin, key % 2**31, key)
        player = self._playing[plugin, seat][1]
        if plugin.batched or not trial:
            return player
        if self._trying.get((plugin, seat), (None,))[0] != trial:
            try:
                self._trying[plugin, seat] = trial, fresh_copy(player)
            except Exception as error:
                raise Failure(f"cannot be copied for a play-out ({error}); train by ppo") from None
        return self._trying[plugin, seat][1]

    def _ask(self, plugin: Plugin, seat: int, know: int, key: int) -> int:
        view = View(ctypes.string_at(know, KNOWLEDGE.itemsize), self._rules)
        with _blaming(plugin):
            player = self._player(plugin, seat)
            if not plugin.batched:
                return checked_move(view, self._caller.call(plugin, player.act, view, key)[0])
            step = step_of(knowledge_in(view), self._rules)
            try:
                move = whole_numbers(self._caller.call(plugin, player.act_batch, step, key)[0], 1)
            except ValueError as error:
                raise Failure(str(error)) from None
            return checked_move(view, move)

    def _tell_round_over(self, game: int, key: int) -> int:
        games = np.frombuffer(bytearray(ctypes.string_at(game, GAME.itemsize)), GAME)
        for plugin, seat in (place for place in self._callbacks if place[0].listens):
            with _blaming(plugin):
                method, view = (
                    self._player(plugin, seat).round_over,
                    view_of(games, 0, seat, self._rules),
                )
                self._caller.call(plugin, method, view, subkey(key, seat))
        return 0


def _address(callback: Any) -> int:
    return ctypes.cast(callback, ctypes.c_void_p).value or 0


@contextlib.contextmanager
def _blaming(plugin: Plugin) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        raise PluginError(f"{plugin.name} {failure.reason}") from failure.error
