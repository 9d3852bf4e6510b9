"""What a move gains over a policy's own, and how far the chance of winning is off for that policy.

Summed over a game, these two give an unbiased estimate of its result that has little of its luck:
the performance difference lemma, with the target's policy playing on in every seat.
"""

from typing import NamedTuple

import numpy as np

from chicago_agents.base.batches import Batch
from chicago_agents.search.playing_on import branch, deal_anew, outcomes
from chicago_agents.search.response import Searcher
from chicago_env.cards.knowledge import knowledge_of
from chicago_env.cards.state import ACTIONS, GAME
from chicago_env.rng import subkey, subkeys

_RUNS = 1
_ON_THE_REAL_CARDS = 16  # play-outs, which differ in the cards to come and the policy's lots
_ROUNDS = 256


class Price(NamedTuple):
    gain: float  # over fresh samples of the posterior
    gain_on_real_cards: float
    usual: int  # the likeliest of the target's other actions


def price(
    searcher: Searcher, game: np.ndarray, action: int, samples: int, key: int
) -> Price | None:
    """Of an action in an array of one game; None if the target would surely have made it too.

    Later gains are no part of it, since the target plays on: each is priced when it is made.
    """
    target, seat = searcher.target, int(game["public"]["turn"][0])
    knowledge = knowledge_of(game, [0], [seat])
    with target.asking():
        usual = target.policy.probabilities(Batch(knowledge, target.rules))[0]
    if usual[action] == 1:
        return None
    found = searcher.sample(knowledge[0], samples, _RUNS, subkey(key, 0))
    real = game.repeat(_ON_THE_REAL_CARDS)
    real["round_key"] = subkeys(subkey(key, 1), np.arange(len(real)))
    games = np.concatenate([found.games, real], dtype=GAME)
    instead = np.random.default_rng(key % 2**64).choice(ACTIONS, len(games), p=usual)
    rows, children = np.tile(np.arange(len(games)), 2), np.empty(2 * len(games), GAME)
    branch(games, rows, np.append(np.full(len(games), action), instead), children)
    own, others = searcher.played_out(children, seat, target).reshape(2, -1)
    sampled, on_real_cards = np.split(own - others, [len(found.games)])
    other = int(np.where(np.arange(ACTIONS) == action, -1, usual).argmax())
    return Price(float((found.weights * sampled).sum()), float(on_real_cards.mean()), other)


def expected_after_round(searcher: Searcher, game: np.ndarray, seat: int, key: int) -> float:
    """The seat's mean outcome after the next round, were it to play as the target does."""
    games = game.repeat(_ROUNDS)
    deal_anew(games, key)
    own = searcher.played_out(games, seat, searcher.target).mean()
    if game["public"]["round"][0]:
        return float(own)
    # The first dealer is random, so all seats are alike, and their mean has next to no luck in it.
    seats = range(searcher.target.players)
    return float(np.mean([outcomes(games, each, searcher.winning) for each in seats]))


def outcome_now(searcher: Searcher, game: np.ndarray, seat: int) -> float:
    return float(outcomes(game, seat, searcher.winning)[0])
