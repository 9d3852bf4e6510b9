"""One game between a person and agents, apart from how it is shown."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import as_rules
from chicago_env.cards.start import checked_players
from chicago_env.chance import game_key, root_key
from chicago_env.checks import one_of, whole_number
from chicago_env.dice.rules import checked_dice_players
from chicago_env.records import Event, Record
from chicago_env.records.cards import LoggedCardGame
from chicago_env.records.dice import LoggedDiceGame
from chicago_env.records.record import LoggedGame, Moment
from chicago_lab.play.bots import Bot, Opinion
from chicago_lab.play.saved import SavedGame

DEFAULT_RIVALS = {"cards": "heuristic", "dice": "random"}


def _deal_key(seed: int) -> int:
    """A seed gives the deals that it gives in the environments."""
    return game_key(root_key(seed, "deals"), 0, 0)


def _seated(rivals: Sequence[Any], players: int) -> list[Agent]:
    if len(rivals) not in (1, players - 1):
        raise ValueError(
            f"a table of {players} has you and {players - 1} more, so name that many agents, "
            f"or one for all of their seats; you named {len(rivals)}"
        )
    return [resolve(rival) for rival in rivals] * ((players - 1) // len(rivals))


class Match:
    """`saved` always holds a whole number of moves, wherever an interruption comes."""

    def __init__(self, saved: SavedGame, agents: Sequence[Agent]) -> None:
        self.saved, self.seat = saved, saved.seat
        seats = [seat for seat in range(saved.record.players) if seat != saved.seat]
        self._bots = {s: Bot(agent, s, saved.seed) for s, agent in zip(seats, agents, strict=True)}
        self._game: Any = saved.record.reopen(_deal_key(saved.seed))
        self.events: list[Event] = []
        self.changed_rivals: set[str] = set()  # those that would now have played otherwise
        for moment in saved.record.moments():
            self.changed_rivals |= {b.name for b in self._bots.values() if not b.recall(moment)}
            self.events += self._seen(moment)

    @classmethod
    def new(
        cls,
        rivals: Sequence[Any],
        game: str,
        players: int | None,
        rules: Any,
        seat: int,
        seed: int,
    ) -> "Match":
        game = one_of("game", game, DEFAULT_RIVALS)
        rivals = rivals or [DEFAULT_RIVALS[game]]
        players = len(rivals) + 1 if players is None else players
        logged: LoggedGame
        if game == "cards":
            logged = LoggedCardGame(as_rules(rules), checked_players(players), _deal_key(seed))
        else:
            logged = LoggedDiceGame(rules, checked_dice_players(players), _deal_key(seed))
        seat = whole_number("seat", seat, 0, players - 1)
        agents = _seated(rivals, players)
        names = tuple(agent.name for agent in agents)
        record = logged.record([*names[:seat], "You", *names[seat:]])
        return cls(SavedGame(record, int(seed), seat, names, str(Path.cwd())), agents)

    @classmethod
    def resumed(cls, saved: SavedGame, rivals: Sequence[Any]) -> "Match":
        """`rivals` stand in for the saved ones, which are looked for where the game began."""
        folder = Path(saved.folder) if not rivals and Path(saved.folder).is_dir() else Path.cwd()
        with contextlib.chdir(folder):
            try:
                agents = _seated(rivals or saved.rivals, saved.record.players)
            except ValueError as error:
                fix = "" if rivals else "; to seat others, name them along with --resume"
                raise ValueError(f"{error}{fix}") from None
        names = tuple(agent.name for agent in agents)
        if names != saved.rivals:
            record = saved.record.renamed([*names[: saved.seat], "You", *names[saved.seat :]])
            saved = dataclasses.replace(saved, record=record, rivals=names, folder=str(folder))
        return cls(saved, agents)

    @property
    def record(self) -> Record:
        return self.saved.record

    @property
    def view(self) -> Any:
        return self._game.moment.views[self.seat]

    def _seen(self, moment: Moment) -> list[Event]:
        return [event.seen_by(self.seat) for event in self.record.events_of(moment)]

    def advance(self, move: str | None = None) -> list[Event]:
        """Make the person's move, or else a rival's or the next deal, and say what happened."""
        turn = self.view.turn
        if turn is None:
            moment = self._game.deal()
        elif move is None:
            moment = self._game.move(self._bots[turn].choose(self._game.moment.views[turn]))
        else:
            moment = self._game.move(move)
        events = self._seen(moment)
        self.events += events
        self.saved = dataclasses.replace(self.saved, record=self._game.record(self.record.names))
        for bot in self._bots.values():
            bot.watch(moment)
        return events

    def advice(self, adviser: Agent) -> Opinion:
        """From an adviser that has seen what the person has, and no more."""
        bot = Bot(adviser, self.seat, self.saved.seed)
        for moment in self.record.moments():
            bot.recall(moment)
        return bot.opinion(self.view)
