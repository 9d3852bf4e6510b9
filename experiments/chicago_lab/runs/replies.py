"""The replies to an agent that are known without any training: the built-ins, and itself."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.base.mixed import Mixed
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_lab.statistics.measures import POINTS, WIN_RATE, estimates, measure_of, merit
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.findings import first_entrant
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import checked_settings

COPY = "a copy"
BUILT_INS = (
    *("champion", "champion(version=2)", "champion(version=1)"),
    *("ppo", "search", "odds", "heuristic", "basic"),
)
# By version, since a search takes a hundred times as long over a game as the others do, or more.
_SHARE_OF_A_SEARCH = {1: 0.2, 2: 0.02}


def _rank(row: dict[str, Any], games: int) -> float:
    return measure_of(row).bounds(row)[0] if 0 < row["games"] < games / 10 else merit(row)


class Match(NamedTuple):
    agent: Agent
    rules: Rules
    players: int
    workers: int
    resolve: Callable[[str], Agent] = resolve
    decisions: tuple[str, ...] = DECISIONS  # in the others, a reply moves as the agent does
    ray: str | None = None

    def result(self, reply: str, games: int, seed: int) -> dict[str, Any]:
        """Of one seat among copies of the agent. A copy's fair share needs no games."""
        if reply == COPY:
            shares = {
                m: m.even(self.players) for m in [WIN_RATE, *[POINTS] * bool(self.rules.rounds)]
            }
            fields = (measure.fields(even, even, even) for measure, even in shares.items())
            return {"reply": reply, "games": 0} | {k: v for one in fields for k, v in one.items()}
        player = self.resolve(reply)
        if player.searches:
            games = max(round(games * _SHARE_OF_A_SEARCH[player.identity().get("version", 1)]), 1)
        if self.decisions != DECISIONS:
            player = Mixed(*(player if one in self.decisions else self.agent for one in DECISIONS))
        table = {"players": self.players, "rules": self.rules, "games": games, "seed": seed}
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            settings = checked_settings(agents=[player, self.agent], **table)
            row = first_entrant(
                play_tournament(
                    settings, None, Execution(workers=self.workers, ray=self.ray)
                ).results
            )
        return {"reply": reply, "games": row["games"]} | estimates(row)

    def known_replies(self, games: int, seed: int) -> list[dict[str, Any]]:
        """The result of each that can play these rules, best first."""
        replies = [COPY, *filter(self._can_play, BUILT_INS)]
        results = [self.result(reply, games, seed) for reply in replies]
        # Over its few games a search could come first by luck, so its interval has to show it.
        return sorted(results, key=lambda row: _rank(row, games), reverse=True)

    def _can_play(self, reply: str) -> bool:
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self.resolve(reply).check_game(self.rules, self.players)
        except ValueError:
            return False
        return True
