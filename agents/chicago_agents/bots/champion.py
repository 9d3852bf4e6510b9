"""The agent `champion`."""

from chicago_agents.base.made_for import warn_of_far_rules
from chicago_agents.base.names import VERSIONS
from chicago_agents.bots.shipped import shipped_model
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.models.values import SeatedValues
from chicago_env.cards.rules import Rules


class Champion(ValueAgent):
    """Learned networks over the exact odds, trained for the chance of winning the game.

    - `samples`: above 0, it also searches the calls and cards that its networks find close, in up
      to this many sampled games.
    - `version`: 2 sees only a summary of the round's cards. 1 is also smaller, and trained mostly
      against `basic` and `heuristic`.
    - `temperature`: in points. At 0.5, a move that is half a point worse is e times less likely,
      and 0 always makes the best move. The default is 0.03, or 0 for versions 1 and 2.

    It is the strongest built-in, and needs the full deck and hands of five. From version 2 it makes
    a few forced wins, which are best whatever the rivals hold, before it asks its networks.

    In a search, the networks play the round out. Their own estimate counts for 100 samples, so only
    clear evidence overturns it. It takes the rivals to play roughly as it does, where versions 1
    and 2 sample the hidden cards by a fixed model of the scripted bots' habits.

    It warns under rules with an award over three times as large or as small as those that it
    learned, or a target over three times as far. A run with `train.start: champion` teaches it such
    rules.
    """

    name = "champion"
    warns_of_other_games = False

    def __init__(
        self,
        samples: int = 0,
        version: int = VERSIONS["champion"],
        temperature: float | None = None,
    ) -> None:
        super().__init__(shipped_model("champion", version), temperature, samples=samples)

    def seated(self, rules: Rules, players: int) -> SeatedValues:
        seated = super().seated(rules, players)
        warn_of_far_rules(Champion.name, self.model.rules, self.model.as_seen(rules))
        return seated
