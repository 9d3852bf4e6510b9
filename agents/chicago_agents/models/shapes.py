"""What a model's tensors are for: one of the lab's two networks, a table, or a user's own class."""

import dataclasses
from typing import ClassVar

from chicago_agents.estimates import corrections
from chicago_agents.models.layers import MAX_WIDTH
from chicago_agents.models.value_inputs import CARD_INPUTS, MOVE_TERMS, TABLE_INPUTS
from chicago_env.cards.layout import OBSERVATION_SIZE, SIZES, SLOT_FEATURES, version_for
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, HAND_SIZE
from chicago_env.checks import one_of, whole_number

MAX_LAYERS = 16
ACTIVATIONS = ("relu", "tanh")
# What the card scorer says of each card: how much to discard it, to play it, and to call with it.
CARD_SCORES = 3
CARD_FEATURES = len(SLOT_FEATURES)
MAX_CARD_WIDTH = 256  # of a network of values
# A network of values gives the weights of a move's terms, padded to whole vectors.
TERM_WEIGHTS = 32
assert MOVE_TERMS <= TERM_WEIGHTS
NETWORKS = ("draws", "tricks")  # the second makes the calls too
CHANCES = "chances"  # the network that corrects the chance of winning

Sizes = dict[str, tuple[int, ...]]


def _checked_widths(hidden: tuple[int, ...]) -> tuple[int, ...]:
    whole_number("the number of hidden layers", len(hidden), 0, MAX_LAYERS)
    return tuple(whole_number("a hidden layer's width", width, 1, MAX_WIDTH) for width in hidden)


def _weights_and_biases(layers: dict[str, tuple[int, int]]) -> Sizes:
    return {
        f"{name}.{kind}": part
        for name, size in layers.items()
        for kind, part in (("weight", size), ("bias", size[1:]))
    }


@dataclasses.dataclass(frozen=True)
class Shape:
    """A policy: a trunk of `hidden` layers and a head, and a card scorer if `card_width` > 0."""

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

    def layers(self) -> dict[str, tuple[int, int]]:
        """Each dense layer's inputs and outputs, in the order in which they run."""
        widths, card = (self.inputs, *self.hidden), self.card_width
        layers = {f"trunk.{i}": (widths[i], width) for i, width in enumerate(self.hidden)}
        layers["head"] = (widths[-1], ACTIONS)
        if card:
            layers["context"] = (widths[-1], card)
            sizes = (CARD_FEATURES, card), (card, card), (card, CARD_SCORES)
            layers |= {f"card.{index}": size for index, size in enumerate(sizes)}
        return layers

    def tensors(self) -> Sizes:
        shapes = _weights_and_biases(self.layers())
        if self.input_clip:
            shapes |= {"input.shift": (self.inputs,), "input.scale": (self.inputs,)}
        return shapes


@dataclasses.dataclass(frozen=True)
class ValueShape:
    """Two networks of the moves' values, for draws and for calls and tricks, and `CHANCES`."""

    kind: ClassVar[str] = "values"

    hidden: tuple[int, ...]
    card_width: int
    first: bool = False  # like the first champion: without the later inputs, and without proofs

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", _checked_widths(self.hidden))
        whole_number("card_width", self.card_width, 1, MAX_CARD_WIDTH)

    def layers(self) -> dict[str, tuple[int, int]]:
        """Of either network of values. `values.network` finds them by their places."""
        embedding = 2 * self.card_width
        widths = (TABLE_INPUTS + embedding, *self.hidden)
        return {
            "embed": (CARD_INPUTS, embedding),
            "card": (embedding, self.card_width),
            "score": (self.card_width, 1),
            **{f"trunk.{i}": (widths[i], width) for i, width in enumerate(self.hidden)},
            "head": (widths[-1], TERM_WEIGHTS + self.card_width),
        }

    def networks(self) -> dict[str, dict[str, tuple[int, int]]]:
        width = corrections.WIDTH
        chances = {"hidden": (corrections.INPUTS, width), "head": (width, 1)}
        return dict.fromkeys(NETWORKS, self.layers()) | {CHANCES: chances}

    def tensors(self) -> Sizes:
        return {
            f"{net}.{name}": size
            for net, layers in self.networks().items()
            for name, size in _weights_and_biases(layers).items()
        }


@dataclasses.dataclass(frozen=True)
class TableShape:
    """A chance for each of the sorted `keys`, which name a state and an action."""

    kind: ClassVar[str] = "table"

    entries: int
    symmetric: bool  # whether states that differ only in the suits' names share a key
    recall: bool  # whether a key tells which cards came at which draw

    def tensors(self) -> Sizes:
        return {"keys": (self.entries,), "chances": (self.entries,)}


@dataclasses.dataclass(frozen=True)
class OwnNetwork:
    """The tensors are the state of a user's class. Its paths are relative to the model's folder."""

    kind: ClassVar[str] = "network"

    code: str


@dataclasses.dataclass(frozen=True)
class OwnAlgorithm:
    """The same for an algorithm, with what its constructor was told of the run."""

    kind: ClassVar[str] = "algorithm"

    code: str
    steps: int
    seed: int


OwnCode = OwnNetwork | OwnAlgorithm
AnyShape = Shape | ValueShape | TableShape | OwnCode
SHAPES = {shape.kind: shape for shape in (Shape, ValueShape, TableShape, OwnNetwork, OwnAlgorithm)}


def version_read(shape: object, rules: Rules) -> int:
    """The version of the observation that a model gets when it is trained under these rules."""
    if isinstance(shape, Shape):
        return min(version for version, size in SIZES.items() if size >= shape.inputs)
    return 1 if isinstance(shape, ValueShape) else version_for(rules)
