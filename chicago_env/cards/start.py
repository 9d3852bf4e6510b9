"""Starting a game from checked settings."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from chicago_env.cards.core import deal, set_up
from chicago_env.cards.notation import CARDS, SUITS, parse_cards
from chicago_env.cards.rules import MAX_POINTS, Rules, deck_of, rules_record
from chicago_env.cards.state import GAME, MAX_PLAYERS
from chicago_env.checks import listed, whole_number


def checked_players(players: object, rules: Rules | None = None) -> int:
    """With `rules`, their deck must be large enough for the table."""
    count = whole_number("players", players, 2, MAX_PLAYERS)
    if rules is not None:
        needed = (count + 1) * rules.hand_size + rules.open_card
        if (cards := rules.ranks * rules.suits) < needed:
            raise ValueError(
                f"{count} players with hand_size={rules.hand_size}"
                f"{' and open_card' if rules.open_card else ''} need a deck of {needed} cards, and "
                f"ranks={rules.ranks} with suits={rules.suits} gives {cards}; "
                "raise ranks or suits, or lower hand_size or players"
            )
    return count


def checked_in_deck(rules: Rules, cards: Iterable[int]) -> list[int]:
    deck, numbers = deck_of(rules), list(cards)
    for card in (CARDS[number] for number in numbers if not deck >> number & 1):
        lowest, suits = CARDS[(deck & -deck).bit_length() - 1][0], " ".join(SUITS[: rules.suits])
        raise ValueError(f"{card} is not in play; these rules have {lowest} to A in {suits}")
    return numbers


def stack(games: np.ndarray, cards: Sequence[int]) -> None:
    """Fix the first cards to leave the stock in the next round of a one-game array."""
    games["order"][0, : len(cards)] = cards
    games["stacked"] = len(cards)


def checked_start(
    rules: Rules, players: int, dealer: Any = None, scores: Any = None, deck: Any = None
) -> dict[str, Any]:
    """Those of the options for `new_game` that were given, checked and copied."""
    start: dict[str, Any] = {}
    if dealer is not None:
        start["dealer"] = whole_number("dealer", dealer, 0, players - 1)
    if scores is not None:
        start["scores"] = checked_scores(rules, players, scores)
    if deck is not None:
        if isinstance(deck, set | frozenset):
            raise ValueError("deck must be a list such as ['As', 'Kd']; a set has no order")
        try:
            start["deck"] = [CARDS[number] for number in checked_in_deck(rules, parse_cards(deck))]
        except ValueError as error:
            raise ValueError(f"in the deck: {error}") from None
    return start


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
    start = checked_start(rules, players, dealer, scores, deck)
    games = np.zeros(1, GAME)
    set_up(games[0], rules_record(rules), checked_players(players, rules), key)
    if "dealer" in start:
        games["public"]["dealer"] = start["dealer"]
    if "scores" in start:
        games["public"]["scores"][0, :players] = games["rewarded"][0, :players] = start["scores"]
    if "deck" in start:
        stack(games, parse_cards(start["deck"]))
    deal(games[0])
    return games


def checked_scores(rules: Rules, players: int, scores: Any) -> list[int]:
    scores = listed("scores", scores, str([0] * players))
    if len(scores) != players:
        raise ValueError(f"scores must list one number for each of {players} seats, not {scores!r}")
    scores = [whole_number("each of scores", score, -MAX_POINTS, MAX_POINTS) for score in scores]
    if max(scores) >= rules.target and not rules.win_at_round_end:
        raise ValueError(
            f"scores must be below the target of {rules.target}: "
            f"{max(scores)} would already have ended the game"
        )
    return scores
