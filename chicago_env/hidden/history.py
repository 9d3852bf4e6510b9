"""A guess at a round's hidden history: who was given which cards, and who discarded which.

`judge` holds a guess against a seat's knowledge, and `replay` turns it into a game by playing it
through the core. Stage 0 is the deal, and stages 1 to 3 are the draws.
"""

from typing import Any, TypeAlias

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.hands import (
    FLUSH,
    PAIR,
    ROYAL_FLUSH,
    STRAIGHT,
    STRAIGHT_FLUSH,
    category_of,
    combination,
    strength,
)
from chicago_env.cards.knowledge import hand_after
from chicago_env.cards.sets import CLUBS, random_card, ranks_in, suit_of
from chicago_env.cards.state import (
    DISCARD,
    HAND_SIZE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    Game,
    Knowledge,
    Public,
)
from chicago_env.hidden.retrace import move_made, rewind
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import (
    address_of,
    call_policy,
    clear_record,
    count_bits,
    lowest_bit,
    record_at,
)
from chicago_env.rng import subkey

STAGES = 1 + MAX_DRAWS
IN, OUT, REFUSED = range(3)
# More faults than any guess that could have happened at all.
IMPOSSIBLE = 1000
# In place of an announcement or a scorer that the seat has not told of.
UNSTATED = -2
# By category: the fewest ranks' worth of matching, which guides the search for a claimed hand.
_RANKS_OF_CATEGORY = np.array([5, 4, 3, 3, 5, 5, 2, 2, 5, 5])

SEAT_HISTORY = np.dtype(
    [
        # By stage: the cards that joined the hand, those that left it, and a refused open card.
        ("cards", "i8", (3, STAGES)),
        ("seat", "i8"),
        ("held", "i8"),  # all cards that the seat has held or refused
        ("hand", "i8"),  # after its latest draw
        ("strengths", "i8", MAX_DRAWS - 1),
        ("breaks", "i8", MAX_DRAWS - 1),  # by scoring: whether it then broke up what it announced
        ("faults", "i8"),
        ("misplaced", "i8"),  # cards that take part in the faults
        ("weight", "f8"),  # how likely the seat was to move as it did
    ],
    align=True,
)
SeatHistory: TypeAlias = Any
HISTORY = np.dtype([("seats", SEAT_HISTORY, MAX_PLAYERS)], align=True)

# How likely rivals are to move as they did. `weigh` is an `@addressable` function of the knowledge
# and the addresses of the `CLUES` and of a faultless `SEAT_HISTORY`, whose weight it sets.
OPPONENT_MODEL = np.dtype([("weigh", "i8"), ("tables", "i8")], align=True)

# What follows from the knowledge alone, worked out once for all guesses.
CLUES = np.dtype(
    [
        ("opponent_model", "i8"),  # an `OPPONENT_MODEL`'s address, or 0 to weigh all guesses alike
        ("recall", "i8"),  # whether the seat remembers which of its cards came at which draw
        ("pinned", "i8"),  # cards seen in a known place
        ("played", "i8", MAX_PLAYERS),
        ("barred", "i8", MAX_PLAYERS),  # the suits that the seat has run out of
        ("position", "i8", MAX_PLAYERS),  # 0 for the seat to the dealer's left
        # By stock, the `time_of` the exchange that first drew from it.
        ("stock_times", "i8", 1 + MAX_PLAYERS * MAX_DRAWS),
        ("claims_below", "i8", (MAX_DRAWS - 1, MAX_PLAYERS)),  # the limit behind a pass
        ("plays", "i8", (MAX_PLAYERS, HAND_SIZE)),
        ("faced", "i8", (MAX_PLAYERS, HAND_SIZE)),  # the card then on top of the trick
    ],
    align=True,
)
Clues: TypeAlias = Any


@inlined
def time_of(clues: Clues, seat: int, stage: int) -> int:
    return stage * MAX_PLAYERS + clues.position[seat]


