"""The agent `mixed`."""

import warnings
from typing import Any

from chicago_agents.base.agent import DECISIONS, Agent, Resolve
from chicago_agents.base.mixed import Mixed
from chicago_agents.models.agent import ModelAgent


class _LeftOut(str):
    """A default that can be told from the same name given on purpose."""


_BASIC = _LeftOut("basic")


class NamedMixed(Mixed):
    """Takes its discards, calls and tricks from three other agents.

    - `discard`, `call`, `trick`: the agent that makes this decision.

    It warns if you give it a model for a decision that the model never learned. It also warns if a
    decision that you leave out goes to `basic` in place of a model's own partner.
    """

    def __init__(
        self, resolve: Resolve, /, discard: Any = _BASIC, call: Any = _BASIC, trick: Any = _BASIC
    ) -> None:
        # One agent given twice stays one, so a plug-in keeps one memory for both decisions.
        given = (discard, call, trick)
        firsts = [given.index(part) for part in given]
        agents = {first: resolve(given[first]) for first in sorted(set(firsts))}
        super().__init__(*(agents[first] for first in firsts))
        for phase, first in enumerate(firsts):
            _warn_if_unlearned(agents[first], phase)
            for agent in agents.values() if isinstance(given[phase], _LeftOut) else ():
                _warn_if_swapped(agent, phase, self.parts()[phase])


def _leaves_to_partner(agent: Agent, phase: int) -> bool:
    return isinstance(agent, ModelAgent) and DECISIONS[phase] not in agent.model.decisions


def _warn_if_unlearned(agent: Agent, phase: int) -> None:
    if _leaves_to_partner(agent, phase):
        warnings.warn(
            f"{agent.name} never learned the {DECISIONS[phase]} decision, so in mixed its partner "
            f"{agent.parts()[phase].name} makes it",
            stacklevel=1,
        )


def _warn_if_swapped(agent: Agent, phase: int, default: Agent) -> None:
    partner, decision = agent.parts()[phase], DECISIONS[phase]
    if _leaves_to_partner(agent, phase) and partner.fingerprint() != default.fingerprint():
        warnings.warn(
            f"{agent.name} has the partner {partner.name} for the {decision} decision, which "
            f"mixed leaves to basic; say {decision}={partner.name}, or {decision}=basic",
            stacklevel=1,
        )
