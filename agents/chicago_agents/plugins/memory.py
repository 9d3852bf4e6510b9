"""What a batched plug-in remembers, kept apart for each game and seat."""

from typing import NamedTuple

import numpy as np

from chicago_agents.base.batches import Batch, opens_game

Memory = np.ndarray | None  # None until the seat's first decision


class _Decision(NamedTuple):
    game: int | None
    opens_game: bool
    progress: list[int]  # the round, the draws and the cards played; it never falls within a game
    phase: int
    knowledge: bytes


class Memories(dict[int, tuple[_Decision, Memory, Memory]]):
    """By table and seat: its last decision, with its memory before and after that."""

    def recall(self, batch: Batch) -> list[Memory]:
        rows = zip(batch.places().tolist(), _decisions(batch), strict=True)
        return [_recall(now, *self[place]) if place in self else None for place, now in rows]

    def store(self, batch: Batch, before: list[Memory], after: list[Memory]) -> None:
        entries = zip(_decisions(batch), before, after, strict=True)
        self.update(zip(batch.places().tolist(), entries, strict=True))


def _recall(now: _Decision, last: _Decision, before: Memory, after: Memory) -> Memory:
    if now.opens_game or (None not in (now.game, last.game) and now.game != last.game):
        return None
    if now.knowledge == last.knowledge:  # asked again, as for the values of the move just made
        return before
    # A view does not say which game it is from, but it shows if it cannot follow the last one.
    same_turn = (now.progress, now.phase) == (last.progress, last.phase)
    return None if same_turn or now.progress < last.progress else after


def _decisions(batch: Batch) -> list[_Decision]:
    public = batch.knowledge["public"]
    draws = (public["drawn"] >= 0).sum(axis=(1, 2))
    progress = np.column_stack([public["round"], draws, public["play_count"]])
    games = np.full(len(draws), None) if batch.games is None else batch.games
    columns = games, opens_game(batch.knowledge), progress, public["phase"]
    return list(map(_Decision, *(column.tolist() for column in columns), batch.records()))
