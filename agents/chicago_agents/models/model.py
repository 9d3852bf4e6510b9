"""Model files: safetensors weights, and a description of what they were trained for."""

import dataclasses
import hashlib
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from chicago_agents.base.agent import DECISIONS
from chicago_agents.models.layers import MAX_WIDTH
from chicago_env.cards.layout import OBSERVATION_SIZE, OBSERVATION_VERSION, SLOT_FEATURES
from chicago_env.cards.rules import Rules, as_rules
from chicago_env.cards.start import checked_players
from chicago_env.cards.state import ACTIONS, HAND_SIZE
from chicago_env.checks import one_of, whole_number
from chicago_env.files import write_atomically

MODEL_VERSION = 1
MODEL_FILE = "model.safetensors"
MAX_LAYERS = 16
ACTIVATIONS = ("relu", "tanh")
# What the card scorer says of each card: how much to discard it, to play it, and to call with it.
CARD_SCORES = 3
CARD_FEATURES = len(SLOT_FEATURES)

_METADATA_KEY = "chicago"


@dataclasses.dataclass(frozen=True)
class Shape:
    """A network: a trunk of `hidden` layers and a head, and a card scorer if `card_width` > 0."""

    hidden: tuple[int, ...]
    card_width: int = 0
    activation: str = "relu"
    inputs: int = OBSERVATION_SIZE  # it reads this many features from the observation's start
    input_clip: float = 0  # if above 0, inputs are shifted, scaled, and clipped to this

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(self.hidden))
        whole_number("the number of hidden layers", len(self.hidden), 0, MAX_LAYERS)
        for width in self.hidden:
            whole_number("a hidden layer's width", width, 1, MAX_WIDTH)
        whole_number("card_width", self.card_width, 0, MAX_WIDTH)
        whole_number("inputs", self.inputs, CARD_FEATURES * HAND_SIZE, OBSERVATION_SIZE)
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

    def tensors(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, size in self.layers().items():
            shapes |= {f"{name}.weight": size, f"{name}.bias": size[1:]}
        if self.input_clip:
            shapes |= {"input.shift": (self.inputs,), "input.scale": (self.inputs,)}
        return shapes


@dataclasses.dataclass(frozen=True)
class Model:
    """A weight has a row for each input. Tensors beyond the shape's belong to the critic."""

    shape: Shape
    tensors: dict[str, np.ndarray]
    rules: Rules
    players: tuple[int, ...]
    decisions: tuple[str, ...] = DECISIONS
    partner: str = "basic"  # its paths are relative to the model's folder

    def __post_init__(self) -> None:
        for name, size in self.shape.tensors().items():
            if name not in self.tensors or self.tensors[name].shape != size:
                raise ValueError(f"the tensor {name} of shape {size} is missing")
        for name, tensor in self.tensors.items():
            if tensor.dtype != np.float32 or not np.isfinite(tensor).all():
                raise ValueError(f"the tensor {name} must hold finite float32 numbers")

    def describe(self) -> dict[str, Any]:
        return {
            "version": MODEL_VERSION,
            "observation_version": OBSERVATION_VERSION,
            "network": dataclasses.asdict(self.shape),
            "rules": dataclasses.asdict(self.rules),
            "players": self.players,
            "decisions": self.decisions,
            "partner": self.partner,
        }

    def save(self, path: Path) -> None:
        write_tensors(path, self.tensors, self.describe())


def checksum(tensors: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()


def write_tensors(path: Path, tensors: dict[str, np.ndarray], description: dict[str, Any]) -> None:
    # One key, because safetensors writes several in an order that changes from run to run.
    metadata = {_METADATA_KEY: json.dumps(description | {"sha256": checksum(tensors)})}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read_tensors(path: Path, kind: str, version: int) -> tuple[dict[str, np.ndarray], Any]:
    """The tensors and description of a file from `write_tensors`, of at most this version."""
    if not path.is_file():
        raise ValueError(f"there is no {kind} file {path}")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(_METADATA_KEY)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        description = None if text is None else json.loads(text)
        newer = text is not None and description["version"] > version  # type: ignore[index]
    except (safetensors.SafetensorError, ValueError, TypeError, KeyError, RecursionError):
        raise ValueError(f"{path} is damaged, or is not a {kind} file (.safetensors)") from None
    if description is None:
        raise ValueError(
            f"{path} holds tensors but is not a Chicago {kind}; "
            "chicago_agents.export(model, path) writes one from an SB3 model"
        )
    if newer:
        raise ValueError(
            f"{path} is a version {description['version']} {kind}, and this release reads up to "
            f"version {version}; upgrade chicago-lab"
        )
    if description.get("sha256") != checksum(tensors):
        raise ValueError(f"{path} is damaged: its weights do not match their checksum")
    return tensors, description


def model_path(path: Path) -> Path:
    """The model file that a path means: itself, or a run folder's."""
    if not path.is_dir():
        return path
    if not (path / MODEL_FILE).exists():
        inner = sorted(found.parent for found in path.glob(f"*/*/{MODEL_FILE}"))
        hint = f"name one of its runs, such as {inner[0]}" if inner else "is it a training run?"
        raise ValueError(f"the folder {path} has no {MODEL_FILE}; {hint}")
    return path / MODEL_FILE


def load_model(path: Path) -> Model:
    """Read a model file or a run folder's model. Nothing in it is unpickled or run."""
    path = model_path(path)
    if path.suffix.lower() == ".zip" or (path.is_file() and _is_pickled(path)):
        raise ValueError(
            f"{path} is a zip or pickle file, and loading it could run any code. If it is your own "
            "SB3 model, load it in Python and call chicago_agents.export(model, 'mine.safetensors')"
        )
    tensors, description = read_tensors(path, "model", MODEL_VERSION)
    if (version := description.get("observation_version")) != OBSERVATION_VERSION:
        raise ValueError(
            f"{path} was trained on observation version {version}, and this release has only "
            f"version {OBSERVATION_VERSION}; upgrade chicago-lab"
        )
    try:
        return Model(
            Shape(**description["network"]),
            tensors,
            as_rules(description["rules"]),
            tuple(map(checked_players, description["players"])),
            tuple(one_of("decision", one, DECISIONS) for one in description["decisions"]),
            str(description["partner"]),
        )
    except (ValueError, TypeError, KeyError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is damaged: {cause}") from None


def _is_pickled(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(9)
    is_safetensors = start[8:] == b"{"
    return not is_safetensors and (start.startswith(b"\x80") or zipfile.is_zipfile(path))
