"""An agent at one seat of a single game: a rival, an adviser or a reviewer."""

import contextlib
import copy
import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from chicago_agents.base.agent import Agent
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.plugins.errors import PluginError, what_happened
from chicago_agents.plugins.pulse import running
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_env.cards.view import View
from chicago_env.chance import root_key
from chicago_env.records.events import printable
from chicago_env.records.record import Moment

WIN_CHANCE = "win chance"
# It needs no tables, so it advises on the rules that `champion` cannot play.
STAND_IN = "search(discards=sampled, goal=points)"


class Opinion(NamedTuple):
    move: str
    values: dict[str, float]  # of the moves that it weighed, best first
    unit: str

    def cost_of(self, move: str) -> float | None:
        """How much worse than its own move it holds this one to be, if it weighed both."""
        if move not in self.values or self.move not in self.values:
            return None
        return max(0.0, self.values[self.move] - self.values[move])

    def listed(self, count: int, *also: str) -> list[tuple[str, float]]:
        """The `count` best moves with their values, and with them its own move and `also`."""
        shown = {*list(self.values)[:count], self.move, *also}
        return [item for item in self.values.items() if item[0] in shown]

    def figure(self, value: float) -> str:
        return f"{value:.1%}" if self.unit == WIN_CHANCE else f"{value:.2f}"

    def worded(self, value: float) -> str:
        return f"{self.figure(value)} {self.unit}"


def is_compiled(agent: Agent) -> bool:
    """Whether it runs none of a user's code."""
    return all(isinstance(part, CompiledAgent) for part in agent.parts())


def check_game(agent: Agent, rules: Any, players: int) -> None:
    """Raise `ValueError` if the agent cannot play this game, and else build its tables."""
    for part in dict.fromkeys(agent.parts()) if isinstance(rules, Rules) else ():
        # The agent itself would keep the tables of every game that it was ever asked about.
        copy.copy(part).check_game(rules, players)


def can_play(agent: Agent, rules: Any, players: int) -> bool:
    try:
        check_game(agent, rules, players)
    except ValueError:
        return False
    return True


def adviser_for(wanted: Agent, rules: Any, players: int) -> Agent:
    if can_play(wanted, rules, players):
        return wanted
    stand_in = resolve(STAND_IN)
    stand_in.name = "search"
    return stand_in


class Bot:
    """Its moves follow from the seed and the game so far, so a game can be left and taken up."""

    def __init__(self, agent: Agent, seat: int, seed: int) -> None:
        self.name, self.seat = printable(agent.name), seat
        self._agent, self._seed = agent, seed
        self._moments = 0
        # A built-in gets a fresh stream for each decision. Only plug-ins need their past again.
        self._remembers = not is_compiled(agent)
        self._player = self._new_player() if self._remembers else None

    def _new_player(self) -> Any:
        seed = root_key(self._seed, f"seat {self.seat}, moment {self._moments}") % 2**32
        return self._guarded(lambda: self._agent.new_player(seed))

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            with running(self.name) if self._remembers else contextlib.nullcontext():
                return call()
        except (Exception, SystemExit) as error:
            if not self._remembers:
                raise
            frames = error.__traceback__
            while frames is not None and frames.tb_frame.f_code.co_filename == __file__:
                frames = frames.tb_next
            error.__traceback__ = frames
            raise PluginError(f"{self.name} {what_happened(error)}") from error

    def choose(self, view: Any) -> str:
        if not isinstance(view, View):  # the dice game has no decisions, so any agent can play it
            return "roll"
        if not self._remembers:
            self._player = self._new_player()
        player: Any = self._player
        answer = self._guarded(lambda: player.act(view))
        try:
            return move_text(view, answer)
        except ValueError as error:
            did = "returned None, an" if answer is None else "made an"
            raise ValueError(f"{self.name} {did} {error}") from None

    def opinion(self, view: Any, made: str | None = None) -> Opinion:
        """Its move, and its estimates unless that is the move that was `made` anyway."""
        move = self.choose(view)
        player: Any = self._player if self._remembers else self._new_player()
        if move == made or not hasattr(player, "move_values"):
            return Opinion(move, {}, "")
        given = self._guarded(lambda: player.move_values(view))
        try:
            if not isinstance(given, Mapping) or not all(
                isinstance(v, Real) for v in given.values()
            ):
                raise ValueError(f"it gave {given!r:.60}")
            values = {move_text(view, m): float(v) for m, v in given.items() if math.isfinite(v)}
        except ValueError as error:
            need = f"move_values of {self.name} must map legal moves to numbers"
            raise ValueError(f"{need}: {error}") from None
        ranked = dict(sorted(values.items(), key=lambda item: (-item[1], item[0] != move)))
        return Opinion(move, ranked, printable(str(getattr(player, "value_unit", "points"))))

    def watch(self, moment: Moment) -> None:
        """Follow the game. It must see every moment, those of its own moves too."""
        self._moments += 1
        view, player = moment.views[self.seat], self._player
        if isinstance(view, View) and view.phase == "over" and hasattr(player, "round_over"):
            self._guarded(lambda: player.round_over(view))  # type: ignore[union-attr]

    def recall(self, moment: Moment) -> bool:
        """Live through a past moment, and say whether it would still move as its seat did."""
        own = self._remembers and moment.asked is not None and moment.asked.seat == self.seat
        agrees = not own or self.choose(moment.asked) == moment.move
        self.watch(moment)
        return agrees


def move_text(view: Any, move: Any) -> str:
    """The key of `view.moves` that a typed move or an action number stands for."""
    action = view.action(move)
    return next(text for text, number in view.moves.items() if number == action)
