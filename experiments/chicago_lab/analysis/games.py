"""The games in which a described position's moves are tried."""

import numpy as np

from chicago_agents.beliefs.opponent_model import opponent_model_for
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import GAME
from chicago_env.rng import subkey, subkeys
from chicago_lab.analysis.guesses import ANY, LIKELY, ORDINARY, UNTOLD_SHOW
from chicago_lab.analysis.proof import witness
from chicago_lab.analysis.witnesses import (
    played_witnesses,
    sampled_witnesses,
    untold_strong_hand,
    untold_tie,
)

_ROUNDS_A_GAME = 3  # played at most, since the scores rule some out
_OUTLINES = 1200
_ENOUGH = 200  # games, below which less likely ones are looked for as well


def witnesses(
    questions: np.ndarray, rules: Rules, as_played: bool, policy: np.void, key: int, count: int
) -> np.ndarray:
    """`count` games that fit, the likeliest kinds first. Rounds `as_played` need no sampling."""
    games, found = np.zeros(count, GAME), 0
    if as_played:
        found = played_witnesses(questions, policy, key, _ROUNDS_A_GAME * count, games)
    for reach in (LIKELY, ORDINARY, UNTOLD_SHOW, ANY):
        rare = reach > ORDINARY  # these are looked for only if nothing else fits
        if found < _ENOUGH or rare:
            key = subkey(key, -1)
        if found < (1 if rare else _ENOUGH):
            model, free = opponent_model_for(rules, int(questions[0]["players"])), games[found:]
            found += sampled_witnesses(questions, reach, policy, model, key, _OUTLINES, free)
    different = games[:found] if found else witness(questions)
    # A game that has to serve several times gets other cards to come each time.
    games = different[np.arange(count) % len(different)]
    games["key"] = subkeys(subkey(key, -2), np.arange(count))
    games["round_key"] = subkeys(subkey(key, -3), np.arange(count))
    return games


def assumption(question: np.void, games: np.ndarray) -> str | None:
    """A rare event that the asker did not tell of, and that all games needed."""
    public = games["public"]
    if all(untold_tie(question, table) for table in public):
        return "These facts fit only if the best hands tied exactly. If not, check the scores."
    if all(untold_strong_hand(question, table) for table in public):
        return (
            "These facts fit only if you scored with a straight or better, and broke it up. "
            "If not, check the scores and the announcements."
        )
    by_rivals = public["awarded_to"][:, : len(question["shown"])] != question["seat"]
    if (by_rivals & (public["shown"] != 0) & (question["shown"] == 0)).any(axis=1).all():
        return "These facts fit only if a rival showed a hand that you have not given as shown."
    return None
