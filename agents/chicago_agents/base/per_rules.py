"""Compiled agents that need tables for each game's rules and number of players."""

import abc
from typing import Any

import numpy as np

from chicago_agents.base.compiled import CompiledAgent
from chicago_env.cards.padding import field_bits
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.cards.state import RULES, Public
from chicago_env.jit import inlined
from chicago_env.jit.intrinsics import address_of, record_at

_WORDS = np.dtype([("words", "i8", RULES.itemsize // 8)], align=True)
_ENTRY = np.dtype([("rules", _WORDS), ("players", "i8"), ("settings", "i8")], align=True)
_ENTRY_BYTES = _ENTRY.itemsize
_FIELD_BITS = field_bits(RULES)

# A settings record, and the objects whose addresses it holds.
Prepared = tuple[np.ndarray, Any]


@inlined
def settings_for(directory: int, public: Public) -> int:
    """The address of what `prepare` gave for this game. `check_game` has put it there."""
    wanted = record_at(address_of(public.rules), _WORDS).words
    while True:
        entry = record_at(directory, _ENTRY)
        differences = entry.players ^ public.players
        for word in range(len(wanted)):
            differences |= (entry.rules.words[word] ^ wanted[word]) & _FIELD_BITS[word]
        if differences == 0:
            return entry.settings
        directory += _ENTRY_BYTES


class PerRulesAgent(CompiledAgent):
    """Its policy gets a directory of settings, in which `settings_for` finds the game's own."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._games: dict[tuple[Rules, int], Prepared | None] = {}
        self._earlier: list[Any] = []

    @abc.abstractmethod
    def prepare(self, rules: Rules, players: int) -> Prepared: ...

    def _ready(self, rules: Rules, players: int) -> Prepared:
        ready = self._games.get((rules, players))
        if ready is None:
            ready = self._games[rules, players] = self.prepare(rules, players)
            # A policy that was handed out still points to the directory of the games before.
            self._earlier.append(self._policies)
            self._policies = {}
        return ready

    def prepared(self, rules: Rules, players: int) -> np.ndarray:
        """The settings record for a game, as an array of one."""
        return self._ready(rules, players)[0]

    def kept(self, rules: Rules, players: int) -> Any:
        """What that record points to."""
        return self._ready(rules, players)[1]

    def check_game(self, rules: Rules, players: int) -> None:
        self.prepared(rules, players)

    def pack_settings(self) -> np.ndarray:
        directory = np.zeros(len(self._games), _ENTRY)
        for entry, (rules, players) in zip(directory, list(self._games), strict=True):
            entry["rules"]["words"] = np.frombuffer(rules_record(rules).tobytes(), np.int64)
            entry["players"], entry["settings"] = players, self.prepared(rules, players).ctypes.data
        return directory

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_games": dict.fromkeys(self._games), "_earlier": []}
