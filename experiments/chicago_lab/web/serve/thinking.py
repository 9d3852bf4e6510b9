"""What a worker process does for the server: all that may be slow, or runs a user's code."""

from collections.abc import Sequence

from chicago_agents.base.agent import Agent
from chicago_agents.base.compiled import VALUES, CompiledAgent
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import KNOWLEDGE
from chicago_env.jit.intrinsics import policy_address
from chicago_env.records.cards import LoggedCardGame
from chicago_lab.play.bots import Bot, Opinion, adviser_for, check_game, is_compiled
from chicago_lab.play.match import Match, advice
from chicago_lab.play.saved import SavedGame
from chicago_lab.web.replay.page import replay_page
from chicago_lab.web.serve.menu import Menu

_MATCHES_KEPT = 64


def is_quick(agents: Sequence[Agent]) -> bool:
    """Whether they all move in microseconds, once their code and tables are ready."""
    return all(is_compiled(a) and not any(m.searches for m in a.members()) for a in agents)


def rehearse(agent: Agent, rules: Rules, players: int, advising: bool = False) -> None:
    """Check that it plays this game. A quick agent also plays a round, which compiles it."""
    check_game(agent, rules, players)
    game = LoggedCardGame(rules, players, key=0)
    while is_quick([agent]) and (turn := game.moment.views[0].turn) is not None:
        bot, view = Bot(agent, turn, 0), game.moment.views[turn]
        game.move(bot.opinion(view).move if advising else bot.choose(view))


class Thinker:
    """Each process has its own. A method takes its task as one tuple."""

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        # A plug-in's memory is rebuilt by asking for all its past moves, so it is worth keeping.
        self._matches: dict[str, Match] = {}

    def objection(self, task: tuple[str, Rules, int]) -> str | None:
        """Why this rival cannot play this game. If it can, it is now compiled and cached."""
        name, rules, players = task
        try:
            rehearse(self._menu.agents[name], rules, players)
        except ValueError as error:
            return f"{name} cannot play this game: {error}"
        return None

    def warm_up_adviser(self, task: tuple[Rules, int]) -> None:
        # Its values come first, since the rival's process is likely compiling the same moves.
        for part in self._menu.adviser.parts():
            if isinstance(part, CompiledAgent) and (values := part.function_for(VALUES)):
                policy_address(values, KNOWLEDGE)
        rehearse(adviser_for(self._menu.adviser, *task), *task, advising=True)

    def move(self, task: tuple[str, SavedGame]) -> str:
        """That of the rival whose turn it is."""
        game, saved = task
        match = self._matches.pop(game, None)
        if match is None or match.saved.seed != saved.seed or not match.catch_up(saved.record):
            match = Match(saved, self._menu.rivals(saved.rivals))
        match.advance()
        self._matches[game] = match
        if len(self._matches) > _MATCHES_KEPT:
            del self._matches[next(iter(self._matches))]
        return str(match.moment.move)

    def hint(self, saved: SavedGame) -> tuple[str, Opinion]:
        return advice(saved, self._menu.adviser)

    def review(self, saved: SavedGame) -> str:
        record = saved.record
        reviewer = adviser_for(self._menu.adviser, record.rules, record.players)
        return replay_page(record, saved.seat, reviewer, served=True)
