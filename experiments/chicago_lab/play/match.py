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
from chicago_env.checks import one_of, whole_number
from chicago_env.dice.rules import checked_dice_players
from chicago_env.records import Event, Record
from chicago_env.records.cards import LoggedCardGame
from chicago_env.records.dice import LoggedDiceGame
from chicago_env.records.record import LoggedGame, Moment
from chicago_env.rng import game_key, root_key
from chicago_lab.play.bots import Bot, Opinion, adviser_for
from chicago_lab.play.remarks import Commentator
from chicago_lab.play.saved import PERSON, SavedGame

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


def _names(rivals: Sequence[str], seat: int) -> list[str]:
    return [*rivals[:seat], PERSON, *rivals[seat:]]


def _moves(record: Any) -> list[str | None]:
    """Those of a card game in one list, with `None` for each deal after the first."""
    return [move for played in record.rounds for move in (None, *played.moves)][1:]


def new_game(
    rivals: Sequence[Any], game: str, players: int | None, rules: Any, seat: int, seed: int
) -> tuple[SavedGame, list[Agent]]:
    """A game at its first deal, and the agents for its other seats."""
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
    record = logged.record(_names(names, seat))
    return SavedGame(record, int(seed), seat, names, str(Path.cwd())), agents


def resumed_game(saved: SavedGame, rivals: Sequence[Any]) -> tuple[SavedGame, list[Agent]]:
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
        record = saved.record.renamed(_names(names, saved.seat))
        saved = dataclasses.replace(saved, record=record, rivals=names, folder=str(folder))
    return saved, agents


class Match:
    """`saved` always holds a whole number of moves, wherever an interruption comes.

    Without `agents`, the rivals think elsewhere, and their moves are given to `advance`.
    """

    def __init__(self, saved: SavedGame, agents: Sequence[Agent] = (), gap: str = "…") -> None:
        self.saved, self.seat = saved, saved.seat
        seats = [seat for seat in range(saved.record.players) if seat != saved.seat]
        self._bots = {s: Bot(agent, s, saved.seed) for s, agent in zip(seats, agents, strict=False)}
        self._game: Any = saved.record.reopen(_deal_key(saved.seed))
        self._commentator = Commentator(saved.record, gap)
        self.labels = self._commentator.labels
        self.seen: list[list[Event]] = []  # by the person, at each moment
        self.changed_rivals: set[str] = set()  # those that would now have played otherwise
        for moment in saved.record.moments():
            self.changed_rivals |= {b.name for b in self._bots.values() if not b.recall(moment)}
            self._see(moment)

    @property
    def record(self) -> Record:
        return self.saved.record

    @property
    def moment(self) -> Moment:
        """The latest."""
        return self._game.moment

    @property
    def view(self) -> Any:
        return self.moment.views[self.seat]

    @property
    def events(self) -> list[Event]:
        return [event for events in self.seen for event in events]

    def _see(self, moment: Moment) -> None:
        self.seen.append([e.seen_by(self.seat) for e in self._commentator.events_of(moment)])

    def _make(self, move: str | None) -> Moment:
        moment = self._game.deal() if move is None else self._game.move(move)
        self._see(moment)
        record = self._game.record(self.record.names, self.record.note)
        vars(record)["views"] = moment.views  # or else saving it would replay the whole game
        self.saved = dataclasses.replace(self.saved, record=record)
        return moment

    def advance(self, move: str | None = None) -> list[Event]:
        """Make this move, or else a rival's or the next deal, and say what happened."""
        turn = self.view.turn
        if move is None and turn is not None:
            move = self._bots[turn].choose(self.moment.views[turn])
        moment = self._make(move)
        for bot in self._bots.values():
            bot.watch(moment)
        return self.seen[-1]

    def add_note(self, sentence: str) -> None:
        record = dataclasses.replace(self.record, note=f"{self.record.note} {sentence}".strip())
        self.saved = dataclasses.replace(self.saved, record=record)

    def catch_up(self, record: Record) -> bool:
        """Follow a later record of this card game. It fails if the two have parted."""
        made, wanted = _moves(self.record), _moves(record)
        if wanted[: len(made)] != made:
            return False
        for move in wanted[len(made) :]:
            moment = self._make(move)
            for bot in self._bots.values():
                bot.recall(moment)
        return True


def advice(saved: SavedGame, wanted: Agent) -> tuple[str, Opinion]:
    """The name and the opinion of an adviser that has seen what the person has, and no more."""
    record = saved.record
    adviser = adviser_for(wanted, record.rules, record.players)
    bot = Bot(adviser, saved.seat, saved.seed)
    for moment in record.moments():
        bot.recall(moment)
    return bot.name, bot.opinion(record.views[saved.seat])
