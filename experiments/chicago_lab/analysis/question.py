"""Reading and checking what a person says of their table."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from chicago_agents.models.values.questions import QUESTION, lay_out_plays
from chicago_env.cards.hands import CATEGORIES, hand_category, parse_hand
from chicago_env.cards.notation import CARDS, mask_of, names_of, parse_cards
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.cards.sets import suit_of
from chicago_env.cards.start import checked_players, checked_scores, new_game
from chicago_env.cards.state import CALL, DISCARD, HAND_SIZE, NOBODY, TRICK
from chicago_env.cards.view import view_of
from chicago_env.checks import flag, listed, one_of, whole_number
from chicago_env.hidden.history import UNSTATED

Cards = str | Iterable[str]
_USUAL_DISCARDS = 2


@dataclasses.dataclass(frozen=True, kw_only=True)
class Table:
    """The options of `advise` that describe a position. The mappings are by seat."""

    draw: int | None = None
    call: bool = False
    players: int | None = None
    seat: int = 0
    dealer: int | None = None
    scores: Sequence[int] | None = None
    discarded: Cards | None = None
    drawn: Mapping[int, Sequence[int]] | None = None
    announced: Mapping[int, Sequence[str | None]] | None = None
    shown: Mapping[int, Cards] | None = None
    caller: int | None = None
    played: Cards | None = None

    @property
    def phase(self) -> int:
        tricks = self.played is not None or self.caller is not None
        if flag("call", self.call) + tricks + (self.draw is not None) > 1:
            raise ValueError("ask about one of a draw, a call or a card to play, not both")
        return CALL if self.call else TRICK if tricks else DISCARD

    @property
    def tells_of_rivals(self) -> bool:
        return bool(self.drawn or self.announced or self.shown) or self.phase == TRICK


def questions_of(cards: Cards, table: Table, rules: Rules) -> np.ndarray:
    """A `QUESTION` for each way to read it, or a `ValueError` that says why it cannot arise."""
    question = np.zeros(1, QUESTION)[0]
    question["rules"], question["phase"] = rules_record(rules), table.phase
    question["drawn"] = question["announced"] = question["scorers"] = UNSTATED
    _read_seats(question, table, rules)
    held, gone = mask_of(parse_cards(cards)), mask_of(parse_cards(table.discarded or ()))
    own_plays = _read_plays(question, table, rules, held) if table.phase == TRICK else 0
    question["hand"] = hand = parse_hand(names_of(held | own_plays))
    question["discarded"] = gone & ~hand
    _read_draws(question, table, rules)
    draws = question["draws_made"] + (table.phase == DISCARD)
    may_reshuffle = HAND_SIZE * question["players"] * (1 + draws) > len(CARDS)
    for card in () if may_reshuffle else names_of(hand & gone):
        raise ValueError(f"{card} is both in the hand and among the discards")
    return _with_shown(question, table)


def _read_seats(question: np.void, table: Table, rules: Rules) -> None:
    count = len(table.scores or (0, 0)) if table.players is None else table.players
    question["players"] = players = checked_players(count)
    question["seat"] = seat = whole_number("seat", table.seat, 0, players - 1)
    question["dealer"] = (
        players - 1 if table.dealer is None else _seat(question, "dealer", table.dealer)
    )
    question["caller"] = NOBODY if table.caller is None else _seat(question, "caller", table.caller)
    calling = seat if table.call else table.caller
    # A call needs its minimum, and an even game is the neutral guess.
    even = 0 if calling is None else min(rules.chicago_minimum or 0, rules.target - 1)
    scores = checked_scores(
        rules, players, [even] * players if table.scores is None else table.scores
    )
    question["scores"][:players], least = scores, rules.chicago_minimum
    if calling is not None and least is not None and scores[calling] < least:
        raise ValueError(f"a call needs {least} points, and seat {calling} has {scores[calling]}")


def _seat(question: np.void, name: str, seat: Any) -> int:
    return whole_number(name, seat, 0, int(question["players"]) - 1)


def _by_seat(question: np.void, name: str, given: Any) -> dict[int, Any]:
    if not isinstance(given or {}, Mapping):
        raise ValueError(f"{name} must be a mapping by seat, as in {{1: ...}}, not {given!r}")
    return {
        _seat(question, f"a seat in {name}", seat): value for seat, value in (given or {}).items()
    }


def _read_plays(question: np.void, table: Table, rules: Rules, held: int) -> int:
    """Gives the asker's own. The rules tell who played each."""
    cards, players, seat = (
        parse_cards(table.played or ()),
        int(question["players"]),
        question["seat"],
    )
    for name in names_of(held & mask_of(cards)):
        raise ValueError(f"{name} has been played; name only the cards that you still hold")
    if len(cards) >= players * HAND_SIZE:
        raise ValueError(
            f"a round ends with its {players * HAND_SIZE}th card, so nobody is to play"
        )
    question["play_count"], question["plays"][: len(cards)] = len(cards), cards
    games = new_game(
        dataclasses.replace(rules, no_draw_from=None), players, 0, dealer=question["dealer"]
    )
    lay_out_plays(question, games[0])
    view = view_of(games, 0, seat, rules)
    if view.turn is None:
        raise ValueError(f"seat {view.caller} has lost a trick after calling, so the round is over")
    if view.turn != seat:
        raise ValueError(
            f"after these cards seat {view.turn} is to play, and you are seat {seat}; "
            "check the seat, the dealer and the caller, and list the cards in the order of play"
        )
    later = [held * (other == seat) for other in range(players)]
    for number, (other, name) in reversed(list(enumerate(view.plays))):
        card, led = cards[number], cards[number - number % players]
        if (card ^ led) & 3 and (kept := later[other] & suit_of(led)):
            raise ValueError(
                f"seat {other} played {name} while it held {names_of(kept)[0]}, of the suit led"
            )
        later[other] |= 1 << card
    own = later[seat] & ~held
    if (left := HAND_SIZE - own.bit_count()) != held.bit_count():
        raise ValueError(f"after these plays you hold {left} cards, not {held.bit_count()}")
    question["seen"] = mask_of(cards) & ~own
    return own


