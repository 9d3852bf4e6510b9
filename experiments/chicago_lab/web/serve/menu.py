"""What a request may choose from. An agent's name can run code, so none is ever read from one."""

import contextlib
import functools
import warnings
from collections.abc import Sequence
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.registry.resolve import built_ins, resolve
from chicago_env.cards.rules import PRESETS, Rules, as_rules, has_full_size
from chicago_env.cards.start import checked_players
from chicago_env.cards.state import MAX_PLAYERS
from chicago_env.checks import listed, one_of
from chicago_env.rendering.guide import preset_name
from chicago_lab.play.bots import can_play, is_compiled
from chicago_lab.play.rivals import (
    BUILT_IN_RIVALS,
    EARLIER_RIVALS,
    Rival,
    fingerprints_of,
    newcomers,
    plain_name,
)
from chicago_lab.play.saved import SavedGame

OWN_RULES = "house"

# Some agents build tables for each set of rules, so a visitor may not invent values.
_USUAL_VALUES: dict[str, tuple[Any, ...]] = {
    "target": (15, 30, 52, 100),
    "draws": (1, 2, 3),
    "no_draw_from": (42, 45, 46, None),
    "open_card": (False, True),
    "four_of_a_kind": ("points", "both", "choice"),
    "last_trick_points": (2, 5),
    "deuce_bonus": (0, 5, 10),
    "chicago_minimum": (15, None),
    "caller_leads": (False, True),
    "chicago_adds_last_trick": (False, True),
    "chicago_scores_hand": (True, False),
    "win_at_round_end": (False, True),
}


def _table_sizes(rules: Rules) -> list[int]:
    """Those that the deck is large enough for."""
    sizes = []
    for players in range(2, MAX_PLAYERS + 1):
        with contextlib.suppress(ValueError):
            sizes.append(checked_players(players, rules))
    return sizes


class Menu:
    """The first of `agents` and of `rules` are the ones chosen at the outset."""

    def __init__(self, agents: Sequence[Any], hint: Any, rules: Any) -> None:
        self.agents = {agent.name: agent for agent in map(resolve, agents)}
        for name in BUILT_IN_RIVALS:
            self.agents.setdefault(name, resolve(name))
        self._fingerprints = fingerprints_of(self.agents.values())
        self._earlier: dict[str, Agent] = {}
        self.adviser = resolve(hint)
        first = as_rules(rules)
        self.rules = {preset_name(first) or OWN_RULES: first}
        self.rules |= {name: Rules.preset(name) for name in PRESETS}
        # What the lobby needs to know of each.
        self.presets = {
            name: vars(rules) | {"sizes": _table_sizes(rules), "unfit": self._unfit_for(rules)}
            for name, rules in self.rules.items()
        }

    def _unfit_for(self, rules: Rules) -> list[str]:
        """Only for a small game is this quick to tell. Other objections come before the deal."""
        if has_full_size(rules):
            return []
        with warnings.catch_warnings(action="ignore"):
            return [
                n for n, a in self.agents.items() if is_compiled(a) and not can_play(a, rules, 2)
            ]

    @functools.cached_property
    def descriptions(self) -> dict[str, str]:
        known = {agent["name"]: agent["description"].replace("`", "") for agent in built_ins()}
        return {name: known.get(name, "Named when the server was started.") for name in self.agents}

    @functools.cached_property
    def house_rules(self) -> dict[str, list[Any]]:
        """The values that each rule on offer may be given."""
        return {
            field: list(dict.fromkeys([*usual, *(getattr(r, field) for r in self.rules.values())]))
            for field, usual in _USUAL_VALUES.items()
        }

    def rivals(self, names: Any) -> list[Agent]:
        names = listed("rivals", names, '["basic"]')
        checked_players(len(names) + 1)
        for name in names:
            if not isinstance(name, str) or name not in self.agents:
                raise ValueError(f"the agent {name!r:.80} is not on offer at this server")
        return [self.agents[name] for name in names]

    def agent(self, name: str) -> Agent:
        """The one for a name that `seated_in` gave."""
        if name not in self.agents and name not in self._earlier:
            self._earlier[name] = resolve(name)
        return self.agents.get(name) or self._earlier[name]

    def seated_in(self, saved: SavedGame) -> list[str]:
        """What each of a game's rivals is called here. `LookupError` names one that is absent."""
        return [self._offered_as(Rival.noted(name, saved.record.note)) for name in saved.rivals]

    def _offered_as(self, rival: Rival) -> str:
        same = [name for name, own in self._fingerprints.items() if own in rival.fingerprints[-1:]]
        names = (*self.agents, *EARLIER_RIVALS)
        alike = [name for name in names if plain_name(name) == plain_name(rival.name)]
        if not (same or alike):
            raise LookupError(rival.name)
        return (same or alike)[0]

    def unchanged_rivals(self, saved: SavedGame) -> list[Agent]:
        """The agents that played all of this game, or none if any is absent or has changed."""
        with contextlib.suppress(LookupError):
            names = self.seated_in(saved)
            noted = (Rival.noted(name, saved.record.note).fingerprints for name in saved.rivals)
            pairs = zip(names, noted, strict=True)
            if not any(self.has_changed(name, one) for name, then in pairs for one in then):
                return [self.agent(name) for name in names]
        return []

    def has_changed(self, name: str, fingerprint: str) -> bool:
        return self._fingerprints.get(name, fingerprint) != fingerprint

    def note_on(self, saved: SavedGame, seated: Sequence[str]) -> str:
        """What the game's note does not yet say of the agents that now have its seats."""
        seats = zip(saved.rivals, map(self._fingerprints.get, seated), strict=True)
        return newcomers({name: own for name, own in seats if own}, saved.record.note)

    def chosen_rules(self, name: Any, changes: Any) -> Rules:
        rules = self.rules[one_of("rules", name, self.rules)]
        if not isinstance(changes, dict):
            raise ValueError(f"changes must map rules to values, not {changes!r:.60}")
        for field, value in changes.items():
            if value not in (offered := self.house_rules[one_of("rule", field, self.house_rules)]):
                raise ValueError(f"{field} must be one of {offered}, not {value!r:.60}")
        return as_rules(vars(rules) | changes)
