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
from chicago_agents.base.made_for import differing_rules
from chicago_agents.base.units import in_lowest_terms
from chicago_agents.legacy.models import from_bare_networks, upgraded
from chicago_agents.models.shapes import SHAPES, AnyShape, CustomCode, TableShape, version_read
from chicago_agents.networks.graph import Graph
from chicago_env.cards.layout import SIZES
from chicago_env.cards.rules import Rules, as_rules, stored_fields
from chicago_env.cards.start import checked_players
from chicago_env.checks import one_of
from chicago_env.files import write_atomically

MODEL_VERSION = 4
MODEL_FILE = "model.safetensors"

_METADATA_KEY = "chicago"


@dataclasses.dataclass(frozen=True)
class Model:
    """A weight has a row for each input. Tensors beyond the graph's belong to the critic."""

    shape: AnyShape
    tensors: dict[str, np.ndarray]
    rules: Rules
    players: tuple[int, ...]
    decisions: tuple[str, ...] = DECISIONS
    partner: str = "basic"  # its paths are relative to the model's folder
    more_rules: tuple[Rules, ...] = ()  # that it was also trained under
    graph: Graph = dataclasses.field(default_factory=lambda: Graph({}))  # of the lab's networks
    # Whether its `samples` are guessed by the scripted bots' habits, as before version 4.
    old_beliefs: bool = False
    temperature: float = 0  # at which it plays, unless it is given another

    def __post_init__(self) -> None:
        if isinstance(self.shape, CustomCode):
            return
        sizes = self.graph.sizes
        if isinstance(self.shape, TableShape):
            sizes = {name: [self.shape.entries] for name in ("keys", "chances")}
        elif not self.graph.nodes:
            raise ValueError("its network's graph is missing")
        for name, size in sizes.items():
            if name not in self.tensors or self.tensors[name].shape != tuple(size):
                raise ValueError(f"the tensor {name} of shape {tuple(size)} is missing")
        for name, tensor in self.tensors.items():
            kind = "int64" if name == "keys" else "float32"
            if tensor.dtype != kind or not np.isfinite(tensor).all():
                raise ValueError(f"the tensor {name} must hold finite {kind} numbers")

    def describe(self) -> dict[str, Any]:
        return {
            "version": MODEL_VERSION,
            "observation_version": version_read(self.shape, self.rules),
            "kind": self.shape.kind,
            "network": dataclasses.asdict(self.shape),
            "rules": stored_fields(self.rules),
            "players": self.players,
            "decisions": self.decisions,
            "partner": self.partner,
        } | ({"more_rules": list(map(stored_fields, self.more_rules))} if self.more_rules else {})

    def knows(self, rules: Rules) -> bool:
        known = map(self.as_seen, (self.rules, *self.more_rules))
        return any(not differing_rules(own, self.as_seen(rules)) for own in known)

    def as_seen(self, rules: Rules) -> Rules:
        return in_lowest_terms(rules) if getattr(self.shape, "lowest_terms", False) else rules

    def save(self, path: Path) -> None:
        graph = {"graph": self.graph.stored()} if self.graph.nodes else {}
        mixing = {"temperature": self.temperature} if self.temperature else {}
        write_tensors(path, self.tensors, self.describe() | mixing | graph)


def checksum(tensors: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()


def _seal(tensors: dict[str, np.ndarray], description: dict[str, Any]) -> str:
    """From version 2 on, a file's checksum covers its description and its tensors' forms too."""
    if description["version"] < 2:
        return checksum(tensors)
    forms = {name: [tensor.dtype.str, tensor.shape] for name, tensor in tensors.items()}
    text = json.dumps([checksum(tensors), forms, description], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def write_tensors(path: Path, tensors: dict[str, np.ndarray], description: dict[str, Any]) -> None:
    # One key, because safetensors writes several in an order that changes from run to run.
    metadata = {_METADATA_KEY: json.dumps(description | {"sha256": _seal(tensors, description)})}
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
    if description is None and kind == "model" and "embed_weight" in tensors:
        return from_bare_networks(tensors)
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
    if description.pop("sha256", None) != _seal(tensors, description):
        raise ValueError(f"{path} is damaged: its content does not match its checksum")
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
    if "observation_version" not in description:
        raise ValueError(f"{path} holds no model; give a run's folder or its model.safetensors")
    if (version := description["observation_version"]) not in tuple(SIZES):
        raise ValueError(
            f"{path} was trained on observation version {version}, and this release has up "
            f"to version {max(SIZES)}; upgrade chicago-lab"
        )
    try:
        if description["version"] < MODEL_VERSION:
            tensors, description = upgraded(tensors, description)
        return Model(
            SHAPES[description["kind"]](**description["network"]),
            tensors,
            as_rules(description["rules"]),
            tuple(map(checked_players, description["players"])),
            tuple(one_of("decision", one, DECISIONS) for one in description["decisions"]),
            str(description["partner"]),
            tuple(map(as_rules, description.get("more_rules", ()))),
            Graph(**description.get("graph", {"sizes": {}})),
            old_beliefs=description["version"] < 4,
            temperature=float(description.get("temperature", 0)),
        )
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is damaged: {cause}") from None


def _is_pickled(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(9)
    is_safetensors = start[8:] == b"{"
    return not is_safetensors and (start.startswith(b"\x80") or zipfile.is_zipfile(path))
