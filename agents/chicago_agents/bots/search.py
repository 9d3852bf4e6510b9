"""The agent `search`."""

from typing import Any

import numpy as np

from chicago_agents.base.agent import Resolve
from chicago_agents.base.compiled import POLICY, CompiledAgent, decide
from chicago_agents.base.per_rules import PerRulesAgent, Prepared, settings_for
from chicago_agents.estimates.beliefs.tendencies import habits_for
from chicago_agents.estimates.lookahead import (
    LOOKAHEAD,
    MAX_SAMPLES,
    TALLY,
    estimate,
    leader,
    look_ahead,
)
from chicago_agents.estimates.winning import win_model
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import DISCARD, OPEN
from chicago_env.cards.view import View, knowledge_in
from chicago_env.checks import flag, one_of, whole_number
from chicago_env.jit import Struct, addressable
from chicago_env.jit.intrinsics import clear_record, record_at, scratch_record

# A `discards` policy of zeros means that discards are searched too.
_SETTINGS = np.dtype([("search", LOOKAHEAD), ("discards", POLICY)], align=True)
_GOALS = {"game": "win chance", "points": "points"}


@addressable
def search_policy(know: Struct, directory: int, key: int) -> int:
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    if know.public.phase in (DISCARD, OPEN) and settings.discards.function:
        return decide(settings.discards, know, key)
    tally = scratch_record(TALLY)
    clear_record(tally)
    # The play-out policy's own move wins ties, and stands if there are no samples.
    tally.prior[decide(settings.search.own, know, key)], tally.prior_count = 1, 1e-9
    return leader(tally, look_ahead(know, settings.search, actions_open(know), key, True, tally))


def compiled_part(resolve: Resolve, setting: str, agent: Any) -> CompiledAgent:
    part = resolve(agent)
    if not isinstance(part, CompiledAgent):
        raise ValueError(f"{setting} must be a single built-in or a model, not {agent!r}")
    return part


def search_values(view: View, search: np.void, key: int) -> dict[str, float]:
    """Each legal move's mean outcome over all of the samples."""
    tally, actions = np.zeros(1, TALLY)[0], sum(1 << action for action in view.moves.values())
    if actions:
        look_ahead(knowledge_in(view)[0], search, actions, key, False, tally)
    return {move: estimate(tally, action) for move, action in view.moves.items() if tally["count"]}


class Search(PerRulesAgent):
    """Tries each call and card in sampled games, for the best chance of winning the game.

    samples: the most games that it samples for one move
    beliefs: false samples hidden cards uniformly, not by how rivals tend to draw and play
    playout: the agent that finishes the round for every seat
    discards: the agent that makes its discards, or `sampled` to search them too
    goal: game, or points for this round's lead alone
    """

    name = "search"
    function = search_policy
    searches = True

    def __init__(
        self,
        resolve: Resolve,
        /,
        samples: int = 200,
        beliefs: bool = True,
        playout: str = "heuristic",
        discards: str = "odds",
        goal: str = "game",
    ) -> None:
        super().__init__(
            samples=whole_number("samples", samples, 1, MAX_SAMPLES),
            beliefs=flag("beliefs", beliefs),
            playout=playout,
            discards=discards,
            goal=one_of("goal", goal, _GOALS),
        )
        self._playout = compiled_part(resolve, "playout", playout)
        self._discards = (
            None if discards == "sampled" else compiled_part(resolve, "discards", discards)
        )
        self.value_unit = _GOALS[self.settings["goal"]]

    def identity(self) -> dict[str, Any]:
        return self.settings | {"playout": self._playout, "discards": self._discards}

    def prepare(self, rules: Rules, players: int) -> Prepared:
        settings = np.zeros(1, _SETTINGS)
        search = settings["search"]
        search["own"] = self._playout.policy_for(rules, players)
        search["rivals"], search["samples"] = search["own"], self.settings["samples"]
        search["for_points"] = self.settings["goal"] == "points"
        if self.settings["beliefs"]:
            search["habits"] = habits_for(rules, players)
        if self._discards is not None:
            settings["discards"] = self._discards.policy_for(rules, players)
        if self.settings["goal"] == "game":
            search["winning"] = win_model(rules, players)
        return settings, None

    def move_values(self, view: View) -> dict[str, float]:
        """Estimates in `value_unit`, for the decisions that it searches."""
        if view.phase in ("discard", "open") and self._discards is not None:
            return {}
        search = self.prepared(view.rules, len(view.scores))[0]["search"]
        return search_values(view, search, self.next_key())
