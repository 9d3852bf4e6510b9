"""How large a game's tree is, from the numbers of cards alone."""

import functools
import math
from typing import NamedTuple

from chicago_env.cards.rules import Rules
from chicago_env.cards.start import checked_players

MAX_HISTORIES = 10**10
_MAX_MEETINGS = _MAX_ENDINGS = 3 * 10**7


class Size(NamedTuple):
    """Of one round. The cards of a deal or a draw count as a set."""

    deals: int
    draws: int  # the ways in which a deal can go on to the calls
    plays: int  # at most this many go on from there to the end


@functools.lru_cache(maxsize=16)
def size_of(rules: Rules, players: int) -> Size:
    deck, hand = rules.ranks * rules.suits, rules.hand_size
    spare = deck - players * hand

    @functools.cache
    def ways(exchanges: int, stock: int) -> int:
        total = 0 if exchanges else 1
        for count in range(hand + 1 if exchanges else 0):
            lot, taken = (stock, count) if count <= stock else (spare - stock, count - stock)
            outcomes = math.comb(hand, count) * math.comb(lot, taken)
            total += outcomes * ways(exchanges - 1, lot - taken)
            if rules.open_card and count == 1:
                second = lot - 1 or spare - 1
                total += outcomes * second * ways(exchanges - 1, second - 1)
        return total

    return Size(
        math.prod(math.comb(deck - seat * hand, hand) for seat in range(players)),
        ways(0 if rules.no_draw_from == 0 else rules.draws * players, spare),
        (players + 1) * math.factorial(hand) ** players,
    )


def forgets_safely(rules: Rules) -> bool:
    """Whether it tells a seat nothing of its rival's cards which of its own were drawn."""
    never_reshuffled = rules.ranks * rules.suits >= 4 * rules.hand_size
    return rules.draws == 1 and never_reshuffled and not rules.open_card


def objection(rules: Rules, players: int, recall: bool = False) -> str | None:
    """Why this game is beyond exact work, if it is. With `recall`, nothing may be forgotten."""
    deals, draws, plays = size_of(rules, checked_players(players, rules))
    digits = math.log10(deals * draws * plays)
    size = f"about 10^{digits:.0f} histories" + " in each round" * (rules.rounds != 1)
    if players != 2 or rules.rounds != 1:
        need = "two players" if players != 2 else "rounds=1"
        return f"this game has {size}, and exact work needs {need}; try --rules tiny or mini"
    # Forgetting leaves about one history in each hand's worth of cards, or fewer.
    meetings = deals * draws // (rules.hand_size if forgets_safely(rules) and not recall else 1)
    if (
        deals * draws * plays > MAX_HISTORIES
        or meetings > _MAX_MEETINGS
        or deals * plays > _MAX_ENDINGS
    ):
        return (
            f"this game is too large{' for an agent with perfect recall' * recall}: it has {size}, "
            f"from {deals:,} deals and {deals * draws:,} "
            "ways to reach the calls; lower ranks, suits, hand_size or draws"
        )
    return None
