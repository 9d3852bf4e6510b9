"""Trick play. Only the fifth trick pays, and whoever wins the fourth usually takes it."""

import numpy as np

from chicago_agents.scripted.heuristic.counting import (
    COUNT,
    chance_of_none,
    count_cards,
    expected_among,
)
from chicago_agents.scripted.heuristic.style import GREEDY, PATIENT
from chicago_env.cards.core import beating, playable
from chicago_env.cards.sets import higher_in_suit, slots_of_cards, suit_of
from chicago_env.cards.state import HAND_SIZE, NOBODY, Knowledge
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import count_bits, highest_bit, lowest_bit, scratch_record

_PLAN = np.dtype(
    [
        # By slot of the hand.
        ("threat", "f8", HAND_SIZE),  # higher cards of its suit that the rivals hold
        ("capture", "f8", HAND_SIZE),  # its chance to top a trick that a rival leads in its suit
        ("suit", "i8", HAND_SIZE),
        # By suit.
        ("reply", "f8", 4),  # the worth of the best card to follow it with; negative for none
        ("led", "f8", 4),  # the chance that a rival leads it
        # By set of slots still held: the chance of the last trick, with the lead and without.
        ("leading", "f8", 1 << HAND_SIZE),
        ("following", "f8", 1 << HAND_SIZE),
    ],
    align=True,
)

# By cards left. Rivals shed their low ones first, so threats fade slowly.
_THREAT_LEFT = np.array([0.0, 0.35, 0.6, 0.75, 0.9, 1.0])


@inlined
def _size_up(know: Knowledge, count: Struct, plan: Struct) -> None:
    hand, rivals = know.own.hand, know.public.players - 1
    rival_cards = rivals * count_bits(hand)
    for suit in range(4):
        plan.led[suit] = expected_among(count, rivals, suit_of(suit)) / rival_cards
    for slot in range(count_bits(hand)):
        card = lowest_bit(hand)
        hand &= hand - 1
        threat = expected_among(count, rivals, higher_in_suit(card))
        below = 1 - threat / max(plan.led[card & 3] * rival_cards, 1e-9)
        plan.suit[slot], plan.threat[slot] = card & 3, threat
        plan.capture[slot] = below**2 * chance_of_none(0.8 * threat * (rivals - 1) / rivals)


@inlined
def _worth(plan: Struct, kept: int, wins: float) -> float:
    """The chance of the last trick, after a play that takes this one with the chance `wins`."""
    return wins * plan.leading[kept] + (1 - wins) * plan.following[kept]


@inlined
def _look_ahead(plan: Struct, held: int) -> None:
    """Work back from the last trick, through each set of cards that could be left."""
    plan.leading[0], plan.following[0] = 1.0, 0.0
    for slots in range(1, (1 << held) - 1):
        fade = _THREAT_LEFT[count_bits(slots)] / _THREAT_LEFT[held]
        leading = throwing = following = 0.0
        for suit in range(4):
            plan.reply[suit] = -1.0
        rest = slots
        while rest:
            slot = lowest_bit(rest)
            rest &= rest - 1
            kept, suit = slots ^ 1 << slot, plan.suit[slot]
            leading = max(leading, _worth(plan, kept, chance_of_none(plan.threat[slot] * fade)))
            throwing = max(throwing, plan.following[kept])
            plan.reply[suit] = max(plan.reply[suit], _worth(plan, kept, plan.capture[slot]))
        for suit in range(4):
            following += plan.led[suit] * (throwing if plan.reply[suit] < 0 else plan.reply[suit])
        plan.leading[slots], plan.following[slots] = leading, following


@compiled
def _for_the_last_trick(know: Knowledge, count: Struct) -> int:
    public, hand, plan = know.public, know.own.hand, scratch_record(_PLAN)
    held, to_come = count_bits(hand), public.players - 1 - public.on_table
    _size_up(know, count, plan)
    _look_ahead(plan, held)
    best, choice = -1.0, 0
    options = playable(know.public, hand)
    while options:
        card = lowest_bit(options)
        options &= options - 1
        kept = slots_of_cards(hand, hand ^ 1 << card)
        wins = 0.0
        if public.on_table == 0 or beating(public, 1 << card):
            threat = expected_among(count, to_come, higher_in_suit(card))
            # Before the fourth trick, rivals would sooner save a high card than win with it.
            wins = chance_of_none(threat * (1.0 if held == 2 else 0.3))
        worth = _worth(plan, kept, wins)
        if worth > best:
            best, choice = worth, card
    return choice


@inlined
def _safest_lead(know: Knowledge, count: Struct) -> int:
    """The top card of the suit where it is safest. Sure winners strip rivals of their guards."""
    least, choice = np.inf, 0
    for suit in range(4):
        cards = know.own.hand & suit_of(suit)
        if cards:
            threat = expected_among(
                count, know.public.players - 1, higher_in_suit(highest_bit(cards))
            )
            if threat < least:
                least, choice = threat, highest_bit(cards)
    return choice


@inlined
def _for_every_trick(know: Knowledge, count: Struct) -> int:
    public, hand = know.public, know.own.hand
    if public.on_table == 0:
        return _safest_lead(know, count)
    winners = beating(public, hand)
    if not winners:
        return lowest_bit(playable(public, hand))
    return lowest_bit(winners) if public.on_table == public.players - 1 else highest_bit(winners)


@inlined
def _against_a_call(know: Knowledge, count: Struct) -> int:
    """One trick sinks the caller: take any, and else keep a stopper in each suit that it holds."""
    public, hand = know.public, know.own.hand
    options = playable(public, hand)
    if public.on_table == 0 or options & suit_of(public.best_card):
        return _for_every_trick(know, count)
    for suit in range(4):
        if public.voids[public.caller] >> suit & 1 and hand & suit_of(suit):
            return lowest_bit(hand & suit_of(suit))
    return lowest_bit(options)


@compiled
def choose_card(know: Knowledge, style: int) -> int:
    public, count = know.public, scratch_record(COUNT)
    count_cards(know, count)
    if public.caller != NOBODY and public.caller != know.seat:
        return _against_a_call(know, count)
    if public.caller == know.seat or style == GREEDY:
        return _for_every_trick(know, count)
    if style == PATIENT:
        return lowest_bit(playable(public, know.own.hand))
    return _for_the_last_trick(know, count)
