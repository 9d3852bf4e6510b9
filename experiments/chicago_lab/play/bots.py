"""An agent at one seat of a single game: a rival, an adviser or a reviewer."""

import copy
from typing import Any, NamedTuple

from chicago_agents.base.agent import Agent
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.base.policy import WIN_CHANCE, Policy
from chicago_agents.models.agent import ModelAgent
from chicago_agents.plugins.errors import blaming
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_env.cards.view import View
from chicago_env.events import printable
from chicago_env.records.record import Moment
from chicago_env.rng import root_key

# It needs no tables, so it advises on the rules that `champion` cannot play.
STAND_IN = "search(discards=sampled, goal=points)"


class Opinion(NamedTuple):
    move: str
    values: dict[str, float]  # of the moves that it weighed, best first
    unit: str

    def cost_of(self, move: str) -> float | None:
        """How much worse than its own move it holds this one to be, if it weighed both.

        A cost that is too small to be shown is none.
        """
        if move not in self.values or self.move not in self.values:
            return None
        cost = max(0.0, self.values[self.move] - self.values[move])
        return 0.0 if self.figure(cost) == self.figure(0) else cost

    def as_good(self) -> str:
        """A sentence on the other moves that cost nothing, if there are any."""
        count = sum(self.cost_of(move) == 0 for move in self.values if move != self.move)
        many = "One other move is" if count == 1 else f"{count} other moves are"
        return f"{many} as good." if count else ""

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
        # A plug-in keeps one player for the game. A built-in is seeded anew for each decision.
        with blaming(self.name):
            self._remembering = None if is_compiled(agent) else self._new_player()

    def _new_player(self) -> Any:
        seed = root_key(self._seed, f"seat {self.seat}, moment {self._moments}") % 2**32
        return self._agent.new_player(seed)

    def choose(self, view: Any) -> str:
        if not isinstance(view, View):  # the dice game has no decisions, so any agent can play it
            return "roll"
        return (self._remembering or self._new_player()).act(view)

    def opinion(self, view: Any, made: str | None = None) -> Opinion:
        """Its move, and its estimates unless that is the move that was `made` anyway.

        A model that mixes its play gives its likeliest move, so asking again gets the same one.
        """
        move, part = self.choose(view), (self._remembering or self._new_player()).part_for(view)
        if isinstance(part, Policy) and isinstance(part, ModelAgent) and part.temperature:
            probabilities = part.move_probabilities(view)
            move = max(probabilities, key=probabilities.__getitem__)
        if move == made or part.value_unit is None:
            return Opinion(move, {}, "")
        values = part.move_values(view)
        ranked = dict(sorted(values.items(), key=lambda item: (-item[1], item[0] != move)))
        return Opinion(move, ranked, printable(str(part.value_unit)))

    def watch(self, moment: Moment) -> None:
        """Follow the game. It must see every moment, those of its own moves too."""
        self._moments += 1
        view = moment.views[self.seat]
        if self._remembering and isinstance(view, View) and view.phase == "over":
            self._remembering.round_over(view)

    def recall(self, moment: Moment) -> bool:
        """Live through a past moment, and say whether it would still move as its seat did."""
        own = self._remembering and moment.asked is not None and moment.asked.seat == self.seat
        agrees = not own or self.choose(moment.asked) == moment.move
        self.watch(moment)
        return agrees


def move_text(view: Any, move: Any) -> str:
    """The key of `view.moves` that a typed move or an action number stands for."""
    action = view.action(move)
    return next(text for text, number in view.moves.items() if number == action)
