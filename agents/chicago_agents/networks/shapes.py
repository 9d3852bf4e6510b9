"""The sizes from which each of the two torch modules is built."""

import dataclasses
from typing import ClassVar

from chicago_agents.estimates.forced_wins import LATEST_FORCED_WINS
from chicago_agents.features.moves import MOVE_FEATURES
from chicago_agents.features.schema import INPUTS_VERSION
from chicago_env.cards.layout import OBSERVATION_SIZE, SIZES, SLOT_FEATURES
from chicago_env.cards.state import HAND_SIZE
from chicago_env.checks import one_of, whole_number
from chicago_env.jit import MAX_INPUTS

MAX_LAYERS, MAX_WIDTH = 16, MAX_INPUTS
MAX_CARD_WIDTH = 256  # of a value network
ACTIVATIONS = ("relu", "tanh")
CARD_FEATURES = len(SLOT_FEATURES)
# The head's outputs that are set aside for the weights of a move's features. There are more than
# the features need, since vector instructions are quickest on a multiple of 32.
FEATURE_WEIGHTS = 32
assert MOVE_FEATURES <= FEATURE_WEIGHTS


def _checked_widths(hidden: tuple[int, ...]) -> tuple[int, ...]:
    whole_number("the number of hidden layers", len(hidden), 0, MAX_LAYERS)
    return tuple(whole_number("a hidden layer's width", width, 1, MAX_WIDTH) for width in hidden)


@dataclasses.dataclass(frozen=True)
class PolicyShape:
    """A trunk of `hidden` layers and a head, and a card scorer if `card_width` > 0."""

    kind: ClassVar[str] = "policy"

    hidden: tuple[int, ...]
    card_width: int = 0
    activation: str = "relu"
    inputs: int = OBSERVATION_SIZE  # it reads this many features from the observation's start
    input_clip: float = 0  # if above 0, inputs are shifted, scaled, and clipped to this

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", _checked_widths(self.hidden))
        whole_number("card_width", self.card_width, 0, MAX_WIDTH)
        whole_number("inputs", self.inputs, CARD_FEATURES * HAND_SIZE, max(SIZES.values()))
        one_of("activation", self.activation, ACTIVATIONS)
        if not self.input_clip >= 0:
            raise ValueError(f"input_clip must be at least 0, not {self.input_clip!r}")


@dataclasses.dataclass(frozen=True)
class ValueShape:
    """One network for the draws and one for calls and tricks, each with this trunk."""

    kind: ClassVar[str] = "values"

    hidden: tuple[int, ...]
    card_width: int
    inputs_version: int = INPUTS_VERSION
    # The version of those that come before the network's choice, or 0 for none.
    forced_wins: int = LATEST_FORCED_WINS
    history: bool = False  # whether it reads the round card by card too
    lowest_terms: bool = True  # whether it is shown the points divided by their common unit

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", _checked_widths(self.hidden))
        whole_number("card_width", self.card_width, 1, MAX_CARD_WIDTH)
        whole_number("inputs_version", self.inputs_version, 1, INPUTS_VERSION)
        whole_number("forced_wins", int(self.forced_wins), 0, LATEST_FORCED_WINS)
