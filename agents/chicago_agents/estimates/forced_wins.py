"""Moves that can be shown to be best from a seat's own knowledge, whatever the rivals hold."""

from chicago_env.cards.core import beating, first_leader, playable
from chicago_env.cards.hands import FOUR_OF_A_KIND, ROYAL_FLUSH, category_of, strength
from chicago_env.cards.knowledge import actions_open, unseen_cards
from chicago_env.cards.sets import higher_in_suit, slots_of_cards
from chicago_env.cards.state import (
    CALL,
    CHICAGO,
    DISCARD,
    KEEP,
    NOBODY,
    OPEN,
    PLAY,
    TAKE,
    TRICK,
    Knowledge,
    Public,
)
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import count_bits, lowest_bit

LATEST_FORCED_WINS = 2


@inlined
def _wins_with(public: Public, seat: int, points: int) -> bool:
    return public.scores[seat] + points >= public.rules.target and not public.rules.win_at_round_end


@inlined
def _made_call(public: Public) -> int:
    rules = public.rules
    return rules.chicago_points + rules.last_trick_points * rules.chicago_adds_last_trick


@compiled
def _beatable(know: Knowledge) -> int:
    """The held cards that a rival may have a higher one of."""
    unseen, rest, beatable = unseen_cards(know), know.own.hand, 0
    while rest:
        card = lowest_bit(rest)
        rest &= rest - 1
        beatable |= (unseen & higher_in_suit(card) != 0) << card
    return beatable


@inlined
def _cards_that_take_the_rest(know: Knowledge) -> int:
    """Each surely takes this trick, and leaves only unbeatable cards to lead."""
    public, hand, beatable = know.public, know.own.hand, _beatable(know)
    takers = beating(public, hand) if public.on_table else hand
    if public.on_table < public.players - 1:
        takers &= ~beatable
    return takers if not beatable else takers & beatable if count_bits(beatable) == 1 else 0


@inlined
def _cards_that_stop_the_call(know: Knowledge) -> int:
    """A call that is let go fails later, which is the same, or is made.

    So stop one that would win the game. With two players stop any, unless the final hand that
    follows a made call could make up for it.
    """
    public, rules = know.public, know.public.rules
    if not public.on_table or public.best_seat != public.caller:
        return 0
    points = rules.hand_points[category_of(strength(know.own.poker_hand))]
    points *= rules.chicago_scores_hand
    makes_up = points >= rules.chicago_points or public.scores[know.seat] + points >= rules.target
    if _wins_with(public, public.caller, _made_call(public)) or (
        public.players == 2 and not makes_up
    ):
        return beating(public, know.own.hand)
    return 0


@compiled
def candidate_actions(know: Knowledge, version: int) -> int:
    """A bit for each legal action, or only for those that are proved best if there are any.

    From `version` 2 it also keeps four of a kind and a straight flush that would win the game.
    Those could be beaten, but so seldom that no draw does as well.
    """
    public, seat, hand = know.public, know.seat, know.own.hand
    if public.phase in (DISCARD, OPEN):
        category = category_of(strength(know.own.poker_hand))
        if (
            category >= (FOUR_OF_A_KIND if version > 1 else ROYAL_FLUSH)
            and public.draw < public.rules.draws
            and _wins_with(public, seat, public.rules.hand_points[category])
        ):
            return 1 << (KEEP if public.phase == DISCARD else TAKE)
    elif public.phase == CALL:
        leads = first_leader(public, seat) == seat
        if leads and _wins_with(public, seat, _made_call(public)) and not _beatable(know):
            return 1 << CHICAGO
    elif public.phase == TRICK:
        prize = public.rules.last_trick_points if public.caller == NOBODY else _made_call(public)
        cards = 0
        if public.caller not in (NOBODY, seat):
            cards = _cards_that_stop_the_call(know)
        elif _wins_with(public, seat, prize):
            cards = _cards_that_take_the_rest(know) & playable(public, hand)
        if cards:
            return slots_of_cards(hand, cards) << PLAY
    return actions_open(know)
