"""Discarding: keep what can still score as poker, and the high cards that take the last trick."""

from chicago_agents.scripted.heuristic.counting import ranks_from
from chicago_agents.scripted.heuristic.style import BALANCED, FOR_POKER, FOR_TRICKS
from chicago_env.cards.core import first_leader, may_call
from chicago_env.cards.hands import (
    PAIR,
    TWO_PAIR,
    category_of,
    combination,
    strength,
)
from chicago_env.cards.sets import ACE, JACK, KING, QUEEN, suit_of
from chicago_env.cards.state import NOBODY, Knowledge
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import count_bits, highest_bit

_SEVEN, _EIGHT, _TEN = 5, 6, 8


@inlined
def _best_rival_claim(know: Knowledge) -> int:
    """The category that beat this seat at the last scoring, unless it has been broken up since."""
    public = know.public
    last = public.scorings - 1
    if last < 0 or public.shown[last]:
        return 0
    scorer = public.awarded_to[last]
    return 0 if scorer == NOBODY or scorer == know.seat else public.announced[last, scorer]


@inlined
def _is_worth_keeping(know: Knowledge, category: int, made: int) -> bool:
    """Whether a made hand is worth more than the high cards that could replace it."""
    public, rules = know.public, know.public.rules
    last_draw, claim = public.draw == rules.draws, _best_rival_claim(know)
    needed = rules.target - public.scores[know.seat]
    if (
        last_draw
        and category <= TWO_PAIR
        and rules.hand_points[category] < needed <= rules.last_trick_points
    ):
        return False  # only the last trick can win the game now
    if category > PAIR:
        return not last_draw or claim < category
    rank = highest_bit(made) >> 2
    if claim > TWO_PAIR:
        return rank >= (KING if last_draw else _TEN)
    if claim:
        return not last_draw and rank >= _SEVEN
    return not last_draw or rank >= _EIGHT


@inlined
def _trick_cards(know: Knowledge) -> int:
    """High cards; and with a call in mind, those that an ace would clear the way for."""
    public, hand = know.public, know.own.hand
    kept = hand & ranks_from(QUEEN if public.draw == public.rules.draws else KING)
    if may_call(public, know.seat) and first_leader(public, know.seat) == know.seat:
        for suit in range(4):
            cards = hand & suit_of(suit)
            if cards & ranks_from(ACE):
                kept |= cards & ranks_from(_SEVEN if count_bits(cards) > 2 else JACK)
    return kept


@compiled
def choose_kept(know: Knowledge, style: int) -> int:
    """The cards to keep."""
    hand, rules = know.own.hand, know.public.rules
    category = category_of(strength(hand))
    made = combination(hand, category)
    precious = rules.hand_points[category] > 2 * rules.last_trick_points
    if style == FOR_TRICKS:
        return _trick_cards(know) | (made if precious else 0)
    if style == BALANCED and made and not precious and not _is_worth_keeping(know, category, made):
        made = 0
    if count_bits(made) <= 2:
        for suit in range(4):
            if count_bits(hand & suit_of(suit)) == 4:
                return hand & suit_of(suit)
    if style == FOR_POKER:
        return made
    if made and category > PAIR and know.public.draw < rules.draws:
        return made | hand & ranks_from(ACE)  # any lesser kicker makes way for a full house
    return made | _trick_cards(know)
