"""What the lab needs to know of any agent, however it decides."""

import abc
import dataclasses
import hashlib
import json
from collections.abc import Callable
from operator import methodcaller
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ROUND_OVER

DECISIONS = ("discard", "call", "trick")
# The questions of the table customs go to whoever makes the discards.
DECISION_OF_PHASE = np.array([0, 1, 2, 0, 0])
assert len(DECISION_OF_PHASE) == ROUND_OVER, "each phase with a move belongs to a decision"


class Player(Protocol):
    """Anything that can take a seat: it returns a key of `view.moves` or its action number."""

    def act(self, view: Any) -> str | int: ...


def checked_view(view: Any) -> Any:
    if not hasattr(view, "moves"):
        raise ValueError(
            f"act takes a view, not this {type(view).__name__}; get one from "
            "env.unwrapped.view(agent), or from env.unwrapped.view() in Gymnasium"
        )
    return view


class Agent(abc.ABC):
    """A source of players. It can be pickled, so that it reaches other processes."""

    name = "agent"
    # Whether it looks ahead, and so takes far longer over a move than a rule or a network does.
    searches = False
    # Whether that search guesses the hidden cards by a policy, which released agents' do not.
    samples_posterior = False

    @abc.abstractmethod
    def new_player(self, seed: int | None) -> Player:
        """A player with no memory of any game."""

    def identity(self) -> dict[str, Any]:
        """Its settings and weights as plain data. The agents that it consults stand as they are."""
        return {}

    def fingerprint(self) -> str:
        """A hash of all that the user chose or wrote. `versions` covers the lab's own code."""
        chosen = [type(self).name, self.identity()]
        described = json.dumps(chosen, sort_keys=True, default=methodcaller("fingerprint"))
        return hashlib.sha256(described.encode()).hexdigest()

    def members(self) -> list["Agent"]:
        """Itself, the agents that it consults, and theirs."""
        inner = (value for value in self.identity().values() if isinstance(value, Agent))
        return [self, *(member for agent in inner for member in agent.members())]

    def parts(self) -> tuple["Agent", ...]:
        """Who makes each of `DECISIONS`."""
        return (self,) * len(DECISIONS)

    def files(self) -> list[Path]:
        """The files of its plug-ins: their code, and the weights and data that the code names."""
        return sorted({path for part in self.parts() if part is not self for path in part.files()})

    def check_game(self, rules: Rules, players: int) -> None:  # noqa: B027
        """Warn or raise if the agent was not made for this game."""


# Turns a name into an agent. The registry hands itself to the agents whose settings name others.
Resolve = Callable[[Any], Agent]


@dataclasses.dataclass(frozen=True)
class Outside(Agent):
    """Marks the decisions that an arena leaves to its caller, such as a learner's."""

    def new_player(self, seed: int | None) -> Player:
        raise TypeError("the arena's caller makes these decisions")
