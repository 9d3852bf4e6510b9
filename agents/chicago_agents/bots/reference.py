"""The policy and the chance of winning by which other agents' moves are judged."""

import functools
from collections.abc import Sequence

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.beliefs.asking import AskedPolicy
from chicago_agents.bots.champion import Champion
from chicago_agents.estimates.winning import WIN_MODEL, WinModel, win_model
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.search.luck import Judge
from chicago_env.cards.rules import Rules, has_full_size


@functools.cache
def reference() -> Champion:
    champion = Champion(version=2)  # a fixed one, so that stored figures reproduce
    champion.name = "champion(version=2)"
    return champion


@functools.cache
def _reference_with_history() -> Champion:
    return Champion(version=3, temperature=0)


def guide_against(target: Agent) -> Champion:
    """An attack starts from its guide's moves, so a weaker guide would flatter the target."""
    shapes = [part.shape for part in target.parts() if isinstance(part, ValueAgent)]
    return _reference_with_history() if any(shape.history for shape in shapes) else reference()


def reference_for(rules: Rules) -> Champion | None:
    """There is none for a small deck, or for a game played for points."""
    return reference() if has_full_size(rules) and not rules.rounds else None


def chance_of_winning(rules: Rules, players: int) -> WinModel:
    if champion := reference_for(rules):
        return champion.prepared(rules, players)[0]["model"]["estimates"]["winning"]
    return np.zeros(1, WIN_MODEL)[0] if rules.rounds else win_model(rules, players)


def judge_of(seat: int, agents: Sequence[Agent], rules: Rules, seed: int = 0) -> Judge:
    """For games of these agents, by seat. That of the measured `seat` is never asked."""
    table = list(agents)
    table[seat] = reference_for(rules) or agents[(seat + 1) % len(agents)]
    return Judge(
        AskedPolicy(table, rules, len(table), seed), seat, chance_of_winning(rules, len(table))
    )
