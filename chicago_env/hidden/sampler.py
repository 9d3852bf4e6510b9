"""Drawing hidden histories that fit a seat's knowledge, by a Markov chain of card swaps.

A greedy walk first finds one history without faults. Metropolis steps then move among the
faultless ones, in proportion to how likely each makes the moves that were seen.
"""

from typing import Any, TypeAlias

import numpy as np

from chicago_env.cards.core import refused_card
from chicago_env.cards.knowledge import hand_after
from chicago_env.cards.sets import CLUBS, random_card
from chicago_env.cards.state import GAME, Game, Knowledge
from chicago_env.cards.view import View, knowledge_in
from chicago_env.hidden.history import (
    CLUES,
    HISTORY,
    IN,
    OUT,
    REFUSED,
    STAGES,
    Clues,
    SeatHistory,
    deal_at_random,
    judge,
    read_clues,
    replay,
    reshuffled_pile,
    table_faults,
    time_of,
)
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import copy_record, lowest_bit, scratch_record
from chicago_env.rng import below, subkey, uniform

# `trial` equals `history` between steps.
CHAIN = np.dtype(
    [
        ("clues", CLUES),
        ("history", HISTORY),
        ("trial", HISTORY),
        ("key", "i8"),
        # Released agents keep their moves, and so two proposals that are not quite symmetric.
        ("as_released", "i8"),
    ],
    align=True,
)
Chain: TypeAlias = Any

# Steps for each rival: before the first sample, and between samples.
_BURN_IN, _THINNING = 300, 24
_STEPS_OF_A_TRY = 20_000
_UPHILL = 0.004
# Samples of one chain resemble their neighbours, so `sampled_games` starts a new one this often.
_SAMPLES_OF_A_CHAIN = 32
_TRIES = 10_000

# Which of a history's sets a swap applies to.
_EVERYWHERE, _ARRIVALS, _DEPARTURES, _BEFORE_RESHUFFLE, _AFTER_RESHUFFLE = range(5)
# The sixteen equally likely kinds of proposal, each named by its first number. A kind that does not
# apply, and those without a name, swap a card that the seat has held with any that is not pinned.
_REORDER_ARRIVALS, _REORDER_DEPARTURES, _ANY_TWO, _OLD_PILE, _NEW_STOCK = 0, 2, 3, 4, 5
_WHOLE_RANK, _WHOLE_RANK_OR_SUIT, _MEND_FROM_DECK, _MEND_WITHIN_SEAT = 7, 9, 10, 12


@inlined
def next_key(chain: Chain) -> int:
    chain.key += 1
    return subkey(chain.key, chain.key >> 32)


@inlined
def _swapped(cards: int, lower: int, shift: int) -> int:
    """Each of the cards `lower` exchanged with the one `shift` places above it."""
    differing = (cards ^ cards >> shift) & lower
    return cards ^ (differing | differing << shift)


@inlined
def _swap(
    know: Knowledge, chain: Chain, scope: int, seat: int, cut: int, lower: int, shift: int
) -> int:
    """Swap cards in the trial, and give a bit for each seat that this touches.

    `cut` is the time of the reshuffle that the scope refers to.
    """
    touched = 0
    for other in range(know.public.players):
        guess = chain.trial.seats[other]
        local = scope in (_ARRIVALS, _DEPARTURES)
        if not guess.held & (lower | lower << shift) or (local and other != seat):
            continue
        touched |= 1 << other
        for stage in range(STAGES):
            before = time_of(chain.clues, other, stage) < cut
            whole = scope in (_EVERYWHERE, _BEFORE_RESHUFFLE if before else _AFTER_RESHUFFLE)
            for kind in (IN, OUT, REFUSED):
                if whole or scope == (_DEPARTURES if kind == OUT else _ARRIVALS):
                    guess.cards[kind, stage] = _swapped(guess.cards[kind, stage], lower, shift)
    return touched


@inlined
def swap_from(know: Knowledge, chain: Chain, seat: int, stage: int, a: int, b: int) -> int:
    """Let two cards that a seat holds trade their fates in the trial, from this draw on."""
    cut = time_of(chain.clues, seat, stage)
    return _swap(know, chain, _AFTER_RESHUFFLE, seat, cut, 1 << min(a, b), abs(a - b))


