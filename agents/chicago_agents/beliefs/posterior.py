"""Samples of the posterior, and how many independent ones they are worth."""

from typing import NamedTuple

import numpy as np

from chicago_agents.base.compiled import CompiledPolicy, compiled_policy
from chicago_agents.beliefs.asking import Oracle, compiled_oracle
from chicago_agents.beliefs.filtering import BELIEFS, SAMPLE, sample_posterior, write_games

# Slip rates. The first is so low that it counts only where no guess explains a move. The second is
# for rivals who may play only roughly as the policy does, such as people.
EXACT, ROUGH = 1e-6, 0.02


class Posterior(NamedTuple):
    games: np.ndarray
    weights: np.ndarray
    runs: np.ndarray  # which of the independent runs each game came from
    unexplained: float  # the weight of the games in which a rival had to slip
    likelihood: float  # of the rivals' calls and cards, given their draws

    def effective_size(self) -> float:
        """How many independent samples would tell as precisely who holds each card.

        It is the jackknife over the runs. Weights would overstate it, as samples share ancestors.
        """
        hands = np.ascontiguousarray(self.games["seats"]["hand"])
        held = np.unpackbits(hands.view(np.uint8), axis=1)
        by_run = (np.unique(self.runs)[:, None] == self.runs) * self.weights
        sums, others = np.einsum("rs,sc->rc", by_run, held), 1 - np.eye(len(by_run))
        rest = others @ by_run.sum(axis=1)
        if not rest.all():
            return 1.0
        shares = sums.sum(axis=0)
        variance = (len(by_run) - 1) * (others @ sums / rest[:, None]).var(axis=0).sum()
        spread = (shares * (1 - shares)).sum()
        if spread < 1e-9:  # every sample has the same hands
            return float(len(self.games))
        return float(np.clip(spread / max(variance, 1e-12), 1, len(self.games)))


def posterior_of(
    know: np.void,
    rivals: Oracle,
    count: int,
    runs: int,
    key: int,
    *,
    slip_rate: float = EXACT,
    rejuvenates: bool = True,
) -> Posterior:
    """At least `count` weighted games."""
    samples = np.zeros(-(-count // runs) * runs, SAMPLE)
    beliefs = np.array([(rivals, slip_rate, runs, rejuvenates)], BELIEFS)[0]
    if not (likelihood := sample_posterior(know, beliefs, key, samples)):
        raise RuntimeError("no game was found that fits this view")
    games, weights, runs_of = (samples[field].copy() for field in ("game", "weight", "run"))
    return Posterior(
        games, weights, runs_of, float(weights[samples["slips"] > 0].sum()), likelihood
    )


def resampled(games: np.ndarray, weights: np.ndarray, count: int, key: int) -> np.ndarray:
    """Equally likely games in a random order, each with other cards to come."""
    rng, ends = np.random.default_rng(key % 2**64), weights.cumsum()
    lots = rng.permutation((rng.random() + np.arange(count)) / count * ends[-1])
    games = games.take(np.searchsorted(ends, lots).clip(max=len(ends) - 1))
    games["key"], games["round_key"] = rng.integers(2**63, size=(2, count))
    return games


def sampler_under(
    rivals: CompiledPolicy, slip_rate: float, rejuvenates: bool = True
) -> tuple[CompiledPolicy, np.ndarray]:
    """`write_games` for rivals with these `PROBABILITIES`, and its settings, to be kept alive."""
    beliefs = np.array([(compiled_oracle(rivals), slip_rate, 1, rejuvenates)], BELIEFS)
    return compiled_policy(write_games, beliefs), beliefs