def _read_draws(question: np.void, table: Table, rules: Rules) -> None:
    seat, gone = int(question["seat"]), int(question["discarded"]).bit_count()
    drawn = {
        s: listed("drawn", v, "[3, 1]") for s, v in _by_seat(question, "drawn", table.drawn).items()
    }
    claims = {
        s: listed("announced", v, "['pair', None]")
        for s, v in _by_seat(question, "announced", table.announced).items()
    }

    ahead = {other: _draws_before_the_asker(question, other) for other in drawn}
    if table.phase != DISCARD:
        made = rules.draws
    elif table.draw is not None:
        made = whole_number("draw", table.draw, 1, rules.draws) - 1
    else:  # the earliest draw that all else allows
        needs = [-(-gone // HAND_SIZE), bool(table.shown), *map(len, claims.values())]
        made = min(max(needs + [len(v) - ahead[s] for s, v in drawn.items()]), rules.draws - 1)
    question["draws_made"], when = made, f"draw {made + 1}" if made < rules.draws else "the calls"
    if gone > HAND_SIZE * made:
        raise ValueError(
            f"at most {HAND_SIZE * made} cards can have been discarded before {when}, "
            f"not {gone}; check the draw and the discards"
        )
    barred = rules.no_draw_from is not None and question["scores"][seat] >= rules.no_draw_from
    if barred and table.phase == DISCARD and not made:
        raise ValueError(
            f"a player who starts a round with {rules.no_draw_from} or more may not discard, "
            f"and this seat has {question['scores'][seat]}"
        )
    for other, counts in drawn.items():
        if len(counts) != (due := made + ahead[other]):
            raise ValueError(f"before {when} seat {other} has drawn {due} times, not {len(counts)}")
        question["drawn"][other, :due] = [
            whole_number("a number drawn", n, 0, HAND_SIZE) for n in counts
        ]
        if (
            not made
            and any(counts)
            and question["scores"][other] >= question["rules"]["no_draw_from"]
        ):
            raise ValueError(
                f"seat {other} may not discard with {question['scores'][other]} points"
            )
    for other, names in claims.items():
        if len(names) > (due := min(made, rules.draws - 1)):
            raise ValueError(f"before {when} there have been {due} scorings, not {len(names)}")
        question["announced"][: len(names), other] = list(map(_category, names))
    if seat in drawn:
        question["unstated"] = sum(drawn[seat]) - gone
        if question["unstated"] < 0:
            raise ValueError(f"you drew {sum(drawn[seat])} cards, and cannot have discarded {gone}")
    elif table.discarded is None and not (barred and table.phase != DISCARD):
        question["unstated"] = _USUAL_DISCARDS * made
    if question["unstated"]:  # made-up discards would seldom give the hands that were announced
        question["announced"][:, seat] = UNSTATED


def _category(name: Any) -> int:
    words = "pass" if name is None else "_".join(str(name).replace("-", " ").split())
    return ("pass", *CATEGORIES[1:]).index(one_of("announcement", words, ("pass", *CATEGORIES[1:])))


def _with_shown(question: np.void, table: Table) -> np.ndarray:
    """A shown hand may have scored at either scoring. The asker's own hides nothing from them."""
    readings = np.array([question])
    for seat, cards in _by_seat(question, "shown", table.shown).items():
        hand = parse_hand(cards)
        category, made = CATEGORIES.index(hand_category(names_of(hand))), question["draws_made"]
        drew_since = made - (not _draws_before_the_asker(question, seat))
        found = [] if seat != question["seat"] else [readings]
        for scoring in reversed(range(min(drew_since, question["rules"]["draws"] - 1))):
            if category and seat != question["seat"] and question["drawn"][seat, scoring + 1] != 0:
                agrees = np.isin(readings["announced"][:, scoring, seat], (UNSTATED, category))
                reading = readings[agrees & (readings["scorers"][:, scoring] == UNSTATED)]
                reading["scorers"][:, scoring], reading["shown"][:, scoring] = seat, hand
                reading["announced"][:, scoring, seat] = category
                reading["seen"] |= hand
                found.append(reading)
        readings = np.concatenate([readings[:0], *found], dtype=QUESTION)
        if not len(readings):
            raise ValueError(
                f"seat {seat} shows a hand only when it has just scored with it and then draws; "
                "check the cards, the draw and what it announced"
            )
    return readings


def _draws_before_the_asker(question: np.void, seat: int) -> bool:
    places = (np.array([seat, question["seat"]]) - question["dealer"] - 1) % question["players"]
    return question["phase"] == DISCARD and bool(places[0] < places[1])
