"""A stacked game that comes to both table customs at its first draw.

Seat 0 has 10 points, and gets the fourth ace for its 2c. Its rival has 30 points and a straight.
"""

import itertools

from chicago_env.records import card_record
from chicago_lab.play.match import Match
from chicago_lab.play.saved import SavedGame

_START = {"dealer": 1, "scores": [10, 30], "deck": "Ac 3c Ad 4d Ah 5h 9d 6s 2c 7c As"}


def four_aces(choice):
    moves = ["discard 2c", "take", "keep", choice]
    return card_record("swedish-club", 2, 0, moves, names=["Lucky", "Rival"], **_START)


def before_four_aces():
    """A saved game at the deal. It holds only cards already drawn, so its seed brings the ace."""
    record = card_record("swedish-club", 2, 0, [], names=["You", "basic"], **_START)
    games = (SavedGame(record, seed, 0, ("basic",), ".") for seed in itertools.count())
    return next(game for game in games if Match(game).advance("discard 2c")[0].cards == ("As",))
