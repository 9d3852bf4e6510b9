"""A guess at a round's hidden history: who was given which cards, and who discarded which.

`judge` holds a guess against a seat's knowledge, and `replay` turns it into a game by playing it
through the core. Stage 0 is the deal, and stages 1 to 3 are the draws.
"""

import numpy as np

from chicago_agents.estimates.beliefs.tendencies import (
    TENDENCIES,
    discard_chance,
    play_chance,
    role_of,
)
from chicago_agents.scripted.basic import play_action
from chicago_env.cards import core
from chicago_env.cards.hands import (
    FLUSH,
    PAIR,
    STRAIGHT,
    STRAIGHT_FLUSH,
    category_of,
    combination,
    strength,
)
from chicago_env.cards.sets import CLUBS, DECK, random_card, ranks_in, slots_of_cards, suit_of
from chicago_env.cards.state import (
    CALL,
    CHICAGO,
    DISCARD,
    HAND_SIZE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    PASS,
    SOURCES,
)
from chicago_env.chance import subkey
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import clear_record, count_bits, lowest_bit, record_at

STAGES = 1 + MAX_DRAWS
FRESH, AGAIN, OUT = range(3)
# More faults than any guess that could have happened at all.
IMPOSSIBLE = 1000
_SOURCE_COUNT = len(SOURCES)
# By category: the fewest ranks' worth of matching, which guides the search for a claimed hand.
_RANKS_OF_CATEGORY = np.array([5, 4, 3, 3, 5, 5, 2, 2, 5, 5])

SEAT_HISTORY = np.dtype(
    [
        # By stage: cards from the first stock, cards from the reshuffled one, and discards.
        ("cards", "i8", (3, STAGES)),
        ("held", "i8"),  # all cards that the seat has held
        ("hand", "i8"),  # the latest five
        ("strengths", "i8", MAX_DRAWS - 1),
        ("faults", "i8"),
        ("misplaced", "i8"),  # cards that take part in the faults
        ("weight", "f8"),  # how likely the seat was to move as it did
    ],
    align=True,
)
HISTORY = np.dtype([("seats", SEAT_HISTORY, MAX_PLAYERS)], align=True)

# What follows from the knowledge alone, worked out once for all guesses.
CLUES = np.dtype(
    [
        ("habits", "i8"),  # the address of the `TENDENCIES`, or 0 to weigh all guesses alike
        ("pinned", "i8"),  # cards seen in a known place
        ("played", "i8", MAX_PLAYERS),
        ("barred", "i8", MAX_PLAYERS),  # the suits that the seat has run out of
        ("early", "i8", MAX_PLAYERS),  # how many of its stages came wholly before any reshuffle
        ("claims_below", "i8", (MAX_DRAWS - 1, MAX_PLAYERS)),  # the limit behind a pass
        ("plays", "i8", (MAX_PLAYERS, HAND_SIZE)),
        ("faced", "i8", (MAX_PLAYERS, HAND_SIZE)),  # the card then on top of the trick
    ],
    align=True,
)


@compiled
def read_clues(know: Struct, habits: int, clues: Struct) -> None:
    public, own = know.public, know.own
    clear_record(clues)
    clues.habits = habits
    clues.pinned = own.poker_hand | public.played | public.shown[0] | public.shown[1]
    for draw in range(MAX_DRAWS):
        clues.pinned |= own.discards[draw]
    best = NOBODY
    for play in range(public.play_count):
        seat, card, trick = public.play_seats[play], public.play_cards[play], play // public.players
        best = NOBODY if play == trick * public.players else best
        clues.played[seat] |= 1 << card
        clues.plays[seat, trick], clues.faced[seat, trick] = card, best
        if best == NOBODY or (card > best and (card ^ best) & 3 == 0):
            best = card
    for seat in range(public.players):
        clues.barred[seat] = (CLUBS * public.voids[seat]) & ~clues.played[seat]
    for scoring in range(public.scorings):
        seat, least = public.dealer, PAIR
        for _ in range(public.players):
            seat = core.left_of(public, seat)
            clues.claims_below[scoring, seat] = least
            least = max(least, public.announced[scoring, seat])


