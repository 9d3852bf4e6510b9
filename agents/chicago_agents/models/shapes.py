"""What a model's tensors are for: one of the lab's two networks, a table, or a user's own class."""

import dataclasses
from typing import ClassVar, get_args

from chicago_agents.networks.shapes import PolicyShape, ValueShape
from chicago_env.cards.layout import SIZES, version_for
from chicago_env.cards.rules import Rules


@dataclasses.dataclass(frozen=True)
class TableShape:
    """A probability for each of the sorted `keys`, which name a state and an action."""

    kind: ClassVar[str] = "table"

    entries: int
    symmetric: bool  # whether states that differ only in the suits' names share a key
    recall: bool  # whether a key tells which cards came at which draw


@dataclasses.dataclass(frozen=True)
class CustomNetwork:
    """The tensors are the state of a user's class. Its paths are relative to the model's folder."""

    kind: ClassVar[str] = "network"

    code: str


@dataclasses.dataclass(frozen=True)
class CustomAlgorithm:
    """The same for an algorithm, with what its constructor was told of the run."""

    kind: ClassVar[str] = "algorithm"

    code: str
    steps: int
    seed: int


CustomCode = CustomNetwork | CustomAlgorithm
AnyShape = PolicyShape | ValueShape | TableShape | CustomCode
SHAPES = {shape.kind: shape for shape in get_args(AnyShape)}


def version_read(shape: object, rules: Rules) -> int:
    """The version of the observation that a model gets when it is trained under these rules."""
    if isinstance(shape, PolicyShape):
        return min(version for version, size in SIZES.items() if size >= shape.inputs)
    return 1 if isinstance(shape, ValueShape) else version_for(rules)
