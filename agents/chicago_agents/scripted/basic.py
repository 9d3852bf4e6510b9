"""The agent `basic`. All strength is quoted against it, so its moves must never change."""

from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.base.customs import answer_of, as_discard, choice_by_lead
from chicago_env.cards.core import beating, first_leader, play_action, playable
from chicago_env.cards.hands import (
    FLUSH,
    STRAIGHT,
    STRAIGHT_FLUSH,
    category_of,
    matched_cards,
    strength,
)
from chicago_env.cards.sets import KING, QUEEN, higher_in_suit, slots_of_cards, suit_of
from chicago_env.cards.state import (
    CALL,
    CHICAGO,
    CHOICE,
    DISCARD,
    KEEP,
    KNOWLEDGE,
    NOBODY,
    OPEN,
    PASS,
    Knowledge,
)
from chicago_env.jit import addressable, inlined
from chicago_env.jit.intrinsics import count_bits, highest_bit, lowest_bit, scratch_record


@inlined
def _discard(know: Knowledge) -> int:
    """Keep made hands, sets and high cards; draw to four of a suit when holding no set."""
    hand = know.own.hand
    matched = matched_cards(hand)
    if not matched:
        category = category_of(strength(hand))
        if category in (STRAIGHT, FLUSH) or category >= STRAIGHT_FLUSH:
            return KEEP
        for suit in range(4):
            if count_bits(hand & suit_of(suit)) == 4:
                return slots_of_cards(hand, ~suit_of(suit))
    high = QUEEN if know.public.draw == know.public.rules.draws else KING
    return slots_of_cards(hand, ~matched & ((1 << 4 * high) - 1))


@inlined
def _cannot_lose(know: Knowledge) -> bool:
    """On lead, with every higher card of each suit held or discarded by this seat."""
    own = know.own
    mine = own.hand | own.discards[0] | own.discards[1] | own.discards[2]
    threats, rest = 0, own.hand
    while rest:
        threats |= higher_in_suit(lowest_bit(rest)) & ~mine
        rest &= rest - 1
    return threats == 0 and first_leader(know.public, know.seat) == know.seat


@inlined
def _play(know: Knowledge) -> int:
    """Save the high cards for the end, unless the fourth trick or a Chicago is at stake."""
    public, hand = know.public, know.own.hand
    must_win = count_bits(hand) == 2 or public.caller != NOBODY
    if public.on_table == 0:
        return highest_bit(hand) if must_win else lowest_bit(hand)
    winners = beating(public, hand) if must_win else 0
    return lowest_bit(winners if winners else playable(public, hand))


@addressable
def basic_policy(know: Knowledge, settings: int, key: int) -> int:
    if know.public.phase == DISCARD:
        return _discard(know)
    if know.public.phase == CALL:
        return CHICAGO if _cannot_lose(know) else PASS
    if know.public.phase == OPEN:
        drawing = scratch_record(KNOWLEDGE)
        refusal = as_discard(know, drawing)
        return answer_of(_discard(drawing) & refusal != 0)
    if know.public.phase == CHOICE:
        return choice_by_lead(know)
    return play_action(know.own.hand, _play(know))


class Basic(CompiledAgent):
    """The fixed yardstick: plain, sensible play that calls only when it cannot lose.

    It keeps cards of equal rank and high cards, and saves its best card for the fourth trick. It
    never changes, since every other agent's strength is quoted against it.
    """

    name = "basic"
    function = basic_policy

    def __init__(self) -> None:
        super().__init__()
