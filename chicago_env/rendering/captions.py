"""The words that the different ways of showing a table share."""

import json
from collections.abc import Sequence
from typing import Any

from chicago_env.cards.view import View
from chicago_env.cards.wording import going_on

_SHORT = {"three_of_a_kind": "trips", "four_of_a_kind": "quads", "straight_flush": "str. flush"}


def headline(view: Any, names: Sequence[str]) -> tuple[str, str]:
    """The round, and what is going on in it."""
    if isinstance(view, View):
        stage, doing = f"Round {view.round}", going_on(view)
        if view.finished and view.winner is None and not view.truncated:
            return "Game over", "a tie"
    elif view.phase == "round":
        stage = f"Round {view.round} of {len(view.rules.targets)}"
        if view.rules.games > 1:
            stage = f"Game {view.game} of {view.rules.games}, {stage.lower()}"
        doing = f"the target is {view.target}"
    elif view.phase == "opening":
        stage, doing = "Opening", "the highest roll starts"
    else:
        stage, doing = "Roll-off", "the highest roll wins"
    if view.winner is not None:
        return "Game over", f"won by {names[view.winner]}"
    return stage, doing


def claims(view: View, seat: int) -> list[str]:
    """What a seat announced at each scoring, with the points where it scored."""
    points = {source: points for source, scorer, points in view.awards if scorer == seat}
    said = []
    for source, scoring in zip(("first_hand", "second_hand"), view.announced, strict=False):
        category = scoring[seat] or "pass"
        name = _SHORT.get(category, category.replace("_", " "))
        reset = (source, seat) in view.resets
        if source in points and (points[source] or not reset):
            name += f" +{points[source]}"
        said.append(f"{name} reset" if reset else name)
    return said


def open_cards(view: View, names: Sequence[str]) -> list[tuple[str, str]]:
    """Words for each of this round's open cards, and the card."""
    verbs = {True: "took", False: "refused", None: "may take"}
    return [(f"{names[seat]} {verbs[taken]}", card) for seat, _, card, taken in view.opened]


def cards_played(view: View, seat: int) -> list[str]:
    return [card for player, card in view.plays if player == seat]


def house_rules(rules: Any) -> list[str]:
    """`field=value` for each rule that is not the standard one."""
    standard = vars(type(rules)())
    return [f"{n}={json.dumps(value)}" for n, value in vars(rules).items() if value != standard[n]]
