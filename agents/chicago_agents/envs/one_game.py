"""What the vector forms' `get_attr`, `set_attr`, `call` and `env_method` reach."""

import inspect
import warnings
from typing import Any

import numpy as np

from chicago_agents.envs.settings import checked_render_mode
from chicago_agents.envs.single_seat import SETTINGS, SingleSeatGames, spaces
from chicago_env.cards.view import View
from chicago_env.checks import suggestion


class OneGame:
    """Stands in for a sub-environment: it has its own methods, and its vector's attributes."""

    def __init__(self, envs: Any, index: int, tables: SingleSeatGames, row: int) -> None:
        self._envs, self._index, self.tables, self._row = envs, index, tables, row
        self.players = tables.players

    def __getattr__(self, name: str) -> Any:
        if name in ("observation_space", "action_space"):
            return spaces(self.tables.observation_version)[name == "action_space"]
        if not hasattr(self._envs, name):
            known = ["players", *SETTINGS, "render_mode", "action_masks", "view", "render"]
            raise AttributeError(f"the games have no {name!r}; {suggestion(name, known)}")
        if inspect.ismethod(value := getattr(self._envs, name)):
            raise AttributeError(f"{name} acts on all games at once; call it on the vector itself")
        return value

    def action_masks(self) -> np.ndarray:
        return self._envs.masks_now()[self._index].copy()

    def view(self) -> View:
        return self.tables.view(self._row)

    def render(self) -> Any:
        return self.tables.render(self._row, self._envs.render_mode)

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def has_wrapper_attr(self, name: str) -> bool:
        return hasattr(self, name)


def set_for_all(envs: Any, name: str, value: Any) -> None:
    """A fixed setting refuses by itself."""
    if inspect.ismethod(getattr(envs, name, None)) or name.endswith("_space"):
        raise AttributeError(f"{name} is no setting, and cannot be replaced")
    if not hasattr(envs, name):
        hint = suggestion(name, SETTINGS)
        warnings.warn(f"the games never read {name!r}, which is no setting; {hint}", stacklevel=3)
    setattr(envs, name, checked_render_mode(value) if name == "render_mode" else value)
