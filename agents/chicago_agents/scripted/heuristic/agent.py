"""The policy of `heuristic`, and its settings."""

from typing import Any

import numpy as np

from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.base.customs import answer_of, as_discard, choice_by_lead
from chicago_agents.base.names import VERSIONS
from chicago_agents.base.units import to_lowest_terms
from chicago_agents.scripted.heuristic.calls import should_call
from chicago_agents.scripted.heuristic.discards import choose_kept
from chicago_agents.scripted.heuristic.style import DISCARD_STYLES, STYLE, TRICK_STYLES
from chicago_agents.scripted.heuristic.tricks import choose_card
from chicago_env.cards.core import play_action
from chicago_env.cards.sets import slots_of_cards
from chicago_env.cards.state import CALL, CHICAGO, CHOICE, DISCARD, KNOWLEDGE, OPEN, PASS, Knowledge
from chicago_env.checks import one_of, whole_number
from chicago_env.jit import addressable
from chicago_env.jit.intrinsics import copy_record, record_at, scratch_record

MAX_BOLDNESS = 1000


@addressable
def heuristic_policy(know: Knowledge, settings: int, key: int) -> int:
    style, hand = record_at(settings, STYLE), know.own.hand
    if know.public.phase == DISCARD:
        return slots_of_cards(hand, ~choose_kept(know, style.discards))
    if know.public.phase == CALL:
        shown = scratch_record(KNOWLEDGE)
        copy_record(shown, know)
        if style.lowest_terms:
            to_lowest_terms(shown.public)
        return CHICAGO if should_call(shown, style.boldness) else PASS
    if know.public.phase == OPEN:
        drawing = scratch_record(KNOWLEDGE)
        refusal = as_discard(know, drawing)
        kept = slots_of_cards(drawing.own.hand, choose_kept(drawing, style.discards))
        return answer_of(kept & refusal == 0)
    if know.public.phase == CHOICE:
        return choice_by_lead(know)
    return play_action(hand, choose_card(know, style.tricks))


class Heuristic(CompiledAgent):
    """A good club player: counts cards, plans for the last trick and calls by estimated risk.

    - `boldness`: how many times it counts a call's gain against its loss, up to 1,000; at 0 it
      never calls.
    - `discards`: `balanced`, `poker` to draw only for the hand, or `tricks` to draw only for high
      cards.
    - `tricks`: `planned`, `greedy` to take each trick that it can, or `patient` to always play its
      lowest card.
    - `version`: 1 differs only where all the rules' points have a common factor, which changes its
      calls.

    It plays by these rules:

    - **Counting.** It tracks the unseen cards, and the suits that each rival has run out of. It
      assumes that a card which a rival kept without announcing a hand is probably high, and that a
      rival under the 46 rule holds random cards.
    - **Discards.** It keeps cards of equal rank, kings and aces, and draws to four of a suit. It
      breaks up a hand that an announcement has beaten, and a weak one when only the last trick can
      win the game. If it leads and may call, it keeps the cards behind an ace.
    - **Calls.** It estimates the chance of all five tricks, and calls when that raises its chance
      of winning the game, given the scores, the target and the 46 rule.
    - **Tricks.** It works back from the fifth trick through each set of cards that it could have
      left, which mostly means winning the fourth. Against a call it takes any trick that it can,
      and keeps the cards that could stop the caller.
    """

    name = "heuristic"
    function = heuristic_policy

    def __init__(
        self,
        boldness: float = 1.0,
        discards: str = "balanced",
        tricks: str = "planned",
        version: int = VERSIONS["heuristic"],
    ) -> None:
        if (
            isinstance(boldness, bool)
            or not isinstance(boldness, int | float | np.number)
            or not 0 <= boldness <= MAX_BOLDNESS
        ):
            raise ValueError(f"boldness must be from 0 to {MAX_BOLDNESS:,}, not {boldness!r}")
        super().__init__(
            boldness=float(boldness),
            discards=one_of("style of discards", discards, DISCARD_STYLES),
            tricks=one_of("style of tricks", tricks, TRICK_STYLES),
        )
        self._version = whole_number("version", version, 1, VERSIONS["heuristic"])

    def identity(self) -> dict[str, Any]:
        return self.settings | ({"version": self._version} if self._version > 1 else {})

    def pack_settings(self) -> np.ndarray:
        style = np.zeros(1, STYLE)
        style["boldness"] = self.settings["boldness"]
        style["discards"] = DISCARD_STYLES.index(self.settings["discards"])
        style["tricks"] = TRICK_STYLES.index(self.settings["tricks"])
        style["lowest_terms"] = self._version > 1
        return style
