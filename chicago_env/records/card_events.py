"""The card game's events, read off the views from before and after each step of the core."""

from collections.abc import Sequence
from typing import Any

from chicago_env.cards.hands import category_name
from chicago_env.cards.notation import CARD_NUMBERS
from chicago_env.cards.state import SOURCES
from chicago_env.cards.view import View, knowledge_in
from chicago_env.events import Event
from chicago_env.records.record import Moment


def card_events(moment: Moment, names: Sequence[str]) -> list[Event]:
    return _Teller(moment, names).events


def _public(view: View, field: str) -> int:
    return int(knowledge_in(view)["public"][field][0])


def _scores_at_the_deal(view: View) -> list[int]:
    scores = [score + lost for score, lost in zip(view.scores, view.wiped, strict=True)]
    for _, seat, points in view.awards:
        scores[seat] -= points
    return scores


class _Teller:
    """One step can set off many things, which this lists in the order they happen at a table."""

    def __init__(self, moment: Moment, names: Sequence[str]) -> None:
        before: View | None = moment.asked
        self._views: Sequence[View] = moment.views
        self._now = now = self._views[0]
        self._names, players = names, len(names)
        self._in_order = [(now.dealer + 1 + step) % players for step in range(players)]
        fresh = now.awards[len(before.awards) if before else 0 :]
        self._awards = {source: (seat, points) for source, seat, points in fresh}
        self._resets = dict(now.resets)
        self._scores = list(before.scores) if before else _scores_at_the_deal(now)

        self.events: list[Event] = []
        if before is None:
            self._deal()
        elif before.phase in ("discard", "open"):
            self._draw(before, moment.move)
        elif before.phase == "call":
            self._add("call", before.seat, move=moment.move)
        elif before.phase == "choice":
            self._add("choice", before.seat, move=moment.move)
            self._pay_hand(next(iter(self._awards)), "four_of_a_kind")
        else:
            self._play(before, moment.move)
        for scoring in range(len(before.announced) if before else 0, len(now.announced)):
            self._announce(scoring)
        if now.finished:
            self._add(
                "end",
                now.winner,
                source="tie" if now.winner is None and not now.truncated else None,
            )

    def _add(self, kind: str, seat: int | None, **details: Any) -> None:
        name = "" if seat is None else self._names[seat]
        self.events.append(Event(kind, self._now.round, tuple(self._scores), seat, name, **details))

    def _pay(self, source: str, told_as: str | None = None, category: str | None = None) -> None:
        seat, points = self._awards.get(source, (None, 0))
        if seat is not None:
            self._scores[seat] += points
        self._add("points", seat, source=told_as or source, points=points, category=category)

    def _pay_hand(self, source: str, category: str | None) -> None:
        now = self._now
        if category and source not in self._awards:  # its holder has yet to choose
            return
        if source not in self._resets or now.rules.four_of_a_kind == "both":
            self._pay(source, category=category)
        if (scorer := self._resets.get(source)) is not None:
            self._scores = [s if n == scorer else min(s, 0) for n, s in enumerate(self._scores)]
            self._add("reset", scorer, source=source, category=category)

    def _deal(self) -> None:
        self._add("round", self._now.dealer)
        for seat in self._in_order:
            self._add("deal", seat, cards=self._views[seat].hand, count=self._now.rules.hand_size)
        for seat in self._in_order:
            if self._now.locked[seat]:
                self._add("locked", seat)

    def _draw(self, before: View, move: str | None) -> None:
        after = self._views[before.seat]
        for seat, cards in after.shown[len(before.shown) :]:
            self._add("show", seat, cards=cards, category=category_name(cards))
        drawn = tuple(card for card in after.hand if card not in before.hand)
        details: dict[str, Any] = {"move": move, "number": before.draw}
        if before.phase == "open":
            self._add("answer", before.seat, cards=before.opened[-1][2:3], **details)
        if after.reshuffles > before.reshuffles:
            self._add("reshuffle", None)
        if before.phase == "open":
            if move == "refuse":
                self._add("draw", before.seat, number=before.draw, count=1, cards=drawn)
            return
        details["discarded"] = after.discarded[len(before.discarded) :]
        if after.phase == "open":
            self._add("open", before.seat, cards=after.opened[-1][2:3], count=1, **details)
        else:
            self._add(
                "draw",
                before.seat,
                cards=drawn,
                count=len(drawn),
                hand_size=len(after.hand),
                **details,
            )

    def _announce(self, scoring: int) -> None:
        claims, scorer = self._now.announced[scoring], self._now.scorers[scoring]
        for seat in self._in_order:
            self._add("announce", seat, number=scoring + 1, category=claims[seat])
        self._pay_hand(SOURCES[scoring], None if scorer is None else claims[scorer])

    def _play(self, before: View, move: str | None) -> None:
        now, players = self._now, len(self._names)
        number = len(before.plays) // players + 1
        self._add("play", before.seat, move=move, number=number, cards=(now.plays[-1][1],))
        if now.trick:
            return
        taker = _public(now, "best_seat")
        size, card = now.rules.hand_size, dict(now.plays[-players:])[taker]
        self._add("trick", taker, number=number, cards=(card,), hand_size=size)
        failed = now.caller not in (None, taker)
        for source in ("last_trick", "chicago"):
            if source in self._awards:
                self._pay(source, "failed_chicago" if failed else None)
        if "final_hand" in self._awards or (number == size and not (failed or self._cut_short())):
            self._show_final_hands()

    def _cut_short(self) -> bool:
        """Whether the tricks' own points ended the game, before the hands could be shown."""
        rules = self._now.rules
        if rules.rounds is None:
            return self._now.finished
        return max(self._scores) >= rules.target and not rules.win_at_round_end

    def _show_final_hands(self) -> None:
        categories: dict[int | None, str] = {}
        for seat in self._in_order:
            played = (card for player, card in self._now.plays if player == seat)
            cards = tuple(sorted(played, key=CARD_NUMBERS.__getitem__))
            categories[seat] = category_name(cards)
            self._add("hand", seat, cards=cards, category=categories[seat])
        scorer, _ = self._awards.get("final_hand", (None, 0))
        scorer = self._now.turn if self._now.phase == "choice" else scorer
        self._pay_hand("final_hand", categories.get(scorer))