@compiled
def deal_at_random(know: Struct, key: int, clues: Struct, history: Struct) -> None:
    """A history with the right number of cards everywhere, whatever else it gets wrong."""
    public = know.public
    clear_record(history)
    stock, pile, source = DECK, 0, FRESH
    for stage in range(STAGES):
        seat = public.dealer
        for _ in range(public.players):
            seat = core.left_of(public, seat)
            guess, count = (
                history.seats[seat],
                public.drawn[seat, stage - 1] if stage else HAND_SIZE,
            )
            taken = 0
            for _ in range(count):
                key = subkey(key, 0)
                if stage:
                    guess.cards[OUT, stage] |= 1 << random_card(
                        guess.hand & ~guess.cards[OUT, stage], key
                    )
                if stock == 0:
                    stock, source = pile, AGAIN
                card = 1 << random_card(stock, subkey(key, 1))
                stock, taken = stock ^ card, taken | card
                guess.cards[source, stage] |= card
            guess.hand = guess.hand & ~guess.cards[OUT, stage] | taken
            pile |= guess.cards[OUT, stage]
            if source == FRESH:
                clues.early[seat] = stage + 1


@inlined
def _distance(hand: int, category: int) -> int:
    """Roughly how many cards keep a hand from a category that it is not in."""
    ranks = ranks_in(hand)
    distance = 1 + abs(count_bits(ranks) - _RANKS_OF_CATEGORY[category])
    if category == FLUSH or category >= STRAIGHT_FLUSH:
        longest = 0
        for suit in range(4):
            longest = max(longest, count_bits(hand & suit_of(suit)))
        distance += HAND_SIZE - longest
    if category == STRAIGHT or category >= STRAIGHT_FLUSH:
        longest = 0
        for low in range(8 if category > STRAIGHT_FLUSH else 0, 9):
            longest = max(longest, count_bits((ranks >> low) & 31))
        distance += HAND_SIZE - longest
    return distance


@inlined
def _misplace(guess: Struct, cards: int) -> None:
    guess.faults += 2 * count_bits(cards)
    guess.misplaced |= cards


@compiled
def judge(know: Struct, clues: Struct, seat: int, guess: Struct, weigh: bool) -> None:
    """Fill in all of a `SEAT_HISTORY` that follows from its cards."""
    public, own = know.public, know.own
    guess.faults, guess.misplaced, guess.weight = 0, 0, 1.0
    hand = guess.held = guess.cards[FRESH, 0]
    for draw in range(MAX_DRAWS):
        if public.drawn[seat, draw] < 0:
            break
        out = guess.cards[OUT, draw + 1]
        taken = guess.cards[FRESH, draw + 1] | guess.cards[AGAIN, draw + 1]
        if out & ~hand or taken & hand:
            guess.faults = IMPOSSIBLE
            return
        if seat == know.seat:
            _misplace(guess, own.discards[draw] & ~out)
        if draw and public.awarded_to[draw - 1] == seat:
            shown = public.shown[draw - 1]
            breaks = out & combination(hand, public.announced[draw - 1, seat]) != 0
            guess.faults += breaks != (shown != 0)
            _misplace(guess, shown & ~hand)
        hand = hand ^ out | taken
        guess.held |= taken
        if draw < public.scorings:
            guess.strengths[draw] = strength(hand)
            category, claim = category_of(guess.strengths[draw]), public.announced[draw, seat]
            if claim and category != claim:
                guess.faults += 1 if weigh else _distance(hand, claim)
            guess.faults += not claim and category >= clues.claims_below[draw, seat]
    guess.hand = hand
    _misplace(guess, (own.poker_hand if seat == know.seat else clues.played[seat]) & ~hand)
    _misplace(guess, hand & clues.barred[seat])
    if weigh and clues.habits and not guess.faults:
        guess.weight = _likelihood(know, clues, seat, guess)


