"""The agent `ppo`."""

from chicago_agents.bots.shipped import shipped_model
from chicago_agents.models.policy_agent import PolicyAgent


class Ppo(PolicyAgent):
    """An imitation of a champion: a small network for 2 to 4 players, then polished by PPO.

    - `temperature`: 0 plays its best move, and 1 samples moves as in training.
    - `proofs`: if true, it makes the forced wins, which are best whatever the rivals hold, in
      place of the network's choice.
    - `version`: 2 imitates `champion(version=1)`; 1 is the first release's, whose teacher never
      shipped.

    It learned under the standard rules, and plays less well under others.
    """

    name = "ppo"

    def __init__(self, temperature: float = 0, proofs: bool = False, version: int = 2) -> None:
        super().__init__(shipped_model("ppo", version), temperature, proofs=proofs)
