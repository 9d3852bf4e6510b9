"""Starting a game from checked settings."""

from collections.abc import Iterable, Sequence

import numpy as np

from chicago_env.cards.core import deal, set_up
from chicago_env.cards.notation import parse_cards
from chicago_env.cards.rules import MAX_POINTS, Rules, rules_record
from chicago_env.cards.state import GAME, MAX_PLAYERS
from chicago_env.checks import whole_number


def checked_players(players: object) -> int:
    return whole_number("players", players, 2, MAX_PLAYERS)


def stack(games: np.ndarray, cards: Sequence[int]) -> None:
    """Fix the first cards to leave the stock in the next round of a one-game array."""
    games["order"][0, : len(cards)] = cards
    games["stacked"] = len(cards)


def new_game(
    rules: Rules,
    players: int,
    key: int,
    *,
    dealer: int | None = None,
    scores: Iterable[int] | None = None,
    deck: str | Iterable[str] | None = None,
) -> np.ndarray:
    """An array of one game, dealt and taken to its first decision."""
    games = np.zeros(1, GAME)
    set_up(games[0], rules_record(rules), players, key)
    if dealer is not None:
        games["public"]["dealer"] = whole_number("dealer", dealer, 0, players - 1)
    if scores is not None:
        scores = _checked_scores(rules, players, scores)
        games["public"]["scores"][0, :players] = games["rewarded"][0, :players] = scores
    if deck is not None:
        try:
            stack(games, parse_cards(deck))
        except ValueError as error:
            raise ValueError(f"in the deck: {error}") from None
    deal(games[0])
    return games


def _checked_scores(rules: Rules, players: int, scores: Iterable[int]) -> list[int]:
    listed = list(scores) if isinstance(scores, Iterable) else []
    if len(listed) != players:
        raise ValueError(f"scores must list one number for each of {players} seats, not {scores!r}")
    # A score at the target would already have ended the game.
    highest = MAX_POINTS if rules.win_at_round_end else rules.target - 1
    return [whole_number("each of scores", score, -MAX_POINTS, highest) for score in listed]
