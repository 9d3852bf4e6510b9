"""What lay between the game and an SB3 model's network while it learned."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm

from chicago_env.cards.layout import OBSERVATION

OTHER_WAY = "any other network can play as a plug-in class with act_batch(step)"

# These change neither observations nor actions, and nor does a class that steps as one of them.
_HARMLESS = (
    *(gymnasium.Wrapper, gymnasium.RewardWrapper, Monitor, ActionMasker),
    *(wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.Autoreset),
    *(wrappers.NormalizeReward, wrappers.TransformReward, wrappers.ClipReward),
    *(wrappers.RecordEpisodeStatistics, wrappers.RecordVideo),
    *(wrappers.RenderCollection, wrappers.HumanRendering),
    *(vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder),
)
_GIVE_STATISTICS = (
    "load the statistics that VecNormalize.save wrote too, as in "
    "MaskablePPO.load(path, env=VecNormalize.load('statistics.pkl', envs))"
)


def carried_normalisation(model: Any) -> Any:
    """The wrapper that scales the model's observations. Any other change to them is refused."""
    env, scalings = model.get_env(), list[Any]()
    while isinstance(env, vec_env.VecEnvWrapper):
        if type(env) is vec_env.VecNormalize and not (env.norm_obs and scalings):
            scalings += [env] if env.norm_obs else []
        elif not _is_harmless(type(env)):
            raise _not_carried(type(env).__name__)
        env = env.venv
    for name in _inner_wrappers(env):
        raise _not_carried(name)
    if not scalings:
        _check_nothing_is_missing(model)
        return None
    if model.num_timesteps and model._last_original_obs is None:
        raise ValueError("the model learned without VecNormalize; give it an environment with none")
    if model.num_timesteps and scalings[0].obs_rms.count < 2 * scalings[0].num_envs:
        raise ValueError(f"this VecNormalize is new, not the trained one; {_GIVE_STATISTICS}")
    return scalings[0]


def _is_harmless(wrapper: type) -> bool:
    methods = "reset", "step", "step_async", "step_wait"
    return any(
        all(getattr(wrapper, name, None) is getattr(known, name, None) for name in methods)
        for known in _HARMLESS
    )


def _inner_wrappers(env: Any) -> Iterator[str]:
    """The names of those around its single environments that may not be harmless."""
    for inner in env.envs if isinstance(env, vec_env.DummyVecEnv) else ():
        while isinstance(inner, gymnasium.Wrapper):
            if not _is_harmless(type(inner)):
                yield type(inner).__name__
            inner = inner.env
    if isinstance(env, vec_env.SubprocVecEnv) and not env.closed:
        # A wrapper may not survive pickling, so only `<Outer<Inner<Env...>>>` is asked for.
        for text in env.env_method("__str__"):
            names = re.findall(r"<(\w+)(?=<(?!Chicago-v))", text)
            yield from sorted(set(names) - {known.__name__ for known in _HARMLESS})


def _not_carried(wrapper: str) -> ValueError:
    return ValueError(
        f"export cannot carry the wrapper {wrapper}. If it changes neither observations nor "
        f"actions, first call model.set_env with an environment that lacks it; {OTHER_WAY}"
    )


def _check_nothing_is_missing(model: Any) -> None:
    """A saved model keeps no wrappers, but does keep its last observations, raw and as seen."""
    seen, normalised = model._last_obs, model._last_original_obs is not None
    if seen is not None:
        phases = np.ascontiguousarray(seen, np.float32).view(OBSERVATION)["phase"]
        if not (np.isin(phases, (0, 1)).all() and (phases.sum(axis=-1) == 1).all()):
            raise ValueError(
                "the model learned from changed observations, and what changed them is missing. "
                f"If that was VecNormalize, {_GIVE_STATISTICS}; {OTHER_WAY}"
            )
    elif normalised and model.get_vec_normalize_env() is None:
        if not isinstance(model, OffPolicyAlgorithm):  # which keeps raw observations in any case
            raise ValueError(
                f"the model learned under VecNormalize, which is missing; {_GIVE_STATISTICS}"
            )
        warnings.warn(f"if the model learned under VecNormalize, {_GIVE_STATISTICS}", stacklevel=4)
