"""The agent `search`."""

from typing import Any

import numpy as np

from chicago_agents.base.agent import Resolve
from chicago_agents.base.compiled import ANSWER, POLICY, PROBABILITIES, CompiledAgent, decide
from chicago_agents.base.names import VERSIONS
from chicago_agents.base.per_rules import PerRulesAgent, Prepared, settings_for
from chicago_agents.base.policy import POINTS, WIN_CHANCE
from chicago_agents.beliefs.posterior import sampler_under
from chicago_agents.estimates.winning import win_model
from chicago_agents.legacy.opponent_model import opponent_model_for
from chicago_agents.search.lookahead import (
    LOOKAHEAD,
    MAX_SAMPLES,
    TALLY,
    estimate,
    leader,
    look_ahead,
)
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, DISCARD, OPEN, Knowledge
from chicago_env.checks import flag, one_of, whole_number
from chicago_env.jit import addressable
from chicago_env.jit.intrinsics import clear_record, record_at, scratch_record

# A `discards` policy of zeros means that discards are searched too.
_SETTINGS = np.dtype([("search", LOOKAHEAD), ("discards", POLICY)], align=True)
_GOALS = {"game": WIN_CHANCE, "points": POINTS}
# It meets rivals of every kind, so it takes them to depart often from the policy that it assumes.
_SLIP_RATE = 0.2


@addressable
def search_policy(know: Knowledge, directory: int, key: int) -> int:
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    if know.public.phase in (DISCARD, OPEN) and settings.discards.function:
        return decide(settings.discards, know, key)
    tally = scratch_record(TALLY)
    clear_record(tally)
    # The play-out policy's own move wins ties, and stands if there are no samples.
    tally.prior[decide(settings.search.rollout.own, know, key)], tally.prior_count = 1, 1e-9
    return leader(tally, look_ahead(know, settings.search, actions_open(know), key, True, tally))


@addressable
def _mean_outcomes(know: Knowledge, directory: int, address: int) -> int:
    """Over all of the samples, for the decisions that it searches."""
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    answer, tally, legal = record_at(address, ANSWER), scratch_record(TALLY), actions_open(know)
    clear_record(tally)
    if know.public.phase not in (DISCARD, OPEN) or not settings.discards.function:
        look_ahead(know, settings.search, legal, answer.key, False, tally)
    for action in range(ACTIONS if tally.count else 0):
        if (legal >> action) & 1:
            answer.by_action[action] = estimate(tally, action)
    return legal


def compiled_part(resolve: Resolve, setting: str, agent: Any) -> CompiledAgent:
    part = resolve(agent)
    if not isinstance(part, CompiledAgent):
        raise ValueError(f"{setting} must be a single built-in or a model, not {agent!r}")
    return part


class Search(PerRulesAgent):
    """Tries each call and card in sampled games, for the best chance of winning the game.

    - `samples`: the most games that it samples for one move. It has no clock, so a seed fixes every
      move.
    - `beliefs`: if false, it samples the hidden cards uniformly, and not by how the rivals would
      draw, call and play.
    - `playout`: the built-in or model that finishes the round for it.
    - `discards`: the built-in or model that makes its discards, or `sampled` to search them too.
    - `goal`: `game`, or `points` to play for this round's lead alone.
    - `rivals`: the built-in or model that it takes the other seats to be; by default, the `playout`
      agent. In guessing their cards, it allows for a random move one time in five.
    - `version`: 1 guesses the hidden cards by the scripted bots' habits, ignores calls, and takes
      no `rivals`.

    In a small game, use `search(discards=sampled, goal=points)`.
    """

    name = "search"
    function = search_policy
    value_function = _mean_outcomes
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
        rivals: str | None = None,
        version: int = VERSIONS["search"],
    ) -> None:
        super().__init__(
            samples=whole_number("samples", samples, 1, MAX_SAMPLES),
            beliefs=flag("beliefs", beliefs),
            playout=playout,
            discards=discards,
            goal=one_of("goal", goal, _GOALS),
        )
        self._version = whole_number("version", version, 1, VERSIONS["search"])
        if self._version == 1:  # its default parts stay as they were too
            playout = "heuristic(version=1)" if playout == "heuristic" else playout
            discards = "odds(version=1)" if discards == "odds" else discards
        self._playout = compiled_part(resolve, "playout", playout)
        self._discards = (
            None if discards == "sampled" else compiled_part(resolve, "discards", discards)
        )
        self.value_unit = _GOALS[self.settings["goal"]]
        self.samples_posterior = self.settings["beliefs"] and self._version > 1
        if rivals is not None and version == 1:
            raise ValueError("search(version=1) takes no rivals; leave out one of the two")
        self._rivals = self._playout if rivals is None else compiled_part(resolve, "rivals", rivals)

    def identity(self) -> dict[str, Any]:
        later = {"version": self._version, "rivals": self._rivals} if self._version > 1 else {}
        return self.settings | {"playout": self._playout, "discards": self._discards} | later

    def prepare(self, rules: Rules, players: int) -> Prepared:
        settings, kept = np.zeros(1, _SETTINGS), None
        search, rollout = settings["search"], settings["search"]["rollout"]
        rollout["own"] = self._playout.policy_for(rules, players)
        rollout["rivals"] = self._rivals.policy_for(rules, players)
        search["samples"] = self.settings["samples"]
        rollout["for_points"] = self.settings["goal"] == "points"
        search["as_released"] = self._version == 1
        if self.settings["beliefs"] and self._version == 1:
            search["opponent_model"] = opponent_model_for(rules, players)
        elif self.samples_posterior and not self._rivals.searches:
            rivals = self._rivals.policy_for(rules, players, PROBABILITIES)
            search["sampler"], kept = sampler_under(rivals, _SLIP_RATE, rejuvenates=False)
        if self._discards is not None:
            settings["discards"] = self._discards.policy_for(rules, players)
        if self.settings["goal"] == "game":
            rollout["winning"] = win_model(rules, players, lowest_terms=self._version > 1)
        return settings, kept
