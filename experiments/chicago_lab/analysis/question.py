"""Reading and checking what a person says of their table."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from chicago_env.cards.hands import CATEGORIES, parse_hand
from chicago_env.cards.notation import mask_of, names_of, parse_cards, words_of
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.cards.sets import suit_of
from chicago_env.cards.start import checked_players, checked_scores, new_game
from chicago_env.cards.state import ALWAYS, CALL, DISCARD, HAND_SIZE, NOBODY, TRICK
from chicago_env.cards.view import view_of
from chicago_env.checks import flag, listed, one_of, whole_number
from chicago_env.hidden.history import UNSTATED
from chicago_lab.analysis.facts import QUESTION, lay_out_plays

Cards = str | Iterable[str]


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
    """A `QUESTION` for each way to read it.

    A slip that shows at a glance gets its own `ValueError` here. `proof.witness` judges the whole.
    """
    question = np.zeros(1, QUESTION)[0]
    question["rules"], question["phase"] = rules_record(rules), table.phase
    question["drawn"] = question["announced"] = question["scorers"] = UNSTATED
    _read_seats(question, table, rules)
    held = mask_of(parse_cards(cards))
    own_plays = _read_plays(question, table, rules, held) if table.phase == TRICK else 0
    question["hand"] = parse_hand(names_of(held | own_plays))
    _read_draws(question, table, rules)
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
    least = rules.chicago_minimum
    # A call needs its minimum, and an even game is the neutral guess.
    even = 0 if calling is None else least or 0
    question["even_score"] = even = even if rules.win_at_round_end else min(even, rules.target - 1)
    scores = checked_scores(
        rules, players, [even] * players if table.scores is None else table.scores
    )
    question["scores"][:players], question["has_scores"] = scores, table.scores is not None
    # Only a failed call takes a score below 0.
    lowest = ALWAYS if least is None else min(least - rules.chicago_points, 0)
    question["lowest_score"] = lowest
    if min(scores) < lowest:
        raise ValueError(
            f"the scores have {min(scores)}, and under these rules none falls below {lowest}; "
            "check the scores and the rule chicago_minimum"
        )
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
    seat, discards = int(question["seat"]), _cards_with_repeats(table.discarded or ())
    gone = len(discards)
    drawn = {
        s: listed("drawn", v, "[3, 1]") for s, v in _by_seat(question, "drawn", table.drawn).items()
    }
    claims = {
        s: listed("announced", v, "['pair', None]")
        for s, v in _by_seat(question, "announced", table.announced).items()
    }

    ahead = [_draws_before_the_asker(question, other) for other in range(question["players"])]
    if table.phase != DISCARD:
        made = rules.draws
    elif table.draw is not None:
        made = whole_number("draw", table.draw, 1, rules.draws) - 1
    else:  # the earliest draw that all else allows
        needs = [-(-gone // HAND_SIZE), *map(len, claims.values())]
        needs += [2 - ahead[other] for other in _by_seat(question, "shown", table.shown)]
        made = min(max(needs + [len(v) - ahead[s] for s, v in drawn.items()]), rules.draws - 1)
    question["draws_made"], when = made, f"draw {made + 1}" if made < rules.draws else "the calls"
    if gone > HAND_SIZE * made:
        raise ValueError(
            f"at most {HAND_SIZE * made} cards can have been discarded before {when}, "
            f"not {gone}; check the draw and the discards"
        )
    question["turns_had"][: len(ahead)] = made + np.array(ahead)
    question["discard_count"], question["discards"][:gone] = gone, discards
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
    # The list of discards is taken as whole, unless the asker drew more cards than it has.
    question["has_all_discards"] = table.discarded is not None
    if seat in drawn:
        question["has_all_discards"] &= gone >= sum(drawn[seat])
        if gone > sum(drawn[seat]) + rules.open_card * drawn[seat].count(1):
            raise ValueError(f"you drew {sum(drawn[seat])} cards, and cannot have discarded {gone}")


def _cards_with_repeats(cards: Cards) -> list[int]:
    """After a reshuffle, a card can be discarded a second time."""
    if isinstance(cards, str):
        return [card for word in words_of(cards) for card in parse_cards(word)]
    if not isinstance(cards, Iterable):
        return parse_cards(cards)  # which refuses it
    return [
        card
        for text in cards
        for card in (_cards_with_repeats(text) if isinstance(text, str) else parse_cards([text]))
    ]


def _category(name: Any) -> int:
    words = "pass" if name is None else "_".join(str(name).replace("-", " ").split())
    return ("pass", *CATEGORIES[1:]).index(one_of("announcement", words, ("pass", *CATEGORIES[1:])))


def _with_shown(question: np.void, table: Table) -> np.ndarray:
    """A shown hand may have scored at either scoring."""
    readings = np.array([question])
    for seat, cards in _by_seat(question, "shown", table.shown).items():
        hand, found = parse_hand(cards), []
        for scoring in range(question["turns_had"][seat] - 1):
            reading = readings[readings["scorers"][:, scoring] == UNSTATED]
            reading["scorers"][:, scoring], reading["shown"][:, scoring] = seat, hand
            reading["seen"] |= hand * (seat != question["seat"])
            found.append(reading)
        readings = np.concatenate([readings[:0], *found], dtype=QUESTION)
        if not len(readings):
            raise ValueError(
                f"seat {seat} shows a hand only when it has just scored with it and then draws; "
                "check the draw, the dealer and the other hands shown"
            )
    return readings


def _draws_before_the_asker(question: np.void, seat: int) -> bool:
    places = (np.array([seat, question["seat"]]) - question["dealer"] - 1) % question["players"]
    return bool(question["phase"] == DISCARD and places[0] < places[1])