@compiled
def read_clues(know: Knowledge, opponent_model: int, recall: bool, clues: Clues) -> None:
    public, own = know.public, know.own
    clear_record(clues)
    clues.opponent_model, clues.recall = opponent_model, recall
    clues.pinned = own.poker_hand | public.played | public.shown[0] | public.shown[1]
    for draw in range(MAX_DRAWS):
        clues.pinned |= own.discards[draw]
        for seat in range(public.players):
            clues.pinned |= core.open_card(public, draw, seat)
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
        clues.position[seat] = (seat - public.dealer - 1) % public.players
    for scoring in range(public.scorings):
        seat, least = public.dealer, PAIR
        for _ in range(public.players):
            seat = core.left_of(public, seat)
            clues.claims_below[scoring, seat] = least
            claim = public.announced[scoring, seat]
            least = ROYAL_FLUSH if claim == UNSTATED else max(least, claim)


@compiled
def deal_at_random(know: Knowledge, key: int, clues: Clues, history: SeatHistory) -> None:
    """A history with the right number of cards everywhere, whatever else it gets wrong."""
    public = know.public
    clear_record(history)
    stock, pile, stocks = public.rules.deck, 0, 1
    for stage in range(STAGES):
        seat = public.dealer
        for _ in range(public.players):
            seat = core.left_of(public, seat)
            guess = history.seats[seat]
            cards, guess.seat = guess.cards, seat
            count = public.drawn[seat, stage - 1] if stage else public.rules.hand_size
            refusals = stage > 0 and core.refused_card(public, stage - 1, seat) != 0
            for index in range(-int(refusals), count):
                key = subkey(key, 0)
                if stage and index >= 0:
                    cards[OUT, stage] |= 1 << random_card(guess.hand & ~cards[OUT, stage], key)
                if stock == 0:
                    clues.stock_times[stocks] = time_of(clues, seat, stage)
                    stock, pile, stocks = pile, 0, stocks + 1
                card = 1 << random_card(stock, subkey(key, 1))
                stock ^= card
                cards[IN if index >= 0 else REFUSED, stage] |= card
            guess.hand = guess.hand & ~cards[OUT, stage] | cards[IN, stage]
            pile |= cards[OUT, stage] | cards[REFUSED, stage]


@inlined
def _distance(hand: int, category: int) -> int:
    """Roughly how many cards keep a hand from a category that it is not in."""
    ranks = ranks_in(hand)
    missing = HAND_SIZE - count_bits(hand)
    distance = 1 + abs(count_bits(ranks) + missing - _RANKS_OF_CATEGORY[category])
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
def _misplace(guess: SeatHistory, cards: int) -> None:
    guess.faults += 2 * count_bits(cards)
    guess.misplaced |= cards


@compiled
def judge(know: Knowledge, clues: Clues, seat: int, guess: SeatHistory, weigh: bool) -> None:
    """Fill in all of a `SEAT_HISTORY` that follows from its cards."""
    public, own = know.public, know.own
    guess.faults, guess.misplaced, guess.weight = 0, 0, 1.0
    hand = guess.held = guess.cards[IN, 0]
    for draw in range(MAX_DRAWS):
        if public.drawn[seat, draw] < 0:
            break
        out, taken = guess.cards[OUT, draw + 1], guess.cards[IN, draw + 1]
        refused = guess.cards[REFUSED, draw + 1]
        if out & ~hand or taken & hand:
            guess.faults = IMPOSSIBLE
            return
        if seat == know.seat:
            _misplace(guess, own.discards[draw] & ~core.refused_card(public, draw, seat) & ~out)
            if clues.recall:
                _misplace(guess, hand_after(know, draw) & ~hand)
        _misplace(guess, core.open_card(public, draw, seat) & ~(refused if refused else taken))
        if draw and public.awarded_to[draw - 1] in (seat + 0, UNSTATED):
            claim = public.announced[draw - 1, seat]
            guess.breaks[draw - 1] = claim > 0 and out & combination(hand, claim) != 0
        if draw and public.awarded_to[draw - 1] == seat:
            shown = public.shown[draw - 1]
            guess.faults += guess.breaks[draw - 1] != (shown != 0)
            _misplace(guess, shown & ~hand)
        hand = hand ^ out | taken
        guess.held |= taken | refused
        if draw < public.scorings:
            guess.strengths[draw] = strength(hand)
            category, claim = category_of(guess.strengths[draw]), public.announced[draw, seat]
            if claim > 0 and category != claim:
                guess.faults += 1 if weigh else _distance(hand, claim)
            guess.faults += not claim and category >= clues.claims_below[draw, seat]
    guess.hand = hand
    _misplace(guess, (own.poker_hand if seat == know.seat else clues.played[seat]) & ~hand)
    _misplace(guess, hand & clues.barred[seat])
    if weigh and clues.opponent_model and not guess.faults:
        weigh_guess = record_at(clues.opponent_model, OPPONENT_MODEL).weigh
        call_policy(weigh_guess, know, address_of(clues), address_of(guess))


