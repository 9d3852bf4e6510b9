"""How much of a person's game was luck, and how much play."""

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.versions import LUCK, version_of
from chicago_agents.beliefs.asking import why_unknown
from chicago_agents.bots.reference import reference_for
from chicago_env.cards.rules import Rules
from chicago_env.files import write_atomically
from chicago_env.rng import root_key
from chicago_lab.play.saved import SavedGame
from chicago_lab.tournaments.luck import Judges

FOLDER = ".luck"


class Luck(NamedTuple):
    """In the chance of winning."""

    adjusted: float  # the game's result without its luck
    luck: float
    discard: float  # this and the next two are what the person's moves cost
    call: float
    trick: float

    def sentence(self) -> str:
        luck, *costs = (round(100 * figure) for figure in self[1:])
        verb = "cost" if sum(costs) >= 0 else "gained"
        discards, calls, cards = (cost if sum(costs) >= 0 else -cost for cost in costs)
        return (
            f"Luck {'raised' if luck >= 0 else 'lowered'} your chance of winning by about "
            f"{abs(luck)} percentage points. Beside version 2 of champion, your moves {verb} "
            f"{abs(sum(costs))}: discards {discards}, calls {calls}, cards {cards}."
        )


def has_luck(rules: Rules) -> bool:
    return reference_for(rules) is not None


def luck_of(saved: SavedGame, rivals: list[Agent]) -> Luck | None:
    """Of a game that has ended or was given up; None unless the rivals' policies are known."""
    record, seat = saved.record, saved.seat
    if not has_luck(record.rules) or any(map(why_unknown, rivals)):
        return None
    judges = Judges([*rivals[:seat], rivals[0], *rivals[seat:]], record.rules)
    lost = None if record.finished else np.zeros(record.players)
    key = root_key(0, record.to_json())  # so that the games' errors are independent
    try:
        results, losses = judges.without_luck(record, range(record.players), seat, lost, key)
    except ValueError:  # the agent that now has a rival's name did not play this game
        return None
    return Luck(
        float(results[seat]), float((record.winner == seat) - results[seat]), *losses.tolist()
    )


class LuckCache:
    """By the digest of a game's file. What is missing or damaged is worked out again."""

    def __init__(self, games: Path) -> None:
        self._folder = games / FOLDER
        self._known: dict[str, Luck | None] = {}

    def _path(self, digest: str) -> Path:
        return self._folder / f"{digest}-{version_of(LUCK)}.json"

    def __contains__(self, digest: str) -> bool:
        if digest not in self._known:
            with contextlib.suppress(OSError, ValueError, TypeError):
                self._known[digest] = Luck(*map(float, json.loads(self._path(digest).read_bytes())))
        return digest in self._known

    def get(self, digest: str) -> Luck | None:
        return self._known[digest] if digest in self else None

    def put(self, digest: str, luck: Luck | None) -> None:
        """That there is none is not kept on disk, since a later server may offer the rival."""
        self._known[digest] = luck
        if luck is not None:
            with contextlib.suppress(OSError):
                self._folder.mkdir(exist_ok=True)
                write_atomically(self._path(digest), json.dumps(luck), durable=False)
