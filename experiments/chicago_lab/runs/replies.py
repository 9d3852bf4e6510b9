"""The replies to an agent that are known without any training: the built-ins, and itself."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from chicago_agents.base.agent import Agent
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_lab.statistics.measures import POINTS, WIN_RATE, estimates, merit
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.verdicts import first_entrant

COPY = "a copy"
BUILT_INS = ("champion", "champion(version=1)", "ppo", "search", "odds", "heuristic", "basic")
# A search takes about a hundred times as long over a game as the others do.
_SHARE_OF_A_SEARCH = 0.2


class Match(NamedTuple):
    agent: Agent
    rules: Rules
    players: int
    workers: int
    resolve: Callable[[str], Agent] = resolve

    def result(self, reply: str, games: int, seed: int) -> dict[str, Any]:
        """Of one seat among copies of the agent. A copy's fair share needs no games."""
        if reply == COPY:
            shares = {
                m: m.even(self.players) for m in [WIN_RATE, *[POINTS] * bool(self.rules.rounds)]
            }
            fields = (measure.fields(even, even, even) for measure, even in shares.items())
            return {"reply": reply, "games": 0} | {k: v for one in fields for k, v in one.items()}
        player = self.resolve(reply)
        games = max(round(games * _SHARE_OF_A_SEARCH), 1) if player.searches else games
        table = {"players": self.players, "rules": self.rules, "games": games, "seed": seed}
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            settings = checked_settings(agents=[player, self.agent], **table)
            row = first_entrant(
                play_tournament(settings, None, Execution(workers=self.workers)).results
            )
        return {"reply": reply, "games": row["games"]} | estimates(row)

    def known_replies(self, games: int, seed: int) -> list[dict[str, Any]]:
        """The result of each that can play these rules, best first."""
        replies = [COPY, *filter(self._can_play, BUILT_INS)]
        return sorted(
            (self.result(reply, games, seed) for reply in replies), key=merit, reverse=True
        )

    def _can_play(self, reply: str) -> bool:
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self.resolve(reply).check_game(self.rules, self.players)
        except ValueError:
            return False
        return True
