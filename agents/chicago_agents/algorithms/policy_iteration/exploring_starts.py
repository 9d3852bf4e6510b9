"""Exploring starts: rounds that ordinary play seldom comes to: any scores, and rare hands.

One seat's luck is rigged, and only that seat learns. What it should do with the cards in its hand
does not depend on how likely they were, while a rival would learn to fear them.
"""

from chicago_agents.base.units import unit_of
from chicago_env.cards import core
from chicago_env.cards.sets import CLUBS, DECK, random_card, rank_of
from chicago_env.cards.state import HAND_SIZE, Game, Public
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import count_bits, lowest_bit
from chicago_env.rng import below, subkey

_NEAR_THE_END = 16  # in points; half of the scores are this close to the target
_STRAIGHTS, _ACE_OF_CLUBS, _FIVE_CLUBS = 10, 1 << 48, 0x11111
_NINE_AND_UP = CLUBS & -1 << 4 * 7


@compiled
def some_of(cards: int, count: int, key: int) -> int:
    chosen = 0
    for index in range(min(count, count_bits(cards))):
        chosen |= 1 << random_card(cards & ~chosen, subkey(key, index))
    return chosen


@compiled
def set_any_scores(public: Public, key: int) -> None:
    """Give a game that is set up the look of one between two rounds."""
    public.round, unit = 1, unit_of(public.rules)
    for seat in range(public.players):
        target = public.rules.target // unit
        span = min(target, _NEAR_THE_END) if below(subkey(key, -1 - seat), 2) else target
        public.scores[seat] = unit * (target - 1 - below(subkey(key, seat), span))


@compiled
def rare_hand(key: int) -> int:
    """Five cards that are mostly a straight or better."""
    kind, suit = below(subkey(key, -1), 8), below(subkey(key, -2), 4)
    lowest = below(subkey(key, -3), _STRAIGHTS)
    run = (_FIVE_CLUBS << 4 * lowest) >> 4 | _ACE_OF_CLUBS * (lowest == 0)
    first = rank_of(random_card(DECK, subkey(key, -4)))
    second = rank_of(random_card(DECK & ~first, subkey(key, -5)))
    if kind < 2:
        return first | some_of(second, 1, key)
    if kind < 4:
        return some_of(first | second, HAND_SIZE, key)
    if kind == 4:
        return some_of(CLUBS << suit, HAND_SIZE, key)
    if kind == 5:
        return run << suit
    hand = 0
    if kind == 6:
        while run:
            hand |= some_of(rank_of(lowest_bit(run)), 1, subkey(key, lowest_bit(run)))
            run &= run - 1
        return hand
    # The top cards of one suit, which are close to a royal flush and strong in the tricks.
    return some_of(_NINE_AND_UP << suit, HAND_SIZE, key)


@inlined
def _stack(game: Game, place: int, card: int) -> None:
    game.order[place], game.stacked = card, place + 1


@compiled
def deal_towards(game: Game, seat: int, wanted: int, key: int) -> None:
    """Deal `seat` all of the wanted cards, or all but one or two."""
    public = game.public
    own = some_of(wanted, HAND_SIZE - below(subkey(key, -1), 3), key)
    own |= some_of(DECK & ~wanted, HAND_SIZE - count_bits(own), subkey(key, -2))
    stock = DECK & ~(own | wanted)
    next_seat = core.left_of(public, public.dealer) if public.round else public.dealer + 0
    for place in range(HAND_SIZE * public.players):
        next_seat = core.left_of(public, next_seat)
        card = lowest_bit(own) if next_seat == seat else random_card(stock, subkey(key, -3 - place))
        own, stock = own & ~(1 << card), stock & ~(1 << card)
        _stack(game, place, card)
    core.deal(game)


@compiled
def draw_towards(game: Game, wanted: int, count: int, key: int) -> None:
    """Half of the time, put wanted cards on top of the stock for a draw of this many."""
    coming = some_of(wanted & game.stock, count * below(subkey(key, -1), 2), key)
    for index in range(count_bits(coming)):
        _stack(game, game.taken + index, lowest_bit(coming))
        coming &= coming - 1
