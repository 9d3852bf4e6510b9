"""Who sits where in each game.

Games are numbered deal by deal. Here and in the tally, a deal has shuffles for every line-up, and
is played once in each slot: one line-up in one order of the seats. So a game's number alone says
what it is, and any worker can play any range.
"""

import functools
import itertools
import math

import numpy as np

# Beyond this many seats, which only dice has, all orders are too many and rotations do as well.
_MOST_SEATS_PERMUTED = 4
MAX_GAMES_A_DEAL = 100_000
SAMPLE_GAMES = 4


def _round_robin(entrants: int, players: int) -> list[tuple[int, ...]]:
    """Each choice of entrants. With seats to spare, they are shared as evenly as can be."""
    each, extra = divmod(players, entrants)
    if math.comb(entrants, extra) > MAX_GAMES_A_DEAL:
        raise _too_large(entrants, players)
    choices = itertools.combinations(range(entrants), extra)
    return [tuple(sorted((*range(entrants),) * each + chosen)) for chosen in choices]


def _seat_orders(lineup: tuple[int, ...]) -> list[tuple[int, ...]]:
    if len(lineup) <= _MOST_SEATS_PERMUTED:
        return list(dict.fromkeys(itertools.permutations(lineup)))
    return [lineup[turn:] + lineup[:turn] for turn in range(len(lineup))]


def _too_large(entrants: int, players: int) -> ValueError:
    return ValueError(
        f"{entrants} agents at tables of {players} need more than the limit of "
        f"{MAX_GAMES_A_DEAL:,} games a deal; enter fewer, or use the challenger format"
    )


class Schedule:
    def __init__(self, entrants: int, players: int, format: str, games: int) -> None:
        if format == "auto":
            format = "challenger" if entrants == 2 < players else "round_robin"
        self.entrants, self.players, self.format = entrants, players, format
        if format == "challenger":
            self.lineups = [(0, *(rival,) * (players - 1)) for rival in range(1, entrants)]
        else:
            self.lineups = _round_robin(entrants, players)
        self.orders = len(_seat_orders(self.lineups[0]))
        self.slots = self.orders * len(self.lineups)
        if self.slots > MAX_GAMES_A_DEAL:
            raise _too_large(entrants, players)
        # Line-ups take turns, so that any run of games costs about the same.
        orders = np.array([_seat_orders(lineup) for lineup in self.lineups])
        self.seating = orders.swapaxes(0, 1).reshape(self.slots, players)  # entrant by slot, seat
        self.deals = -(-games // self.orders)
        self.games = self.deals * self.slots
        # By line-up and entrant, how many seats it has.
        self.copies = np.array([np.bincount(row, minlength=entrants) for row in self.lineups])

    def seats(self, numbers: np.ndarray) -> np.ndarray:
        """For each of these games, the entrant in each seat."""
        return self.seating[numbers % self.slots]

    def by_lineup(self, values: np.ndarray) -> np.ndarray:
        """From a value for each seat of whole deals' games: sums by deal, line-up and entrant."""
        values = values.reshape(-1, self.slots * self.players)
        lineup = np.arange(self.slots)[:, None] % len(self.lineups)
        cells = (lineup * self.entrants + self.seating).ravel()
        cells = np.arange(len(values))[:, None] * self.copies.size + cells
        sums = np.bincount(cells.ravel(), values.ravel(), len(values) * self.copies.size)
        return sums.reshape(-1, *self.copies.shape)

    def samples(self, one: int, other: int) -> set[int]:
        """The games to keep if these two come out on top: the first few, and their first two."""
        met = np.flatnonzero(self.copies[:, one] * self.copies[:, other])[:1].tolist()
        return {*range(SAMPLE_GAMES), *met, *(first + len(self.lineups) for first in met)}

    @functools.cached_property
    def possible_samples(self) -> list[int]:
        pairs = itertools.combinations(range(self.entrants), 2)
        return sorted(set().union(*itertools.starmap(self.samples, pairs)))

    @property
    def seats_a_deal(self) -> np.ndarray:
        """By entrant."""
        return self.orders * self.copies.sum(axis=0)

    @property
    def games_a_deal(self) -> np.ndarray:
        """By entrant, in how many of a deal's games it has a seat."""
        return self.orders * (self.copies > 0).sum(axis=0)
