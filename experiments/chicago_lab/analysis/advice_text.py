"""The result of `advise` in 80 columns."""

import textwrap
from typing import Any

from chicago_env.cards.hands import CATEGORIES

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
    phase, moves = advice["phase"], advice["moves"]
    when = {"call": "the call", "trick": "a card to play", "choice": "four of a kind"}.get(phase)
    offer = f" with the open card {advice['open_card']}" * (phase == "open")
    lines = [
        f"{' '.join(reversed(advice['hand']))}{offer} "
        f"({advice['category'].replace('_', ' ')}), " + (when or f"draw {advice['draw']}"),
        f"Seat {advice['seat']} of {advice['players']}; seat {advice['dealer']} deals; "
        f"scores {'' if advice['scores_known'] else 'at least '}"
        f"{', '.join(map(str, advice['scores']))}.",
        "",
    ]
    if phase == "discard":
        lines += _discards(moves[:top])
        notes = (
            "The odds are exact, in percent, for this one draw. Win % and worth (about how many "
            "points behind the best move) are estimates that count the tricks too."
        )
    else:
        for move in moves:
            line = f"{move['move']:<8} wins the game {move['win_chance']:.1%} of the time"
            made = move.get("all_five_tricks")
            lines.append(line if made is None else f"{line}; takes all five tricks {made:.0%}")
        best = moves[0]["move"]
        verdict = {"chicago": "Call Chicago", "pass": "Do not call"}.get(
            best, best[0].upper() + best[1:]
        )
        notes = f"{verdict}. These are estimates, against strong rivals."
    texts = advice["assumption"], advice["reason"] or " ".join(advice["why"]), notes
    paragraphs = (textwrap.fill(text, 80) for text in texts if text)
    return "\n\n".join(["\n".join(lines), *paragraphs])


def _discards(moves: list[dict[str, Any]]) -> list[str]:
    lines = [f"{'move':<23}{'win %':>6}{'worth':>7} " + "".join(f"{c:>7}" for c in _COLUMNS)]
    for move in moves:
        chances = (sum(move["odds"][name] for name in names) for names in _COLUMNS.values())
        lines.append(
            f"{move['move']:<23}{100 * move['win_chance']:>6.1f}{move['worth']:>7.2f} "
            + "".join(f"{_percent(chance):>7}" for chance in chances)
        )
    return lines
