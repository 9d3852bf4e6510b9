"""Sorting an agent's decisions into cases, such as a call with two unbeatable cards."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from chicago_env.cards.hands import PAIR
from chicago_env.cards.layout import OBSERVATION
from chicago_env.cards.notation import RANKS
from chicago_env.cards.observation import observe
from chicago_env.cards.state import (
    CALL,
    CHICAGO,
    DISCARD,
    HAND_SIZE,
    MAX_DRAWS,
    MAX_PLAYERS,
    TRICK,
)

ALL_CALLS = "all calls"
_DRAWS = [f"draw {number}" for number in range(1, MAX_DRAWS + 1)]
_LEADS = ["leads anyway", "leads by calling", "does not lead"]
_UNBEATABLE = ["0", "1", "2", "3 or more"]
_MARGINS = ["15+ behind", "5+ behind", "level", "5+ ahead", "15+ ahead"]
_NEEDS = ["over 15", "6 to 15", "5 or less"]
_RANKS = ["2 to 6", "7 to 10", "J or Q", "K", "A"]
_HOLDINGS = ["pair, 2 to 6", "pair, 7 to J", "pair, Q to A", "two pair", "three of a kind"]
_HOLDINGS += ["straight or better", "four to a flush"]
_CHANCES = [f"{low} to {low + 20}%" for low in range(0, 100, 20)]
_GAIN_EDGES = [-4, -2, -0.5, 0.5, 2, 4]
_GAINS = ["under -4", "-4 to -2", "-2 to -0.5", "-0.5 to 0.5", "0.5 to 2", "2 to 4", "over 4"]


class Decisions(NamedTuple):
    """Each one that an agent had a choice in."""

    knowledge: np.ndarray
    actions: np.ndarray
    games: np.ndarray  # the number of its game
    round_ends: np.ndarray  # the public record as its round ended
    won: np.ndarray

    def where(self, rows: np.ndarray) -> "Decisions":
        places = np.arange(len(self.games))[rows]  # `take` copies records far faster
        return Decisions(*(column.take(places) for column in self))

    def in_phase(self, phase: int) -> "Decisions":
        return self.where(self.knowledge["public"]["phase"] == phase)

    @property
    def features(self) -> np.ndarray:
        return observe(self.knowledge, 1)[0].view(OBSERVATION)[:, 0]


class Cases(NamedTuple):
    """One panel of a figure: for each time that a case came up, its kind, game and outcome."""

    figure: str
    panel: str
    names: Sequence[str]
    kinds: np.ndarray  # indices into `names`
    games: np.ndarray
    outcomes: np.ndarray
    estimates: np.ndarray | None = None  # what the agent expected the outcomes to be


def _rivals_scores(public: np.ndarray, seats: np.ndarray) -> np.ma.MaskedArray:
    every = np.arange(MAX_PLAYERS)
    absent = (every == seats[:, None]) | (every >= public["players"][:, None])
    return np.ma.masked_array(public["scores"], absent)


def _own_scores(public: np.ndarray, seats: np.ndarray) -> np.ndarray:
    return public["scores"][np.arange(len(seats)), seats]


def _unbeatable(features: np.ndarray) -> np.ndarray:
    return np.minimum(features["unbeatable"].sum(axis=1), len(_UNBEATABLE) - 1).astype(int)


def calls(made: Decisions) -> Iterator[Cases]:
    if not len((made := made.in_phase(CALL)).games):
        return
    public, seats, features = made.knowledge["public"], made.knowledge["seat"], made.features
    best_rival = _rivals_scores(public, seats).max(axis=1).data
    first = seats == (public["dealer"] + 1) % public["players"]
    margin = _own_scores(public, seats) - best_rival
    panels = {
        ALL_CALLS: ([ALL_CALLS], np.zeros(len(seats), int)),
        "the first trick": (_LEADS, np.select([first, features["leads_first"] == 1], [0, 1], 2)),
        "unbeatable cards held": (_UNBEATABLE, _unbeatable(features)),
        "its score beside the best rival's": (_MARGINS, np.digitize(margin, [-14, -4, 5, 15])),
    }
    if not public["rules"]["rounds"][0]:
        needs = np.digitize(best_rival - public["rules"]["target"], [-15, -5])
        panels["score that a rival still needs"] = _NEEDS, needs
    called = made.actions == CHICAGO
    succeeded = (
        made.round_ends["best_seat"] == seats
    )  # a round ends at the first trick that it loses
    for panel, (names, kinds) in panels.items():
        yield Cases("calls", panel, names, kinds, made.games, called)
        yield Cases(
            "call-success", panel, names, kinds[called], made.games[called], succeeded[called]
        )


def discards(made: Decisions) -> Iterator[Cases]:
    if not len((made := made.in_phase(DISCARD)).games):
        return
    features, draws = made.features, made.knowledge["public"]["draw"]
    thrown = (made.actions[:, None] >> np.arange(HAND_SIZE)) & 1 == 1
    ranks = np.rint(features["rank"] * (len(RANKS) - 1))
    combined, to_a_flush = features["in_combination"] == 1, features["flush_draw"] == 1
    category = features["category"].argmax(axis=1)
    pair = np.digitize((ranks * combined).max(axis=1), [RANKS.index("7"), RANKS.index("Q")])
    holding = np.select(
        [category == PAIR, category > PAIR, to_a_flush.any(axis=1)],
        [pair, np.minimum(category + 1, len(_HOLDINGS) - 2), len(_HOLDINGS) - 1],
        -1,
    )
    broken = (thrown & np.where(category[:, None] > 0, combined, to_a_flush)).any(axis=1)
    loose = (features["held"] == 1) & ~combined & ~to_a_flush
    groups = np.digitize(ranks, [RANKS.index(rank) for rank in "7JKA"])
    for number, panel in enumerate(_DRAWS, 1):
        rows = (draws == number) & (holding >= 0)
        yield Cases("breaks", panel, _HOLDINGS, holding[rows], made.games[rows], broken[rows])
        cards = np.nonzero(loose & (draws == number)[:, None])
        yield Cases("keeps", panel, _RANKS, groups[cards], made.games[cards[0]], ~thrown[cards])


def disagreements(made: Decisions, others: np.ndarray) -> Iterator[Cases]:
    """`others` are another agent's moves in the same positions."""
    public, differs = made.knowledge["public"], made.actions != others
    tricks = [f"trick {number}" for number in range(1, HAND_SIZE)]
    hand, called = _unbeatable(made.features), made.actions == CHICAGO
    for panel, phase, names, kinds, outcomes in (
        ("discards", DISCARD, _DRAWS, public["draw"] - 1, differs),
        ("cards played", TRICK, tricks, public["trick"], differs),
        ("it alone calls, by unbeatable cards", CALL, _UNBEATABLE, hand, differs & called),
        ("it alone passes, by unbeatable cards", CALL, _UNBEATABLE, hand, differs & ~called),
    ):
        rows = public["phase"] == phase
        yield Cases("disagreement", panel, names, kinds[rows], made.games[rows], outcomes[rows])


def win_chances(made: Decisions, estimates: np.ndarray) -> Cases:
    kinds = np.digitize(estimates, np.linspace(0, 1, len(_CHANCES) + 1)[1:-1])
    return Cases(
        "calibration", "chance of winning", _CHANCES, kinds, made.games, made.won, estimates
    )


def gains(made: Decisions, estimates: np.ndarray) -> Cases:
    """Of what the rest of the round adds to the seat's score, less the mean of its rivals'."""
    seats = made.knowledge["seat"]
    before, after = (
        _own_scores(public, seats) - _rivals_scores(public, seats).mean(axis=1).data
        for public in (made.knowledge["public"], made.round_ends)
    )
    kinds, panel = np.digitize(estimates, _GAIN_EDGES), "gain in the rest of the round"
    return Cases("calibration-points", panel, _GAINS, kinds, made.games, after - before, estimates)
