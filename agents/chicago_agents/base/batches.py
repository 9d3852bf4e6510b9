"""Many decisions at once: the kinds of batch that a policy can be asked about."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from chicago_env.cards.layout import version_for
from chicago_env.cards.observation import observe
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import DISCARD, MAX_PLAYERS
from chicago_env.cards.view import View, knowledge_in
from chicago_env.envs.batch import BatchEnv, Step, empty_step, knowledge_to_move


class Decisions(Step):
    """The next decision of each game, as `AllSeatsEnv` returns it: a `Step` with more attributes.

    - `first`: for each row, whether this is the seat's first decision of its game.
    - `games`: for each row, how many games it has started; `None` outside an environment.
    - `rules`: the `Rules` in force.
    - `knowledge`: what each seat to move knows, in the internal form that built-in agents read.
    """

    knowledge: np.ndarray
    rules: Rules
    first: np.ndarray  # whether this is the seat's first decision of its game
    games: np.ndarray | None = None  # from an environment: as in `Batch`


def opens_game(knowledge: np.ndarray) -> np.ndarray:
    """Whether each row is a seat's first discard of a game, which no other decision precedes."""
    public = knowledge["public"]
    return (public["round"] == 1) & (public["draw"] == 1) & (public["phase"] == DISCARD)


def step_of(knowledge: np.ndarray, rules: Rules, version: int | None = None) -> Decisions:
    blank = empty_step(len(knowledge), int(knowledge["public"]["players"][0]), 0)
    step = Decisions(*observe(knowledge, version_for(rules, version)), *blank[2:])
    step.seat[:], step.phase[:] = knowledge["seat"], knowledge["public"]["phase"]
    step.knowledge, step.rules, step.first = knowledge, rules, opens_game(knowledge)
    return step


class Batch(NamedTuple):
    """Decisions in one kind of game, as what each seat to move knows.

    A policy with memory tells games apart by `tables` and `games`.
    """

    knowledge: np.ndarray
    rules: Rules
    tables: np.ndarray | None = None  # where each row is played; by default, its own number
    games: np.ndarray | None = None  # how many games its table has started, if that is known

    @property
    def players(self) -> int:
        return int(self.knowledge["public"]["players"][0])

    def rows(self, rows: np.ndarray) -> "Batch":
        tables = rows if self.tables is None else self.tables[rows]
        games = None if self.games is None else self.games[rows]
        return Batch(self.knowledge.take(rows), self.rules, tables, games)

    def places(self) -> np.ndarray:
        """A number for each row's table and seat."""
        tables = np.arange(len(self.knowledge)) if self.tables is None else self.tables
        return tables * MAX_PLAYERS + self.knowledge["seat"]

    def records(self) -> list[bytes]:
        packed, size = self.knowledge.tobytes(), self.knowledge.itemsize
        return [packed[start : start + size] for start in range(0, len(packed), size)]

    def views(self) -> list[View]:
        return [View(record, self.rules) for record in self.records()]


BatchLike: TypeAlias = Batch | Decisions | BatchEnv | Sequence[View]


def as_batch(batch: BatchLike) -> Batch:
    if isinstance(batch, Batch):
        return batch
    if isinstance(batch, Decisions):
        return Batch(batch.knowledge, batch.rules, games=batch.games)
    if isinstance(batch, BatchEnv):
        return Batch(knowledge_to_move(batch), batch.rules, games=batch._episodes.copy())
    if not (isinstance(batch, Sequence) and batch and all(isinstance(v, View) for v in batch)):
        raise ValueError(
            "a batch is a list of one or more views, a BatchEnv itself, a step of an AllSeatsEnv, "
            f"or the step that the lab gave to your own code; not this {type(batch).__name__}"
        )
    views = cast(Sequence[View], batch)
    for row, view in enumerate(views):
        if not view.moves:
            raise ValueError(f"seat {view.seat} has no move to make in view {row} of the batch")
        if row and (view.rules, len(view.scores)) != (views[0].rules, len(views[0].scores)):
            raise ValueError("the views of one batch must have the same rules and table size")
    return Batch(knowledge_in(*views), views[0].rules)


def illegal_rows(masks: np.ndarray, actions: np.ndarray) -> np.ndarray:
    chosen = np.arange(masks.shape[1]) == actions[:, None]
    return np.flatnonzero(~(chosen & (masks != 0)).any(axis=1))
