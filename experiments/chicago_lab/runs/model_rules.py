"""The rules that a change such as `--rule chicago_points=8` applies to, when a model plays."""

from collections.abc import Iterable, Mapping
from typing import Any

from chicago_agents.models.agent import ModelAgent
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules, as_rules, has_full_size, stored_fields


def with_model_as_base(rules: Any, agents: Iterable[Any]) -> Any:
    """Changes that name no preset apply to the rules of the first model made for a small game.

    Changes that spell out a small game by themselves, as stored rules do, are left as they are.
    """
    if not isinstance(rules, Mapping) or "preset" in rules or _is_small(as_rules(rules)):
        return rules
    members = (member for agent in agents for member in resolve(agent).members())
    own = (member.model.rules for member in members if isinstance(member, ModelAgent))
    base = next(filter(_is_small, own), None)
    return rules if base is None else stored_fields(as_rules(vars(base) | dict(rules)))


def _is_small(rules: Rules) -> bool:
    return bool(rules.rounds) and not has_full_size(rules)
