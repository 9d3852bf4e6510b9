"""What an agent warns of at a table that it was not made for, as text for a page."""

import warnings

from chicago_agents.base.agent import Agent
from chicago_env.cards.rules import Rules
from chicago_env.events import printable
from chicago_lab.play.bots import check_game


def cautions_about(agent: Agent, rules: Rules, players: int) -> list[str]:
    """`ValueError` if it cannot play at all. Python's record of warnings is not for threads."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", UserWarning)
        check_game(agent, rules, players)
    return list(dict.fromkeys(printable(str(each.message)) for each in caught))
