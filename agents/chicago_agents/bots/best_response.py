"""The agent `best_response`."""

import functools
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from chicago_agents.base.agent import DECISIONS, Resolve
from chicago_agents.base.mixed import Mixed
from chicago_agents.beliefs.asking import AskedPolicy, refuse_unaskable
from chicago_agents.bots.reference import chance_of_winning, guide_against, reference_for
from chicago_agents.plugins.agents import Plugin
from chicago_agents.search.response import Guide, Searcher
from chicago_env.cards.moves import move_name
from chicago_env.cards.rules import Rules, has_full_size
from chicago_env.cards.view import View, knowledge_in
from chicago_env.checks import one_of, whole_number
from chicago_env.rng import root_key, subkey

# By default. A small deck's rounds are short, and it has no guide to shortlist the moves.
_SAMPLES, _SAMPLES_OF_A_SMALL_DECK = 384, 2048
MAX_SAMPLES = 10_000


def checked_decisions(decisions: str | Sequence[str]) -> tuple[str, ...]:
    """From a list, or from text such as `discard,call` or `discard+call`."""
    named = decisions.replace("+", ",").split(",") if isinstance(decisions, str) else decisions
    if not isinstance(named, Sequence) or not named:
        raise ValueError(f"decisions must name some of {', '.join(DECISIONS)}, not {decisions!r}")
    chosen = {one_of("decisions", str(name).strip(), DECISIONS) for name in named}
    return tuple(decision for decision in DECISIONS if decision in chosen)


class BestResponse(Plugin):
    """Searches for the best move against rivals whose policy it knows, but not their cards.

    - `target`: the agent that it takes its rivals to be.
    - `samples`: the games that it samples for one move, up to 10,000; by default 384, or 2,048 with
      a small deck.
    - `decisions`: those that it searches, such as `discard+call`. It makes the others as the target
      does.

    The target can be a built-in, a model, a solved game's table, or a plug-in that gives
    probabilities. It can also be a plug-in with only `act_batch`: one sampled move then stands for
    its probabilities, and `chicago exploit` says so in `only_sampled`.

    It cannot be an agent that searches, a plug-in with only `act`, or one with `round_over` or
    `initial_memory`. Against those, `chicago exploit` by default warns and only trains.
    """

    name = "best_response"
    searches = samples_posterior = True

    def __init__(
        self,
        resolve: Resolve,
        /,
        target: Any = "champion",
        samples: int | None = None,
        decisions: str | Sequence[str] = "discard+call+trick",
    ) -> None:
        self.samples = None if samples is None else whole_number("samples", samples, 1, MAX_SAMPLES)
        self.decisions, self.target = checked_decisions(decisions), resolve(target)
        refuse_unaskable(self.target)

    def identity(self) -> dict[str, Any]:
        settings = {"samples": self.samples, "decisions": self.decisions}
        return settings | {"target": self.target, "guide": guide_against(self.target)}

    def files(self) -> list[Path]:
        return self.target.files()

    @property
    def prototype(self) -> type:
        return _Player

    @property
    def module(self) -> ModuleType:
        return sys.modules[__name__]

    def build(self, seed: int | None) -> "_Player":
        return _Player(self, seed)

    def check_game(self, rules: Rules, players: int) -> None:
        self.searcher(rules, players, 0)

    def samples_for(self, rules: Rules) -> int:
        return self.samples or (_SAMPLES if has_full_size(rules) else _SAMPLES_OF_A_SMALL_DECK)

    def searcher(self, rules: Rules, players: int, seed: int | None) -> Searcher:
        """With a copy of the target of its own, so it shares no random numbers with a rival."""
        target, guide = AskedPolicy(self.target, rules, players, seed), None
        winning = chance_of_winning(rules, players)
        if reference_for(rules):
            champion = guide_against(self.target)
            own = Mixed(*(champion if d in self.decisions else self.target for d in DECISIONS))
            evaluate = functools.partial(champion.network_values, rules, players)
            guide = Guide(AskedPolicy(own, rules, players, seed), evaluate)
        return Searcher(target, guide, winning, self.decisions, self.samples_for(rules))


class _Player:
    def __init__(self, agent: BestResponse, seed: int | None) -> None:
        self._key, self._moves = root_key(seed, "best response"), 0
        self._searcher = functools.cache(functools.partial(agent.searcher, seed=self._key % 2**32))

    def act(self, view: Any) -> str:
        if len(view.moves) == 1 or not isinstance(view, View):
            return next(iter(view.moves))
        self._moves += 1
        searcher = self._searcher(view.rules, len(view.scores))
        action = searcher.choose(knowledge_in(view), subkey(self._key, self._moves)).action
        return move_name(view.hand, action, view.phase)
