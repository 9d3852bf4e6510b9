"""Samples of the posterior that have no bias at all, for a judge who may see the real cards.

The real history of a round is itself a draw from the posterior, and a Metropolis step keeps that
so. Each state of a chain that starts there is thus an exact sample, however slowly the chain mixes.
No agent may use these: they stay close to the truth.
"""

import numpy as np

from chicago_agents.base.compiled import ANSWER
from chicago_agents.beliefs.asking import Oracle, ask
from chicago_agents.beliefs.evidence import EVIDENCE, read_evidence
from chicago_agents.beliefs.filtering import move_all
from chicago_agents.beliefs.particles import PARTICLE, pose_trial
from chicago_env.cards.state import GAME, KNOWLEDGE
from chicago_env.hidden.history import replay
from chicago_env.hidden.sampler import start_chain_at
from chicago_env.jit import released
from chicago_env.jit.intrinsics import copy_record, scratch_record
from chicago_env.rng import subkey

# One long chain forgets the truth best, but a plug-in is quick only when asked in batches.
_CHAINS, _CHAINS_FOR_A_PLUGIN = 2, 32


@released
def _fill(
    knowledge: np.ndarray, seat: int, rivals: Oracle, steps: int, key: int, games: np.ndarray
) -> bool:
    know, evidence = knowledge[seat], scratch_record(EVIDENCE)
    chains = _CHAINS_FOR_A_PLUGIN if rivals.callback else _CHAINS
    particles = np.empty(chains, PARTICLE)
    positions, answers = np.empty(chains, KNOWLEDGE), np.empty(chains, ANSWER)
    real = particles[0]
    start_chain_at(know, knowledge, real.chain)
    read_evidence(know, real.chain.history, 0.0, evidence)
    for number in range(evidence.count):
        real.likelihoods[number] = 1
        if pose_trial(know, evidence, number, real, positions[0]):
            ask(rivals, positions, 1, answers)
            probability = answers[0].by_action[real.action]
            if not (probability or rivals.samples):
                return False
            # Where one sampled move stands for the probabilities, the real move is that sample.
            real.likelihoods[number] = probability if probability else 1
    for row in range(chains):
        if row:
            copy_record(particles[row], real)
        particles[row].chain.key, particles[row].unasked = subkey(key, -1 - row), 0
    weighed = evidence.count + 0
    for row in range(len(games)):
        if row % chains == 0:
            move_all(know, evidence, weighed, 0, steps, rivals, particles, positions, answers)
        replay(know, particles[row % chains].chain.history, subkey(key, row), games[row])
    return True


def games_near(
    knowledge: np.ndarray, seat: int, rivals: Oracle, count: int, steps: int, key: int
) -> np.ndarray | None:
    """Games that fit what `seat` knows, from the real `knowledge` of every seat.

    They lie `steps` apart for each rival, and each has other cards to come. None means that a rival
    made a move to which its policy gives no probability.
    """
    games = np.zeros(count, GAME)
    return games if _fill(knowledge, seat, rivals, steps, key, games) else None
