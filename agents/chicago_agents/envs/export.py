"""Turning a user's SB3 model into a model file, which needs no pickle and no torch."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import Tensor, nn

from chicago_agents.base.agent import DECISIONS
from chicago_agents.envs.sb3_wrappers import OTHER_WAY, carried_normalisation
from chicago_agents.envs.single_seat import checked_decisions, spaces
from chicago_agents.models.model import Model
from chicago_agents.networks.policy import policy_graph
from chicago_agents.networks.shapes import PolicyShape
from chicago_agents.registry.paths import relative_name
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.layout import SIZES
from chicago_env.cards.rules import RulesLike, as_rules
from chicago_env.cards.start import checked_players
from chicago_env.files import claim_file

_ACTIVATIONS: dict[type, str] = {nn.ReLU: "relu", nn.Tanh: "tanh"}


def export(
    model: Any,
    path: str | os.PathLike[str],
    *,
    players: int | Sequence[int] | None = None,
    rules: RulesLike = None,
    decisions: str | Iterable[str] | None = None,
    partner: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a Stable-Baselines3 model as a model file, which is then an agent, and return its path.

    The lab refuses SB3's own zip files, because loading one unpickles it.

    - `model`: a MaskablePPO, PPO, A2C or DQN model with an `"MlpPolicy"` of ReLU or Tanh layers. A
      `VecNormalize` around its environment becomes part of the network.
    - `path`: the file to write. A name without an extension gets `.safetensors`.
    - `players`, `rules`, `decisions`, `partner`: what the model was trained for. By default they
      are read from its environment. A model without one is taken, with a warning, to make every
      decision of a two-player game under the standard rules.
    - `overwrite`: replace an existing file.

    SB3 saves a model without its environment. If yours learned under `VecNormalize`, it is refused
    unless you load both: `MaskablePPO.load("model.zip", env=VecNormalize.load("statistics.pkl",
    envs))`.

    Also refused are any other wrapper that may change observations or actions, any other feature
    extractor or layer, and a policy whose moves do not follow from its layers. Such a network can
    still play as a class of your own with `act_batch`. A wrapper that was lost in saving is noticed
    only if it shows in the model's last observations, which an action wrapper does not.

    See `SB3VecEnv` for an example.
    """
    if not isinstance(model, BaseAlgorithm):
        raise ValueError(
            "export takes an SB3 model, such as MaskablePPO.load(...), not this "
            f"{type(model).__name__}. The lab's own agents need no export: use their name, "
            "run folder or model file"
        )
    path = Path(path).expanduser()
    path = path if path.suffix else path.with_suffix(".safetensors")
    if path.suffix.lower() in (".zip", ".py"):
        raise ValueError(f"name the file {path.with_suffix('.safetensors')}, not {path}")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists; give another name, or overwrite=True")
    shape, tensors = _network_of(model)

    tables = _tables_of(model.get_env())
    if tables:
        players = sorted({t.players for t in tables}) if players is None else players
        rules = tables[0].rules if rules is None else rules
        decisions = tables[0].decisions if decisions is None else decisions
        partner = tables[0].partner.name if partner is None else partner
    elif model.get_env() is None and decisions is None:
        warnings.warn(
            "the model has no environment, so it is taken to have learned every decision; if it "
            "did not, give export its decisions and partner, or load it with env=...",
            stacklevel=2,
        )
    players = 2 if players is None else players
    decisions = checked_decisions(DECISIONS if decisions is None else decisions)
    exported = Model(
        shape,
        tensors,
        as_rules(rules),
        tuple(map(checked_players, players if isinstance(players, Sequence) else [players])),
        decisions,
        "basic" if decisions == DECISIONS else _partner_name(partner or "basic", path.parent),
        graph=policy_graph(shape),
    )
    with claim_file(path, overwrite, wait=True):
        exported.save(path)
    return path


def _partner_name(name: str, folder: Path) -> str:
    try:
        resolve(name)
    except ValueError as error:
        raise ValueError(f"give export the partner's name, as partner=...: {error}") from None
    return relative_name(name, folder)


