"""The agent `champion`."""

from pathlib import Path

from chicago_agents.models.model import load_model
from chicago_agents.models.values.agent import ValueAgent

SHIPPED = Path(__file__).parent / "weights" / "champion-1.safetensors"


class Champion(ValueAgent):
    """Learned networks over the exact odds, trained for the chance of winning the game.

    samples: above 0, it also searches close calls and cards in up to this many sampled games
    """

    name = "champion"
    warns_of_other_games = False

    def __init__(self, samples: int = 0) -> None:
        super().__init__(load_model(SHIPPED), samples=samples)
