"""The games in which a described position's moves are tried."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from chicago_agents.base.compiled import CompiledPolicy, decide_all
from chicago_agents.beliefs.asking import compiled_oracle
from chicago_agents.beliefs.posterior import ROUGH, Posterior, posterior_of, resampled
from chicago_env.cards.knowledge import knowledge_of
from chicago_env.cards.state import CALL, GAME, PASS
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
_VIEWS, _PARTICLES, _THREADS = 128, 6144, 4
_HIGHEST_QUANTILE = 0.75


def witnesses(
    questions: np.ndarray,
    as_played: bool,
    policy: CompiledPolicy,
    probabilities: CompiledPolicy,
    key: int,
    count: int,
) -> np.ndarray:
    """`count` games that fit, the likeliest kinds first. Rounds `as_played` need no sampling.

    The rivals play as `policy`, which has these `probabilities`.
    """
    games, found = np.zeros(count, GAME), 0
    if as_played:
        found = played_witnesses(questions, policy, key, _ROUNDS_A_GAME * count, games)
        passing = games[:found].compress(_would_pass(games[:found], policy))
        games[: len(passing)], found = passing, len(passing)
    played = found
    for reach in (LIKELY, ORDINARY, UNTOLD_SHOW, ANY):
        rare = reach > ORDINARY  # these are looked for only if nothing else fits
        if found < _ENOUGH or rare:
            key = subkey(key, -1)
        if found < (1 if rare else _ENOUGH):
            found += sampled_witnesses(questions, reach, policy, key, _OUTLINES, games[found:])
    different = games[:found] if found else witness(questions)
    if len(different) > played:
        return believed(_views_among(different, key), probabilities, subkey(key, -2), count)
    # A game that has to serve several times gets other cards to come each time.
    games = different[np.arange(count) % len(different)]
    games["key"] = subkeys(subkey(key, -2), np.arange(count))
    games["round_key"] = subkeys(subkey(key, -3), np.arange(count))
    return games


def _would_pass(games: np.ndarray, policy: CompiledPolicy) -> np.ndarray:
    """For each game, whether the policy passes in each seat that has been asked to call."""
    passes, public = np.ones(len(games), bool), games["public"]
    if not len(games) or public["phase"][0] != CALL:
        return passes
    seat, players = int(public["dealer"][0]), int(public["players"][0])
    while (seat := (seat + 1) % players) != public["turn"][0]:
        asked = np.flatnonzero(public["scores"][:, seat] >= public["rules"]["chicago_minimum"])
        knowledge = knowledge_of(games, asked, np.full(len(asked), seat))
        knowledge["public"]["turn"] = seat  # a pass changes nothing else
        passes[asked] &= decide_all(policy, knowledge, np.zeros_like(asked)) == PASS
    return passes


def _views_among(games: np.ndarray, key: int) -> np.ndarray:
    """The asker's knowledge in some of the games. They differ in what the asker left untold."""
    rows = np.resize(np.random.default_rng(key % 2**64).permutation(len(games)), _VIEWS)
    return knowledge_of(games, rows, games["public"]["turn"][rows])


def believed(
    knowledge: np.ndarray, probabilities: CompiledPolicy, key: int, count: int
) -> np.ndarray:
    """Games for these versions of a seat's knowledge, if its rivals play roughly by a policy.

    Each version counts by how likely it makes their calls and cards.
    """
    particles = _PARTICLES // (int(knowledge["public"]["players"][0]) - 1) // len(knowledge)
    rivals = compiled_oracle(probabilities)

    def posterior(row: int) -> Posterior:
        return posterior_of(knowledge[row], rivals, particles, 1, subkey(key, row), slip_rate=ROUGH)

    with ThreadPoolExecutor(_THREADS) as threads:
        found = list(threads.map(posterior, range(len(knowledge))))
    games = np.concatenate([one.games for one in found], dtype=GAME)
    shares = _truncated(np.array([one.likelihood for one in found]))
    weights = np.concatenate([one.weights * s for one, s in zip(found, shares, strict=True)])
    return resampled(games, weights, count, key)


def _truncated(likelihoods: np.ndarray) -> np.ndarray:
    """Each comes from a few particles, so the highest are mostly luck and must not take over."""
    return np.minimum(likelihoods, np.quantile(likelihoods, _HIGHEST_QUANTILE))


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
