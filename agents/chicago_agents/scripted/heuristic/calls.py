"""Calling Chicago: estimate the risk, and take it when it raises the chance of winning the game."""

import math

from chicago_agents.scripted.heuristic.counting import (
    COUNT,
    chance_of_none,
    count_cards,
    expected_among,
    ranks_from,
)
from chicago_env.cards.core import first_leader
from chicago_env.cards.sets import ACE, QUEEN, higher_in_suit, suit_of
from chicago_env.cards.state import Knowledge, RulesRecord
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import count_bits, highest_bit, scratch_record


@inlined
def _stoppers(know: Knowledge, count: Struct) -> float:
    """How many cards the rivals hold that would take a trick, if the safest is always led next."""
    hand, rivals = know.own.hand, know.public.players - 1
    total, counted = 0.0, 0
    for trick in range(count_bits(hand)):
        least, lead = math.inf, 0
        for suit in range(4):
            if hand & suit_of(suit):
                card = highest_bit(hand & suit_of(suit))
                above = higher_in_suit(card) & ~counted
                # Rivals throw their low cards first, and keep their honours longest.
                honours = expected_among(count, rivals, above & ranks_from(QUEEN))
                others = expected_among(count, rivals, above & ~ranks_from(QUEEN))
                risk = honours * (1 - 0.12 * trick) + others * (1 - 0.14 * trick)
                # Each round of a suit draws a card, so a later stopper needs one more guard.
                guards = 0.4 * expected_among(count, rivals, suit_of(suit)) / rivals
                for earlier in range(count_bits((know.own.hand ^ hand) & suit_of(suit))):
                    risk *= min(1.0, guards / (1 + earlier))
                if risk < least:
                    least, lead = risk, card
        hand ^= 1 << lead
        counted |= higher_in_suit(lead)
        total += least
    return total


@inlined
def _chance_of_all_five(know: Knowledge) -> float:
    public, count = know.public, scratch_record(COUNT)
    count_cards(know, count)
    chance = chance_of_none(1.1 * _stoppers(know, count))
    if first_leader(public, know.seat) == know.seat:
        return chance
    # Without the lead, it must also hold the suit that is led.
    suits_held = 0
    for suit in range(4):
        suits_held += count_bits(know.own.hand & suit_of(suit)) > 0
    return 0.6 * chance * suits_held / count_bits(public.rules.deck >> 4 * ACE)


@inlined
def _distance(rules: RulesRecord, score: int) -> float:
    """The points still needed. The last few come slowly to a player who may not draw."""
    return rules.target - score + (3.0 if score >= rules.no_draw_from else 0.0)


@inlined
def _standing(rules: RulesRecord, mine: int, theirs: int) -> float:
    if rules.rounds:  # played for points, each of which counts alike
        return mine - theirs
    if max(mine, theirs) >= rules.target:
        return 1.0 if mine > theirs else 0.0
    to_go, rival_to_go = _distance(rules, mine), _distance(rules, theirs)
    lead = (rival_to_go - to_go) / math.sqrt(to_go + rival_to_go + 5)
    return 1 / (1 + math.exp(-0.5 * lead))


@compiled
def should_call(know: Knowledge, boldness: float) -> bool:
    public, rules = know.public, know.public.rules
    chance = _chance_of_all_five(know)
    if chance * boldness < 0.1:
        return False
    mine, theirs = public.scores[know.seat], -(2**62)
    for seat in range(public.players):
        if seat != know.seat:
            theirs = max(theirs, public.scores[seat])

    trick = rules.last_trick_points
    prize = rules.chicago_points + (trick if rules.chicago_adds_last_trick else 0)
    made = _standing(rules, mine + prize, theirs)
    lost = _standing(rules, mine - rules.chicago_points, theirs)
    # A hand that might take every trick would very likely take the last without a call.
    takes_last = 1 - 0.4 * (1 - chance)
    passed = takes_last * _standing(rules, mine + trick, theirs)
    passed += (1 - takes_last) * _standing(rules, mine, theirs + trick)
    return boldness * chance * (made - passed) > (1 - chance) * (passed - lost)