def _tables_of(env: Any) -> list[Any]:
    if env is None:
        return []
    if hasattr(env.unwrapped, "groups"):
        return [tables for tables, _ in env.unwrapped.groups]
    if getattr(env.unwrapped, "closed", False):
        raise ValueError("the model's environment is closed; export first, or call model.set_env")
    return env.get_attr("tables") if env.has_attr("tables") else []


def _network_of(model: Any) -> tuple[PolicyShape, dict[str, np.ndarray]]:
    policy, box = model.policy, model.policy.observation_space
    known = [(observations.shape, actions) for observations, actions in map(spaces, SIZES)]
    if not isinstance(box, gymnasium.spaces.Box) or (box.shape, policy.action_space) not in known:
        raise ValueError(
            f"the model has the spaces {box} and {policy.action_space}, which are not those of "
            f"Chicago-v0; {OTHER_WAY}"
        )
    if hasattr(policy, "q_net"):
        extractor, modules = policy.q_net.features_extractor, list(policy.q_net.q_net)
    elif hasattr(policy, "mlp_extractor") and not hasattr(policy, "lstm_actor"):
        extractor = policy.pi_features_extractor
        trunk = getattr(policy.mlp_extractor, "policy_net", policy.mlp_extractor)
        modules = [*(trunk if isinstance(trunk, nn.Sequential) else [trunk]), policy.action_net]
    else:
        raise ValueError(f"export cannot read a {type(policy).__name__}; {OTHER_WAY}")
    linears, kinds = modules[::2], {type(module) for module in modules[1::2]} or {nn.ReLU}
    foreign = [kind for kind in [type(extractor)] if kind is not FlattenExtractor]
    foreign += [type(layer) for layer in linears if type(layer) is not nn.Linear]
    foreign += sorted(kinds - _ACTIVATIONS.keys() if len(kinds) == 1 else kinds, key=str)
    if foreign or not _moves_follow(policy, modules):
        what = " and ".join(dict.fromkeys(kind.__name__ for kind in foreign))
        raise ValueError(
            f"export cannot carry {what or f'what {type(policy).__name__} does besides its layers'}"
            f': it reads an "MlpPolicy" with all ReLU or all Tanh layers; {OTHER_WAY}'
        )

    tensors, clip = {}, 0.0
    if (scaling := carried_normalisation(model)) is not None:
        clip = float(scaling.clip_obs)
        tensors["input.shift"] = scaling.obs_rms.mean.astype(np.float32)
        tensors["input.scale"] = ((scaling.obs_rms.var + scaling.epsilon) ** -0.5).astype(
            np.float32
        )
    hidden = tuple(layer.out_features for layer in linears[:-1])
    shape = PolicyShape(
        hidden, activation=_ACTIVATIONS[kinds.pop()], inputs=box.shape[0], input_clip=clip
    )
    names = [*(f"trunk.{index}" for index in range(len(hidden))), "head"]
    for name, layer in zip(names, linears, strict=True):
        tensors |= {f"{name}.weight": _array(layer.weight), f"{name}.bias": _array(layer.bias)}
    return shape, tensors


def _moves_follow(policy: Any, modules: list[nn.Module]) -> bool:
    """Whether these layers alone give the policy's moves. A subclass or a hook may add to them."""
    probes = np.random.default_rng(0).normal(size=(256, *policy.observation_space.shape))
    probes, training = probes.astype(np.float32), policy.training
    chosen = policy.predict(probes, deterministic=True)[0]
    policy.set_training_mode(training)
    with torch.no_grad():
        values = torch.as_tensor(probes, device=policy.device)
        try:
            for module in modules:
                values = module.forward(values)
        except RuntimeError:  # the layers do not even fit together
            return False
    scores = values.cpu().numpy()
    shortfall = scores.max(axis=1) - scores[np.arange(len(scores)), chosen]
    return bool((shortfall <= 1e-6 + 1e-4 * np.ptp(scores, axis=1)).all())


def _array(parameter: Tensor) -> np.ndarray:
    return parameter.detach().cpu().float().numpy().T.copy()
