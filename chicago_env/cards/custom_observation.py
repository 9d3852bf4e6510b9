"""What version 2 of the observation adds for the table customs."""

from chicago_env.cards.core import left_of, open_card, refused_card
from chicago_env.cards.hands import category_of, combination, strength
from chicago_env.cards.knowledge import unseen_cards
from chicago_env.cards.layout import BOUND
from chicago_env.cards.sets import higher_in_suit, rank_of, suit_of
from chicago_env.cards.state import CHOICE, FINAL_HAND, MAX_DRAWS, OPEN, Knowledge
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import clear_record, count_bits, lowest_bit


@inlined
def _write_offer(know: Knowledge, card: int, out: Struct) -> None:
    hand, with_it = know.own.hand, know.own.poker_hand
    out.offer_rank, out.offer_suit = ((card >> 2) + 1) / 13, ((card & 3) + 1) / 4
    out.offer_rank_mates = count_bits(hand & rank_of(card)) / 2
    out.offer_suit_mates = count_bits(hand & suit_of(card)) / 4
    out.offer_higher_unseen = count_bits(unseen_cards(know) & higher_in_suit(card)) / 6
    out.offer_in_combination = (combination(with_it, category_of(strength(with_it))) >> card) & 1


@compiled
def write_customs(know: Knowledge, out: Struct) -> None:
    """Fill a `CUSTOMS` record."""
    public, seat, taken = know.public, know.seat, 0
    clear_record(out)
    out.custom_phase[0], out.custom_phase[1] = public.phase == OPEN, public.phase == CHOICE
    if public.phase == OPEN and public.turn == seat:
        _write_offer(know, lowest_bit(open_card(public, public.draw - 1, seat)), out)
    for place in range(public.players):
        for draw in range(MAX_DRAWS):
            refused = refused_card(public, draw, seat)
            out.opened[draw, place] = public.opened[draw, seat] / 52
            out.refused[draw, place] = refused != 0
            taken |= open_card(public, draw, seat) & ~refused if place else 0
        out.wiped[place] = min(public.wiped[seat] / public.rules.target, BOUND)
        seat = left_of(public, seat)
    for scoring in range(MAX_DRAWS):
        source = scoring if scoring < MAX_DRAWS - 1 else FINAL_HAND
        out.resets[scoring] = (public.resets >> source) & 1
    rest, taken = know.own.hand, taken & unseen_cards(know)
    for slot in range(count_bits(rest)):
        out.higher_taken[slot] = count_bits(taken & higher_in_suit(lowest_bit(rest)))
        rest &= rest - 1
