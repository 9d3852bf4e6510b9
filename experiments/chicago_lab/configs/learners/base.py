"""What the lab needs to know of a learner: its config's keys, its checks, and how to build it."""

import abc
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from chicago_agents.algorithms.protocol import Algorithm, Task
from chicago_agents.models.model import Model
from chicago_agents.plugins.classes import UserClass
from chicago_env.cards.rules import Rules
from chicago_env.memory import require_memory
from chicago_lab.configs.fields import Mistake, Section, is_class

LEARNERS: dict[str, "Learner"] = {}


class Setup(NamedTuple):
    train: Any  # the config's section
    task: Task
    seed: int
    start: Model | None
    code: UserClass | None  # the user's own algorithm or network
    share: Callable[[Any], Any]  # starts workers that hold its argument, and gives their `map`


class Learner(abc.ABC):
    """A subclass registers itself under its `name`, which its `settings` get as their key."""

    name: ClassVar[str]
    settings: ClassVar[type[Section] | None] = None
    ignored_keys: ClassVar[tuple[str, ...]] = ()  # of `train`; they are refused
    model_kinds: ClassVar[tuple[str, ...]]  # that it makes, and can go on from
    parts: ClassVar[tuple[str, ...]]  # whose versions its results depend on
    needs_torch: ClassVar[bool] = False
    # Whether it learns a policy that samples, which is then measured beside its best moves.
    samples: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        LEARNERS[cls.name] = cls()

    def shape(self, network: Any, rules: Rules) -> Any:
        """The shape that it trains, from the config's section `network` or a model's shape."""
        return network

    def shape_of_run(self, network: Any, start: Model | None, rules: Rules) -> Any:
        """A run that goes on from a model keeps that model's shape."""
        return self.shape(start.shape if start else network, rules)

    def fits(self, network: Any, start: Model, rules: Rules) -> bool:
        """Whether the config's section `network` describes a run that goes on from this model."""
        if is_class(network.kind) or start.shape.kind == "network":
            return is_class(network.kind) and start.shape.kind == "network"
        return bool(self.shape(network, rules) == self.shape_of_run(network, start, rules))

    def check(self, train: Any, rules: Rules) -> None:  # noqa: B027
        """Raise `Mistake` for a config that it cannot train."""

    def check_network(self, shape: Any) -> None:  # noqa: B027
        """Raise `ValueError` if the torch module, as it now is, cannot be trained and played."""

    @abc.abstractmethod
    def build(self, setup: Setup) -> Algorithm: ...

    def check_memory(self, what: str, count: int, bytes_each: int) -> None:
        try:
            require_memory(what, count, bytes_each)
        except ValueError as error:
            raise Mistake((self.name,), str(error)) from None
