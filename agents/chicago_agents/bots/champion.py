"""The agent `champion`."""

from chicago_agents.base.made_for import warn_of_far_rules
from chicago_agents.bots.shipped import shipped_model
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.models.values import SeatedValues
from chicago_env.cards.rules import Rules


class Champion(ValueAgent):
    """Learned networks over the exact odds, trained for the chance of winning the game.

    samples: above 0, it also searches close calls and cards in up to this many sampled games
    temperature: in points; above 0 it samples its moves, and the better ones more often
    version: 1 is the first release's, which trained against basic and heuristic
    """

    name = "champion"
    warns_of_other_games = False

    def __init__(self, samples: int = 0, version: int = 2, temperature: float = 0) -> None:
        super().__init__(shipped_model("champion", version), temperature, samples=samples)

    def seated(self, rules: Rules, players: int) -> SeatedValues:
        seated = super().seated(rules, players)
        warn_of_far_rules(Champion.name, self.model.rules, self.model.as_seen(rules))
        return seated
