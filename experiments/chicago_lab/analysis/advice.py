"""Advice on a hand: which cards to discard, or whether to call."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from chicago_agents.bots.champion import Champion
from chicago_agents.estimates.draws.exact import draw_odds
from chicago_agents.models.values.counsel import ANSWER, QUESTION, answer
from chicago_env.cards.hands import CATEGORIES, hand_category, parse_hand
from chicago_env.cards.moves import move_name
from chicago_env.cards.notation import mask_of, names_of, parse_cards
from chicago_env.cards.rules import Rules, RulesLike, as_rules, has_full_size, rules_record
from chicago_env.cards.start import checked_players, checked_scores
from chicago_env.cards.state import CHICAGO, HAND_SIZE, PASS, PLAY
from chicago_env.chance import root_key
from chicago_env.checks import flag, whole_number

_TABLES_FOR_A_DISCARD, _TABLES_FOR_A_CALL = 800, 4000
_USUAL_DISCARDS = 2


def advise(
    cards: str | Iterable[str],
    *,
    draw: int | None = None,
    call: bool = False,
    players: int | None = None,
    seat: int = 0,
    dealer: int | None = None,
    scores: Sequence[int] | None = None,
    discarded: str | Iterable[str] | None = None,
    rules: RulesLike = None,
) -> dict[str, Any]:
    """The moves for five cards, best first, by the champion's estimate of the chance to win.

    By default it is the first draw of a two-player game, and the last seat deals, so that seat 0
    draws first and leads. With `call`, the question is whether to call Chicago.
    """
    hand, gone = parse_hand(cards), mask_of(parse_cards(discarded or ()))
    if hand & gone:
        raise ValueError(f"{names_of(hand & gone)[0]} is both in the hand and among the discards")
    rules, call = as_rules(rules), flag("call", call)
    if rules.rounds or not has_full_size(rules):
        raise ValueError(
            "advice needs 52 cards, hands of five and no 'rounds'; try 'chicago solve'"
        )
    players = checked_players(players if players is not None else len(scores or (0, 0)))
    seat = whole_number("seat", seat, 0, players - 1)
    dealer = players - 1 if dealer is None else whole_number("dealer", dealer, 0, players - 1)
    if scores is None:  # a call needs its minimum, and an even game is the neutral guess
        scores = [min(rules.chicago_minimum or 0, rules.target - 1) if call else 0] * players
    scores = checked_scores(rules, players, scores)
    draws_made = _draws_made(rules, draw, call, gone.bit_count())
    _check_that_it_is_asked(rules, call, draws_made, scores[seat])

    question = np.zeros(1, QUESTION)
    question["rules"], question["scores"][0, :players] = rules_record(rules), scores
    question["players"], question["seat"], question["dealer"] = players, seat, dealer
    question["draws_made"], question["hand"], question["discarded"] = draws_made, hand, gone
    question["unstated"] = _USUAL_DISCARDS * draws_made if discarded is None else 0
    brain, totals = Champion().brain(rules, players), np.zeros(1, ANSWER)[0]
    tables = _TABLES_FOR_A_CALL if call else _TABLES_FOR_A_DISCARD
    answer(question[0], brain.policy, tables, root_key(0, "advice"), totals)

    moves = _calls(totals) if call else _discards(totals, hand, gone)
    moves.sort(key=lambda move: -move["win_chance"])
    for move in moves:
        move["win_chance"] = round(min(max(move["win_chance"], 0.0), 1.0), 4)
    return {
        "hand": list(names_of(hand)),
        "category": hand_category(names_of(hand)),
        "draw": None if call else draws_made + 1,
        "players": players,
        "seat": seat,
        "dealer": dealer,
        "scores": scores,
        "discarded": list(names_of(gone)),
        "moves": moves,
    }


def _draws_made(rules: Rules, draw: int | None, call: bool, discards: int) -> int:
    if call and draw is not None:
        raise ValueError("calls come after all the draws: ask about a draw or a call, not both")
    if call:
        made = rules.draws
    elif draw is None:  # the earliest draw that the discards allow
        made = min(-(-discards // HAND_SIZE), rules.draws - 1)
    else:
        made = whole_number("draw", draw, 1, rules.draws) - 1
    if discards > HAND_SIZE * made:
        when = "the calls" if call else f"draw {made + 1}"
        raise ValueError(
            f"at most {HAND_SIZE * made} cards can have been discarded before {when}, "
            f"not {discards}; check the draw and the discards"
        )
    return made


def _check_that_it_is_asked(rules: Rules, call: bool, draws_made: int, score: int) -> None:
    if call and rules.chicago_minimum is not None and score < rules.chicago_minimum:
        raise ValueError(f"a call needs {rules.chicago_minimum} points, and this seat has {score}")
    barred = rules.no_draw_from is not None and score >= rules.no_draw_from
    if barred and not call and not draws_made:
        raise ValueError(
            f"a player who starts a round with {rules.no_draw_from} or more may not discard, "
            f"and this seat has {score}"
        )


def _calls(totals: np.void) -> list[dict[str, Any]]:
    chances = (totals["chances"] / totals["tables"]).tolist()
    made = round(float(totals["all_five"] / totals["tables"]), 4)
    return [
        {"move": "pass", "win_chance": chances[PASS]},
        {"move": "chicago", "win_chance": chances[CHICAGO], "all_five_tricks": made},
    ]


def _discards(totals: np.void, hand: int, gone: int) -> list[dict[str, Any]]:
    odds, sums = draw_odds(names_of(hand), names_of(gone)), totals["chances"][:PLAY]
    names = [move_name(names_of(hand), action) for action in range(PLAY)]
    return [
        {
            "move": name,
            "win_chance": float(total / totals["tables"]),
            "worth": round(float((total - sums.max()) / totals["unit"]), 2) + 0.0,
            "odds": {category: float(chance) for category, chance in odds[name].items()},
            "fractions": {category: str(chance) for category, chance in odds[name].items()},
        }
        for name, total in zip(names, sums, strict=True)
    ]


_COLUMNS = {
    "pair": CATEGORIES[1:2],
    "2 pair": CATEGORIES[2:3],
    "three": CATEGORIES[3:4],
    "strt": CATEGORIES[4:5],
    "flush": CATEGORIES[5:6],
    "more": CATEGORIES[6:],
}


def _percent(chance: float) -> str:
    return "-" if chance == 0 else "<0.1" if chance < 0.0005 else f"{100 * chance:.1f}"


def advice_text(advice: dict[str, Any], top: int) -> str:
    """The result of `advise` in 80 columns."""
    when = "the call" if advice["draw"] is None else f"draw {advice['draw']}"
    lines = [
        f"{' '.join(reversed(advice['hand']))} ({advice['category'].replace('_', ' ')}), {when}",
        f"Seat {advice['seat']} of {advice['players']}; seat {advice['dealer']} deals; "
        f"scores {', '.join(map(str, advice['scores']))}.",
        "",
    ]
    if advice["draw"] is None:
        for move in advice["moves"]:
            line = f"{move['move']:<8} wins the game {move['win_chance']:.1%} of the time"
            made = move.get("all_five_tricks")
            lines.append(line if made is None else f"{line}; takes all five tricks {made:.0%}")
        verdict = "Call Chicago." if advice["moves"][0]["move"] == "chicago" else "Do not call."
        return "\n".join([*lines, "", f"{verdict} These are estimates, against strong rivals."])

    lines.append(f"{'move':<23}{'win %':>6}{'worth':>7} " + "".join(f"{c:>7}" for c in _COLUMNS))
    for move in advice["moves"][:top]:
        chances = (sum(move["odds"][name] for name in names) for names in _COLUMNS.values())
        lines.append(
            f"{move['move']:<23}{100 * move['win_chance']:>6.1f}{move['worth']:>7.2f} "
            + "".join(f"{_percent(chance):>7}" for chance in chances)
        )
    notes = (
        "The odds are exact, in percent, for this one draw. Win % and worth (about how",
        "many points behind the best move) are estimates that count the tricks too.",
    )
    return "\n".join([*lines, "", *notes])
