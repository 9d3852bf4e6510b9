"""A trained model as an ONNX model, with its rules, inputs and origin in the metadata."""

import json
import logging
import warnings
from importlib import metadata, util
from typing import Any

import torch
from torch import Tensor, nn

from chicago_agents.models.model import checksum
from chicago_agents.portable.torch_module import to_torch, trained_part
from chicago_env.envs.batch import BatchEnv

ONNX_VERSION = 1  # of the metadata

_OBSERVED = {"observation", "action_mask"}


class _ByName(nn.Module):
    """The exporter cannot mark the batch axis of `**inputs`."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        return self.module(**inputs)


def to_onnx(agent: Any) -> tuple[bytes, dict[str, Any]]:
    """The file's content, and the description that its metadata holds, one JSON value a key."""
    if util.find_spec("onnxscript") is None:
        raise ValueError(
            "writing ONNX needs an extra; in the project's folder, pip install '.[onnx]'"
        )
    found: Any = trained_part(agent)
    model, games = found.model, BatchEnv(2, found.model.players[0], found.model.rules, seed=0)
    games.reset()
    inputs = {name: torch.from_numpy(x) for name, x in found.new_player(0).inputs(games).items()}
    rows = torch.export.Dim("rows")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision
    with warnings.catch_warnings(action="ignore"):  # all are about torch's own internals
        program: Any = torch.onnx.export(
            _ByName(to_torch(found)).eval(),
            kwargs={"inputs": inputs},
            input_names=list(inputs),
            output_names=["probabilities"],
            dynamic_shapes={"inputs": {name: {0: rows} for name in inputs}},
            dynamo=True,
            verbose=False,
        )
    trained_for = ("rules", "players", "decisions", "observation_version")
    described = {key: model.describe()[key] for key in trained_for} | {
        "inputs": {name: [str(x.numpy().dtype), *x.shape[1:]] for name, x in inputs.items()},
        "needs_the_lab": inputs.keys() != _OBSERVED or "proofs" in found.identity(),
        "temperature": found.temperature,
        "origin": {
            "agent": found.name,
            "weights_sha256": checksum(model.tensors),
            "chicago_lab": metadata.version("chicago-lab"),
        },
        "version": ONNX_VERSION,
    }
    for node in program.model.graph:  # these hold tracebacks, and so the user's paths
        node.metadata_props.clear()
    program.model.metadata_props.update({k: json.dumps(v) for k, v in described.items()})
    return program.model_proto.SerializeToString(), described
