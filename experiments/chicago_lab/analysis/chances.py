"""Each move's chance of winning, from as many play-outs as it takes to know it to about a point."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from chicago_agents.models.values import SeatedValues
from chicago_env.cards.state import PLAY
from chicago_env.rng import root_key, subkey
from chicago_lab.analysis.playouts import OUTCOME, judge_discards, play_out
from chicago_lab.analysis.round_limit import (
    any_truncated,
    limit_corrector,
    no_later_win,
    rounds_left,
)

_KEY = root_key(0, "play-outs")
_THREADS = 4
_FIRST_GAMES, _STEADY_GAMES = 100, 800  # the least for any discard, and for one that may be best
_BEST_OF_EACH = 3  # by the networks, and by the first games
# The standard errors to reach: of the best discards' mean, and of each one's gap to that mean.
_LEVEL_ERROR, _GAP_ERROR = 0.005, 0.008
_DOUBT = 2  # the standard errors by which play-outs must differ from the networks to count
_ALMOST_SURE = 0.999  # the most for a discard that did not win in every play-out
# Play-outs that check the champion's chances go on for so many rounds each, and so many in all.
_FURTHER, _ROUNDS = 8, 20_000
# Whole games that look for a truncation, if it is at most so many rounds off. Where one may come,
# the checks get so many times the rounds.
_WHOLE_GAMES, _FARTHEST_LIMIT, _LIMIT_EFFORT = 200, 300, 3
# Prior standard deviations of the error in the champion's log odds: one error for all scores, one
# for each score of a seat, and one for each step away from the median score.
_OFF_EVERYWHERE, _OFF_AT_A_SCORE, _OFF_FROM_A_SCORE = 0.12, 0.05, 0.025


def _played(
    games: np.ndarray, action: int, champion: SeatedValues, key: int = _KEY, further: int = 0
) -> tuple[np.ndarray, int]:
    outcomes = np.zeros(len(games), OUTCOME)
    return outcomes, play_out(games, action, champion.policy, key, further, outcomes)


def _each(job: Callable[[int], np.ndarray], actions: Sequence[int]) -> list[np.ndarray]:
    with ThreadPoolExecutor(_THREADS) as threads:
        return list(threads.map(job, actions))


def _shuffled(games: np.ndarray) -> np.ndarray:
    """Neighbours are alike, as they come from one table or chain."""
    return games[np.random.default_rng(0).permutation(len(games))]


def score_corrector(checks: np.ndarray) -> Callable[[np.ndarray], None]:
    """A function that corrects outcomes' `chance` by how like scores fared `later` in the checks.

    It is a ridge regression, so moves that leave like scores share their luck and keep their order.
    """
    marks = [(np.unique(scores), np.median(scores)) for scores in checks["scores"].T]

    def slopes(outcomes: np.ndarray) -> np.ndarray:
        features = [np.full((len(outcomes), 1), _OFF_EVERYWHERE)]
        for scores, (seen, middle) in zip(outcomes["scores"].T[..., None], marks, strict=True):
            beyond = (scores >= seen[1:]) != (middle >= seen[1:])
            steps = _OFF_FROM_A_SCORE * np.diff(seen) ** 0.5
            features += [_OFF_AT_A_SCORE * (scores == seen), steps * beyond]
        return np.hstack(features)

    spread, errors = checks["chance"] * (1 - checks["chance"]), checks["later"] - checks["chance"]
    features, noise = slopes(checks), max(errors @ errors, 1e-9) / max(spread.sum(), 1e-9)
    products = np.einsum("ij,ik->jk", features * spread[:, None], features)
    shifts = np.linalg.solve(products + noise * np.eye(len(products)), errors @ features)

    def correct(outcomes: np.ndarray) -> None:
        odds = outcomes["chance"] * np.exp((slopes(outcomes) * shifts).sum(axis=1))
        outcomes["chance"] = odds / (odds + (1 - outcomes["chance"]))

    return correct


def _corrector(
    games: np.ndarray, actions: list[int], champion: SeatedValues
) -> Callable[[np.ndarray], None]:
    """The champion's chances between rounds are off by several points at some rare scores."""

    def checks(further: int, effort: int) -> np.ndarray:
        def check(action: int) -> np.ndarray:
            settings = action, champion, subkey(_KEY, action), further
            first, rounds = _played(games[:_FIRST_GAMES], *settings)
            count = effort * _ROUNDS * len(first) // (rounds * len(actions))
            return np.concatenate([first, _played(games[_FIRST_GAMES:count], *settings)[0]])

        return np.concatenate(_each(check, actions))

    def to_the_end(action: int) -> np.ndarray:
        few = games[: _WHOLE_GAMES // len(actions)]
        return _played(few, action, champion, subkey(_KEY, action), left)[0]

    if not (left := rounds_left(games)):
        return no_later_win
    if left <= _FURTHER or (
        left <= _FARTHEST_LIMIT and any(map(any_truncated, _each(to_the_end, actions)))
    ):
        return limit_corrector(checks(left, _LIMIT_EFFORT), int(games[0]["public"]["turn"]))
    return score_corrector(checks(_FURTHER, 1))


def outcomes_of_moves(
    games: np.ndarray, actions: list[int], champion: SeatedValues
) -> list[np.ndarray]:
    games = _shuffled(games)
    outcomes = _each(lambda action: _played(games, action, champion)[0], actions)
    correct = _corrector(games, actions, champion)
    for one in outcomes:
        correct(one)
    return outcomes


def chances_of_discards(
    games: np.ndarray, natural: list[int], champion: SeatedValues
) -> tuple[np.ndarray, float, list[np.ndarray]]:
    """Each discard's chance of winning, what a point adds to it, and each discard's outcomes.

    The networks rank close discards more steadily, and play-outs correct them where they err. The
    best of the `natural` discards gets as many play-outs as the favourites.
    """
    games, judged = _shuffled(games), np.zeros(PLAY)
    with ThreadPoolExecutor(1) as thread:
        judge = thread.submit(judge_discards, games[:_STEADY_GAMES], champion.policy, _KEY, judged)
        outcomes = _each(lambda a: _played(games[:_FIRST_GAMES], a, champion)[0], range(PLAY))
    point_value = judge.result()
    guesses = judged, np.array([one["chance"].mean() for one in outcomes])
    firsts = {int(a) for g in guesses for a in np.argsort(-g, kind="stable")[:_BEST_OF_EACH]}
    best = sorted({*firsts, max(natural, key=judged.__getitem__)})
    correct = _corrector(games, best, champion)
    for one in outcomes:
        correct(one)

    def extended(action: int, count: int) -> np.ndarray:
        correct(more := _played(games[len(outcomes[action]) : count], action, champion)[0])
        outcomes[action] = np.concatenate([outcomes[action], more])
        return outcomes[action]["chance"]

    # Each is measured from the best ones' mean in the same games, which cancels much of the luck.
    level = np.mean(_each(lambda action: extended(action, _STEADY_GAMES), best), axis=0)
    spreads = [(one["chance"] - level[: len(one)]).std() / _GAP_ERROR for one in outcomes]
    count = int(max(level.std() / _LEVEL_ERROR, *spreads) ** 2)
    level = np.mean(_each(lambda action: extended(action, count), best), axis=0)

    def gaps_of(action: int) -> np.ndarray:
        gaps = outcomes[action]["chance"] - level[: len(outcomes[action])]
        while len(gaps) < len(level):
            error = gaps.std() / len(gaps) ** 0.5
            may_be_best = gaps.mean() + _DOUBT * error >= 0 and len(gaps) < _STEADY_GAMES
            if error <= _GAP_ERROR and not may_be_best:
                break
            chances = extended(action, min(len(gaps) * 3 // 2, len(level)))
            gaps = chances - level[: len(chances)]
        return gaps

    gaps = _each(gaps_of, range(PLAY))
    means = np.array([level.mean() + gap.mean() for gap in gaps])
    doubts = np.array([_DOUBT * gap.std() / len(gap) ** 0.5 for gap in gaps])
    misses = means - judged - np.median((means - judged)[best])
    # The networks get their way within the doubt, and ever less of it beyond.
    chances = means - misses * np.minimum(doubts / np.maximum(abs(misses), 1e-9), 1) ** 2
    sure = np.array([one["chance"].min() == 1 for one in outcomes])
    return np.where(sure, 1, np.minimum(chances, _ALMOST_SURE)), point_value, outcomes