@inlined
def _likelihood(know: Struct, clues: Struct, seat: int, guess: Struct) -> float:
    public, habits = know.public, record_at(clues.habits, TENDENCIES)
    chance, hand = 1.0, guess.cards[FRESH, 0]
    for draw in range(0 if public.locked[seat] else MAX_DRAWS):
        if public.drawn[seat, draw] >= 0:
            out, last = guess.cards[OUT, draw + 1], draw + 1 == public.rules.draws
            category = category_of(guess.strengths[draw - 1] if draw else strength(hand))
            chance *= discard_chance(habits, hand, category, out, last)
            hand = hand ^ out | guess.cards[FRESH, draw + 1] | guess.cards[AGAIN, draw + 1]
    for trick in range(count_bits(clues.played[seat])):
        card = clues.plays[seat, trick]
        chance *= play_chance(habits, hand, clues.faced[seat, trick], role_of(public, seat), card)
        hand ^= 1 << card
    return chance


@compiled
def table_faults(know: Struct, clues: Struct, history: Struct) -> int:
    """The judged seats' faults, and those that only show between seats."""
    public = know.public
    faults = 0
    for seat in range(public.players):
        faults += history.seats[seat].faults
    for scoring in range(public.scorings):
        best, scorer = PAIR << 26, NOBODY
        for seat in range(public.players):
            value = history.seats[seat].strengths[scoring]
            if value >= best:
                best, scorer = value, seat if value > best else NOBODY
        faults += scorer != public.awarded_to[scoring]
    if public.reshuffled:
        pile = reshuffled_pile(know, clues, history)
        for seat in range(public.players):
            for stage in range(STAGES):
                again = history.seats[seat].cards[AGAIN, stage]
                faults += IMPOSSIBLE * (again & ~pile != 0)
                pile &= ~again
    return faults


@inlined
def reshuffled_pile(know: Struct, clues: Struct, history: Struct) -> int:
    pile = 0
    for seat in range(know.public.players):
        for stage in range(clues.early[seat]):
            pile |= history.seats[seat].cards[OUT, stage]
    return pile


@inlined
def _stack(game: Struct, place: int, step: int, cards: int) -> int:
    while cards:
        game.order[place] = lowest_bit(cards)
        cards &= cards - 1
        place += step
    return place


@compiled
def replay(know: Struct, history: Struct, key: int, game: Struct) -> None:
    """The game that a faultless history leads to. Cards still to come are drawn by `key`."""
    public, players = know.public, know.public.players
    core.set_up(game, public.rules, players, key)
    game.public.round = public.round - 1
    passed_from = public.dealer - 1 if public.dealer else players - 1
    game.public.dealer = passed_from if public.round > 1 else public.dealer
    for seat in range(players):
        game.public.scores[seat] = public.scores[seat]
    for source in range(_SOURCE_COUNT):
        if public.awarded_to[source] != NOBODY:
            game.public.scores[public.awarded_to[source]] -= public.awards[source]

    place, seat = HAND_SIZE * players, public.dealer
    for stage in range(STAGES):
        for position in range(players):
            seat = core.left_of(public, seat)
            cards = history.seats[seat].cards
            if stage:
                place = _stack(
                    game, _stack(game, place, 1, cards[FRESH, stage]), 1, cards[AGAIN, stage]
                )
            else:
                _stack(game, position, players, cards[FRESH, 0])
    game.stacked = place

    core.deal(game)
    now = game.public
    while now.phase == DISCARD and public.drawn[now.turn, now.draw - 1] >= 0:
        out = history.seats[now.turn].cards[OUT, now.draw]
        core.apply(game, slots_of_cards(game.seats[now.turn].hand, out))
    while now.phase == CALL and not (public.phase == CALL and now.turn == public.turn):
        core.apply(game, CHICAGO if now.turn == public.caller else PASS)
    for play in range(public.play_count):
        core.apply(game, play_action(game.seats[now.turn].hand, public.play_cards[play]))
