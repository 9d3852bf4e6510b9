"""The questions of the table customs, put as questions that every built-in can already answer."""

from chicago_env.cards.core import open_card, settle_choice
from chicago_env.cards.rewards import lead_of
from chicago_env.cards.sets import slots_of_cards
from chicago_env.cards.state import DISCARD, PUBLIC, REFUSE, RESET, SCORE, TAKE, Knowledge, Public
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import copy_record, scratch_record


@compiled
def as_discard(know: Knowledge, out: Struct) -> int:
    """Write the position as a draw with the open card in hand. Gives the discard that refuses."""
    copy_record(out, know)
    draw = know.public.draw - 1
    out.public.phase, out.public.drawn[know.seat, draw] = DISCARD, -1
    out.own.hand = know.own.poker_hand
    return slots_of_cards(out.own.hand, open_card(know.public, draw, know.seat))


@inlined
def answer_of(refuses: bool) -> int:
    return REFUSE if refuses else TAKE


@inlined
def after_choice(public: Public, reset: bool, out: Struct) -> None:
    copy_record(out, public)
    settle_choice(out, reset)


@compiled
def choice_by_lead(know: Knowledge) -> int:
    """Score if that reaches the target. Else take whichever leaves the greater lead."""
    scored, reset, seat = scratch_record(PUBLIC), scratch_record(PUBLIC), know.seat
    after_choice(know.public, False, scored)
    after_choice(know.public, True, reset)
    if scored.winner == seat:
        return SCORE
    return (
        RESET
        if lead_of(reset, reset.scores, seat) > lead_of(scored, scored.scores, seat)
        else SCORE
    )
