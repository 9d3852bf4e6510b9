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

    boldness: how many times it counts a call's gain against its loss; 0 never calls
    discards: balanced, poker (only for the hand) or tricks (only for high cards)
    tricks: planned, greedy (takes each trick that it can) or patient (always its lowest card)
    version: 1 differs only where all the points have a common factor, which changes its calls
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
