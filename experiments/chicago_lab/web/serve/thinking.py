"""What a worker process does for the server: all that may be slow, or runs a user's code."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from chicago_agents.base import made_for
from chicago_agents.base.agent import Agent
from chicago_agents.base.compiled import VALUES, CompiledAgent
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import KNOWLEDGE
from chicago_env.jit.intrinsics import policy_address
from chicago_env.records.cards import LoggedCardGame
from chicago_lab.analysis.explaining import explain_hint
from chicago_lab.play.bots import Bot, Opinion, adviser_for, check_game, is_compiled
from chicago_lab.play.match import Match, advice
from chicago_lab.play.saved import SavedGame
from chicago_lab.web.cautions import cautions_about
from chicago_lab.web.replay.page import replay_page
from chicago_lab.web.serve.luck import Luck, luck_of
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
        if advising and not view.drawn[turn]:
            explain_hint(view, bot.opinion(view))
        game.move(bot.opinion(view).move if advising else bot.choose(view))


def without_cautions(method: Callable[[Any, Any], Any], thinker: "Thinker", task: Any) -> Any:
    """The server prints each once, where every process would repeat it."""
    warnings.filterwarnings("ignore", module=made_for.__name__)
    return method(thinker, task)


class Objections(NamedTuple):
    refusal: str | None  # why a rival cannot play a game
    cautions: list[str]  # why it may play it badly


class Thinker:
    """Each process has its own. A method takes its task as one tuple."""

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        # A plug-in's memory is rebuilt by asking for all its past moves, so it is worth keeping.
        self._matches: dict[str, Match] = {}

    def objections(self, task: tuple[str, Rules, int]) -> Objections:
        """If this rival can play this game, it is now compiled and cached."""
        name, rules, players = task
        try:
            cautions = cautions_about(self._menu.agent(name), rules, players)
            rehearse(self._menu.agent(name), rules, players)
        except ValueError as error:
            return Objections(f"{name} cannot play this game: {error}", [])
        return Objections(None, cautions)

    def cautions_about_hints(self, game: tuple[Rules, int]) -> list[str]:
        return cautions_about(adviser_for(self._menu.adviser, *game), *game)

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
            match = Match(saved, [self._menu.agent(n) for n in self._menu.seated_in(saved)])
        match.advance()
        self._matches[game] = match
        if len(self._matches) > _MATCHES_KEPT:
            del self._matches[next(iter(self._matches))]
        return str(match.moment.move)

    def hint(self, saved: SavedGame) -> tuple[str, Opinion, list[str]]:
        name, opinion = advice(saved, self._menu.adviser)
        return name, opinion, explain_hint(saved.record.views[saved.seat], opinion)

    def luck(self, saved: SavedGame) -> Luck | None:
        rivals = self._menu.unchanged_rivals(saved)
        return luck_of(saved, rivals) if rivals else None

    def review(self, saved: SavedGame) -> str:
        return replay_page(saved.record, saved.seat, self._menu.adviser, served=True)