@compiled
def trial_fits(know: Knowledge, chain: Chain, touched: int) -> bool:
    """Whether the trial has no faults, given that it had none before these seats were changed."""
    while touched:
        guess = chain.trial.seats[lowest_bit(touched)]
        judge(know, chain.clues, lowest_bit(touched), guess, True)
        if guess.faults:
            return False
        touched &= touched - 1
    return not table_faults(know, chain.clues, chain.trial)


@inlined
def end_trial(chain: Chain, touched: int, accepted: bool) -> None:
    source, target = (chain.trial, chain.history) if accepted else (chain.history, chain.trial)
    while touched:
        copy_record(target.seats[lowest_bit(touched)], source.seats[lowest_bit(touched)])
        touched &= touched - 1


@inlined
def _arrivals(clues: Clues, guess: SeatHistory, seat: int, cut: int, before: bool) -> int:
    """The cards that came to a seat before the reshuffle at the time `cut`, or else since."""
    cards = 0
    for stage in range(STAGES):
        if (time_of(clues, seat, stage) < cut) == before:
            cards |= guess.cards[IN, stage]
    return cards


@compiled
def propose(know: Knowledge, chain: Chain, repairing: bool) -> int:
    """Change the trial. Unless `repairing`, each change is as likely as the one that undoes it."""
    players, deck, cut = know.public.players, know.public.rules.deck, 0
    free = deck & ~chain.clues.pinned
    choice = next_key(chain)
    kind, seat = (choice >> 44) & 15, below(choice, players)
    if seat == know.seat and not repairing and kind >= _REORDER_DEPARTURES:
        seat = (seat + 1 + below(next_key(chain), players - 1)) % players
    guess, scope = chain.history.seats[seat], _EVERYWHERE
    first, second = (guess.hand if kind & 1 else guess.held) & free, free
    if _REORDER_ARRIVALS <= kind <= _REORDER_DEPARTURES:
        scope = _DEPARTURES if kind == _REORDER_DEPARTURES else _ARRIVALS
        first = second = guess.held
    elif kind == _ANY_TWO:
        first = second = guess.held if (choice >> 48) & 1 else deck
    elif kind in (_OLD_PILE, _NEW_STOCK) and know.public.reshuffled:
        scope = _BEFORE_RESHUFFLE if kind == _OLD_PILE else _AFTER_RESHUFFLE
        stock = 1 + ((choice >> 49) & 4095) % know.public.reshuffled
        second, cut = (
            reshuffled_pile(know, chain.clues, chain.history, stock),
            chain.clues.stock_times[stock],
        )
        # A swap must leave as many cards to pick from, or undoing it would have other odds.
        arrivals = _arrivals(chain.clues, guess, seat, cut, kind == _OLD_PILE)
        first = second & (guess.held if chain.as_released else arrivals)
    elif kind in (_WHOLE_RANK, _WHOLE_RANK_OR_SUIT) and not chain.as_released:
        second = deck  # a free card would favour the ranks of which fewer cards are pinned
    elif kind >= _MEND_FROM_DECK and repairing and guess.faults:
        first = guess.misplaced if guess.misplaced else guess.held
        within = kind >= _MEND_WITHIN_SEAT and first & ~chain.clues.barred[seat] != 0
        second = guess.held if within else deck
    if not first:
        return 0

    a, b = random_card(first, next_key(chain)), random_card(second, next_key(chain))
    lower, shift = 1 << min(a, b), abs(a - b)
    if kind in (_WHOLE_RANK, _WHOLE_RANK_OR_SUIT):
        # A whole rank or suit at once, since no single swap turns one pair or flush into another.
        whole_suit = kind == _WHOLE_RANK_OR_SUIT and (choice >> 48) & 3 == 0
        part = 3 if whole_suit else ~3
        low, high = min(a & part, b & part), max(a & part, b & part)
        shift = high - low
        lower = ((CLUBS if whole_suit else 15) << low) & free & (free >> shift)
    return _swap(know, chain, scope, seat, cut, lower, shift) if shift else 0


