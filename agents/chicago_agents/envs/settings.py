"""The settings of the learners' environments, which can be read and never assigned."""

from typing import Any

from chicago_agents.envs.single_seat import SETTINGS, SingleSeatGames
from chicago_env.checks import Fixed, one_of, suggestion
from chicago_env.envs.aec import RENDER_MODES

RENDER_METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}


class SharedSettings:
    players = Fixed()
    rules = Fixed()
    decisions = Fixed()
    partner = Fixed()
    reward = Fixed()
    episode = Fixed()
    observation_version = Fixed()

    def _show(self, settings: dict[str, Any]) -> None:
        for name, value in settings.items():
            if isinstance(getattr(type(self), name, None), Fixed):
                setattr(self, name, value)


class SingleSeatSettings(SharedSettings):
    opponent = Fixed()
    weights = Fixed()
    max_episode_steps = Fixed()


def new_games(tables: int, players: int, arguments: dict[str, Any], *own: str) -> SingleSeatGames:
    """The games for an environment's `arguments`, of which `own` names those that only it has."""
    for name in arguments["unknown"]:
        hint = suggestion(name, ["players", *SETTINGS, "render_mode", *own])
        hint = "give it to reset(seed=...)" if name == "seed" else hint
        raise TypeError(f"unknown setting {name!r}; {hint}")
    return SingleSeatGames(tables, players, **{name: arguments[name] for name in SETTINGS})


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)
