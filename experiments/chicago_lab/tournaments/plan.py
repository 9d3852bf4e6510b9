"""A tournament's settings, checked and turned into agents, rules and a schedule."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.versions import CARD_GAME, DICE_GAME, LUCK
from chicago_agents.legacy.names import earlier_meanings
from chicago_agents.plugins.agents import Plugin
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules, as_rules, stored_fields
from chicago_env.cards.start import checked_players
from chicago_env.checks import suggestion, whole_number
from chicago_env.dice.rules import as_dice_rules
from chicago_env.events import printable
from chicago_env.rng import root_key, subkeys
from chicago_lab.storage.lineage import Lineage
from chicago_lab.tournaments.luck import measured_entrant
from chicago_lab.tournaments.returns import stakes_of
from chicago_lab.tournaments.schedule import Schedule
from chicago_lab.tournaments.settings import LATER_OPTIONS, TournamentSettings

MAX_DICE_SEATS = 16


def _entrant(entry: Any) -> tuple[Agent, str]:
    label = None
    if isinstance(entry, Mapping):
        entry = dict(entry)
        label = entry.pop("label", None)
    agent = resolve(entry)
    label = printable(agent.name if label is None else str(label)).strip()
    if not label:
        raise ValueError(f"the label of {agent.name} is empty")
    return agent, label


def distinct(labels: list[str]) -> list[str]:
    """An agent that enters again is `name #2`."""
    names: list[str] = []
    for label in labels:
        numbered, entry = label, 1
        while numbered in names or (entry > 1 and numbered in labels):
            entry += 1
            numbered = f"{label} #{entry}"
        names.append(numbered)
    return names


class Plan:
    """Everything that a worker needs to play any game of the tournament."""

    def __init__(self, settings: TournamentSettings) -> None:
        self.cards = settings.game == "cards"
        self.rules: Any = (as_rules if self.cards else as_dice_rules)(settings.rules)
        if self.cards:
            self.players = checked_players(settings.players, as_rules(settings.rules))
        else:
            self.players = whole_number("players", settings.players, 2, MAX_DICE_SEATS)
        self.stakes = stakes_of(vars(self.rules))
        if self.stakes and settings.sequential:
            raise ValueError(
                "a sequential test compares win rates, and a game with 'rounds' is ranked by "
                "points; give a number of games instead"
            )
        self.schedule = Schedule(
            len(settings.agents), self.players, settings.format, settings.games_wanted
        )
        entrants = [_entrant(entry) for entry in settings.agents]
        self.agents = [agent for agent, _ in entrants]
        self.labels = distinct([label for _, label in entrants])
        if settings.anchor is not None and settings.anchor not in self.labels:
            hint = suggestion(settings.anchor, self.labels)
            raise ValueError(f"the anchor {settings.anchor!r} is not an entrant; {hint}")
        self.fallback = None if settings.fallback is None else resolve(settings.fallback)
        named = {"agents": self.labels, "fallback": self.fallback and self.fallback.name}
        self.settings = settings.model_copy(update=named)
        # By line-up, the entrant whose moves are priced to take the luck out.
        lineups = self.schedule.lineups if settings.adjust_luck else ()
        self.measured = [measured_entrant(one, self.agents, self.labels) for one in lineups]
        self._check_game()
        self._deal_root = root_key(settings.seed, "tournament deals")
        self._agent_root = root_key(settings.seed, "tournament agents")

    def _check_game(self) -> None:
        fallback = self.fallback.parts() if self.fallback else ()
        for part in (*self.parts, *fallback) if isinstance(self.rules, Rules) else ():
            part.check_game(self.rules, self.players)

    def keep_versions(self, names: Mapping[str, str]) -> None:
        """Go on with an earlier release's agents where a folder, by label, began with them."""
        for entrant, (label, agent) in enumerate(zip(self.labels, self.agents, strict=True)):
            if agent.name != names.get(label) in earlier_meanings(agent.name):
                self.agents[entrant] = resolve(names[label])
                self._check_game()

    @property
    def parts(self) -> list[Agent]:
        return list(dict.fromkeys(part for agent in self.agents for part in agent.parts()))

    @property
    def plugins(self) -> list[Plugin]:
        return [part for part in self.parts if isinstance(part, Plugin)]

    def deals(self, numbers: np.ndarray) -> np.ndarray:
        """Which cards or rolls each of these games is played with.

        Each line-up has its own: an agent's luck would otherwise repeat against every rival.
        """
        if not self.settings.duplicate:
            return numbers
        lineups = len(self.schedule.lineups)
        return numbers // self.schedule.slots * lineups + numbers % lineups

    def deal_keys(self, numbers: np.ndarray) -> np.ndarray:
        return subkeys(self._deal_root, self.deals(numbers))

    def agent_keys(self, numbers: np.ndarray) -> np.ndarray:
        return subkeys(self._agent_root, numbers)

    def describe(self) -> dict[str, Any]:
        """The settings as plain data, with every default filled in."""
        unused = (option for option in LATER_OPTIONS if not getattr(self.settings, option))
        described = self.settings.model_dump(exclude={"rules", *unused}) | {
            "rules": stored_fields(self.rules),
            "format": self.schedule.format,
            "games": self.schedule.deals * self.schedule.orders,
        }
        return json.loads(json.dumps(described))

    def lineage(self) -> Lineage:
        agents = dict(zip(self.labels, self.agents, strict=True))
        agents |= {f"{self.fallback.name} as the fallback": self.fallback} if self.fallback else {}
        parts = [CARD_GAME if self.cards else DICE_GAME]
        return Lineage(agents, parts + [LUCK] * self.settings.adjust_luck)