@compiled
def _step(know: Knowledge, chain: Chain, faults: int) -> int:
    """One step from a history with this many faults, giving the number afterwards."""
    touched = rest = propose(know, chain, faults > 0)
    ratio, now = 1.0, 0
    while rest and (faults or not now):
        seat = lowest_bit(rest)
        rest &= rest - 1
        guess = chain.trial.seats[seat]
        judge(know, chain.clues, seat, guess, faults == 0)
        now += guess.faults
        ratio *= guess.weight / chain.history.seats[seat].weight
    luck = uniform(next_key(chain))
    if faults:
        now = table_faults(know, chain.clues, chain.trial)
        accepted = now <= faults or (now <= faults + 2 and luck < _UPHILL)
    else:
        accepted = not now and luck < ratio and not table_faults(know, chain.clues, chain.trial)
    end_trial(chain, touched, accepted)
    return now if accepted else faults


@inlined
def _judge_all(know: Knowledge, chain: Chain, weigh: bool) -> int:
    for seat in range(know.public.players):
        judge(know, chain.clues, seat, chain.history.seats[seat], weigh)
    copy_record(chain.trial, chain.history)
    return table_faults(know, chain.clues, chain.history)


@compiled
def walk(know: Knowledge, chain: Chain, steps: int) -> None:
    for _ in range(steps * (know.public.players - 1)):
        _step(know, chain, 0)


@compiled
def start_chain(
    know: Knowledge,
    opponent_model: int,
    recall: bool,
    as_released: bool,
    key: int,
    tries: int,
    chain: Chain,
) -> bool:
    """Make a `CHAIN` ready to sample, unless `tries` attempts find no history that fits."""
    read_clues(know, opponent_model, recall, chain.clues)
    chain.key, chain.as_released = subkey(key, 0), as_released
    for _ in range(tries):
        deal_at_random(know, next_key(chain), chain.clues, chain.history)
        faults = _judge_all(know, chain, False)
        for _ in range(_STEPS_OF_A_TRY):
            if not faults:
                _judge_all(know, chain, True)
                walk(know, chain, _BURN_IN)
                return True
            faults = _step(know, chain, faults)
    return False


@compiled
def start_chain_at(know: Knowledge, seats: np.ndarray, chain: Chain) -> None:
    """Put a `CHAIN` at the real history, which the knowledge of all the `seats` tells."""
    read_clues(know, 0, True, chain.clues)
    chain.as_released = False
    deal_at_random(know, 0, chain.clues, chain.history)  # which finds when each stock ran out
    for seat in range(know.public.players):
        cards, real = chain.history.seats[seat].cards, seats[seat]
        cards[IN, 0] = hand_after(real, 0)
        for draw in range(STAGES - 1):
            cards[REFUSED, draw + 1] = refused_card(know.public, draw, seat)
            cards[OUT, draw + 1] = real.own.discards[draw] ^ cards[REFUSED, draw + 1]
            cards[IN, draw + 1] = hand_after(real, draw + 1) & ~hand_after(real, draw)
    _judge_all(know, chain, True)


@compiled
def next_game(know: Knowledge, chain: Chain, game: Game) -> None:
    """Fill a `GAME` record with the next sample."""
    walk(know, chain, _THINNING)
    replay(know, chain.history, next_key(chain), game)


@compiled
def _fill(know: Knowledge, opponent_model: int, recall: bool, key: int, games: np.ndarray) -> bool:
    chain = scratch_record(CHAIN)
    for row in range(len(games)):
        fresh = row % _SAMPLES_OF_A_CHAIN == 0
        if fresh and not start_chain(
            know, opponent_model, recall, False, subkey(key, row), _TRIES, chain
        ):
            return False
        next_game(know, chain, games[row])
    return True


def sampled_games(
    view: View, count: int, key: int, opponent_model: int = 0, recall: bool = False
) -> np.ndarray:
    """An array of games that each give back this view. `CLUES` explains the last two."""
    games = np.zeros(count, GAME)
    if not _fill(knowledge_in(view)[0], opponent_model, recall, key, games):
        raise RuntimeError("no game was found that fits this view")
    return games
