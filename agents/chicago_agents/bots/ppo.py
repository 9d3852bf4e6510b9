"""The model that ships with the lab."""

from pathlib import Path

from chicago_agents.models.agent import PolicyAgent
from chicago_agents.models.model import load_model


class Ppo(PolicyAgent):
    """An imitation of a champion: a small network for 2 to 4 players, then polished by PPO.

    temperature: 0 plays its best move, and 1 samples moves as in training
    """

    name = "ppo"

    def __init__(self, temperature: float = 0) -> None:
        super().__init__(
            load_model(Path(__file__).parent / "weights" / "ppo-1.safetensors"), temperature
        )