@compiled
def table_faults(know: Knowledge, clues: Clues, history: SeatHistory) -> int:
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
        faults += public.awarded_to[scoring] not in (scorer + 0, UNSTATED)
        if public.awarded_to[scoring] == UNSTATED and scorer not in (NOBODY, know.seat):
            faults += history.seats[scorer].breaks[scoring]  # it would have been shown
    if public.reshuffled and not _fits_the_stocks(public, history):
        faults += IMPOSSIBLE
    return faults


@inlined
def _fits_the_stocks(public: Public, history: SeatHistory) -> bool:
    """Whether each card was there to be drawn. Without a reshuffle, no swap can spoil that."""
    stock, pile, seat = public.rules.deck, 0, public.dealer
    for stage in range(STAGES):
        for _ in range(public.players):
            seat = core.left_of(public, seat)
            cards = history.seats[seat].cards
            for taken in (cards[REFUSED, stage], cards[IN, stage]):
                if count_bits(taken) > count_bits(stock):
                    if stock & ~taken:
                        return False
                    taken, stock, pile = taken ^ stock, pile, 0
                if taken & ~stock:
                    return False
                stock ^= taken
            pile |= cards[OUT, stage] | cards[REFUSED, stage]
    return True


@inlined
def reshuffled_pile(know: Knowledge, clues: Clues, history: SeatHistory, stock: int) -> int:
    """The cards of a later stock, counted from 1."""
    pile = 0
    for seat in range(know.public.players):
        cards = history.seats[seat].cards
        for stage in range(STAGES):
            if (
                clues.stock_times[stock - 1]
                <= time_of(clues, seat, stage)
                < clues.stock_times[stock]
            ):
                pile |= cards[OUT, stage] | cards[REFUSED, stage]
    return pile


@inlined
def _stack(game: Game, place: int, step: int, cards: int) -> int:
    while cards:
        game.order[place] = lowest_bit(cards)
        cards &= cards - 1
        place += step
    return place


@compiled
def deal_history(know: Knowledge, history: SeatHistory, key: int, game: Game) -> None:
    """The round's first decision in a faultless history. Cards still to come are drawn by `key`."""
    public, players, seat = know.public, know.public.players, know.public.dealer
    rewind(public, key, game)
    for position in range(players):
        seat = core.left_of(public, seat)
        _stack(game, position, players, history.seats[seat].cards[IN, 0])
    game.stacked = public.rules.hand_size * players
    core.deal(game)


@inlined
def next_move(know: Knowledge, history: SeatHistory, game: Game) -> int:
    """The history's action in a game on its way to the view, or NOBODY once it is there."""
    now = game.public
    return move_made(know.public, game, history.seats[now.turn].cards[OUT, now.draw])


@compiled
def make_move(history: SeatHistory, action: int, game: Game) -> None:
    """Apply the `next_move`, with the cards that the history has it draw."""
    cards, stage = history.seats[game.public.turn].cards, game.public.draw
    if game.public.phase == DISCARD:
        place, taken = _stack(game, game.taken + 0, 1, cards[REFUSED, stage]), cards[IN, stage]
        place = _stack(game, place, 1, taken & game.stock)
        game.stacked = _stack(game, place, 1, taken & ~game.stock)
    core.apply(game, action)


@compiled
def replay(know: Knowledge, history: SeatHistory, key: int, game: Game) -> None:
    """The game that a faultless history leads to."""
    deal_history(know, history, key, game)
    while True:
        action = next_move(know, history, game)
        if action == NOBODY:
            return
        make_move(history, action, game)
