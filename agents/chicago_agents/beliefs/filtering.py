"""The posterior over a round's hidden cards under the rivals' policy, by a resample-move filter.

Every particle is a whole history that fits the view, so no rule can kill it later. The particles
start out uniform, and the rivals' decisions are brought in one at a time. Several independent runs
go side by side, and are pooled by how likely each found the decisions.
"""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import ANSWER
from chicago_agents.beliefs.asking import ORACLE, Oracle, ask
from chicago_agents.beliefs.evidence import EVIDENCE, Evidence, read_evidence
from chicago_agents.beliefs.particles import PARTICLE, hear, move, pose_trial, weigh
from chicago_env.cards.state import GAME, KNOWLEDGE, Knowledge
from chicago_env.hidden.history import replay
from chicago_env.hidden.sampler import CHAIN, start_chain, walk
from chicago_env.jit import addressable, compiled, inlined, released
from chicago_env.jit.intrinsics import copy_record, record_at, scratch_record
from chicago_env.rng import subkey, uniform

BELIEFS = np.dtype(
    [
        ("rivals", ORACLE),
        ("slip_rate", "f8"),  # how often a rival is taken to move at random
        ("runs", "i8"),
        # Whether Metropolis steps that ask the policy spread out the copies that resampling makes.
        # They double the time, and matter where the answer rests on the rivals' hands.
        ("rejuvenates", "i8"),
    ],
    align=True,
)
Beliefs: TypeAlias = Any
SAMPLE = np.dtype(
    [
        ("game", GAME),
        ("weight", "f8"),  # they add up to 1, and are equal within a run
        ("run", "i8"),
        ("slips", "i8"),  # the rivals' moves that are better explained as slips than by the policy
    ],
    align=True,
)
# For `count` equally likely games from one run, to be written from the address `games` on.
REQUEST = np.dtype([("games", "i8"), ("count", "i8"), ("key", "i8")], align=True)

_GAME_BYTES, _STRIDE = GAME.itemsize, 1_000_003
_PARTICLES_OF_A_CHAIN = 32
_TRIES = 10_000
# Metropolis steps for each rival: between the first particles, after a draw is weighed, and to
# rejuvenate, which is done whenever the weights have cost half of the particles.
_THINNING, _FREE_STEPS, _ASKING_STEPS = 30, 50, 16


@compiled
def _start(know: Knowledge, size: int, key: int, particles: np.ndarray) -> bool:
    chain = scratch_record(CHAIN)
    for row in range(len(particles)):
        fresh = row % size % _PARTICLES_OF_A_CHAIN == 0
        if fresh and not start_chain(know, 0, True, False, subkey(key, row), _TRIES, chain):
            return False
        walk(know, chain, _THINNING)
        copy_record(particles[row].chain, chain)
        particles[row].chain.key, particles[row].unasked = subkey(key, -1 - row), 0
    return True


@compiled
def _weigh_all(
    know: Knowledge,
    evidence: Evidence,
    number: int,
    rivals: Oracle,
    particles: np.ndarray,
    positions: np.ndarray,
    answers: np.ndarray,
    weights: np.ndarray,
) -> None:
    count = 0
    for row in range(len(particles)):
        count += pose_trial(know, evidence, number, particles[row], positions[count])
    rows, count = ask(rivals, positions, count, answers), 0
    for row in range(len(particles)):
        weights[row] = particles[row].likelihoods[number] = 1
        if particles[row].options > 1:
            probabilities = answers[rows[count]].by_action
            weights[row] = weigh(know, evidence, number, probabilities, particles[row])
            count += 1


@compiled
def _resample(particles: np.ndarray, weights: np.ndarray, key: int) -> float:
    """Systematically and in place, with new keys for the copies. Returns the mean weight."""
    size, mean, copies = len(particles), 0.0, np.empty(len(particles), np.int64)
    for row in range(size):
        mean += weights[row] / size
    reached, placed, free = uniform(key), 0, 0
    for row in range(size):
        reached += weights[row] / mean
        copies[row] = min(int(reached), size) - placed
        placed += copies[row]
    for row in range(size):
        for _ in range(copies[row] - 1):
            while copies[free]:
                free += 1
            copy_record(particles[free], particles[row])
            particles[free].chain.key, copies[free] = subkey(key, free), 1
    return mean


@inlined
def _resample_runs(
    particles: np.ndarray, weights: np.ndarray, run_weights: np.ndarray, key: int
) -> float:
    """Gives the estimated likelihood of the decision that the `weights` are for."""
    size, total = len(particles) // len(run_weights), 0.0
    for run in range(len(run_weights)):
        first, end = run * size, (run + 1) * size
        run_weights[run] *= _resample(particles[first:end], weights[first:end], subkey(key, run))
        total += run_weights[run]
    for run in range(len(run_weights)):
        run_weights[run] /= total
    return total


@compiled
def move_all(
    know: Knowledge,
    evidence: Evidence,
    weighed: int,
    free_steps: int,
    asking_steps: int,
    rivals: Oracle,
    particles: np.ndarray,
    positions: np.ndarray,
    answers: np.ndarray,
) -> None:
    moving, count = np.empty(len(particles), np.int64), len(particles)
    asking_steps *= know.public.players - 1
    free_steps *= know.public.players - 1
    for row in range(count):
        moving[row], particles[row].steps_left = row, free_steps + asking_steps
    while count:
        before, count = count, 0
        for index in range(before):
            row = moving[count] = moving[index]
            count += move(know, evidence, weighed, asking_steps, particles[row], positions[count])
        rows = ask(rivals, positions, count, answers)
        for index in range(count):
            particle = particles[moving[index]]
            hear(evidence, answers[rows[index]].by_action[particle.action], particle)


@inlined
def _effective_share(weights: np.ndarray) -> float:
    total = squares = 0.0
    for row in range(len(weights)):
        total, squares = total + weights[row], squares + weights[row] ** 2
    return total**2 / squares / len(weights)


@released
def sample_posterior(know: Knowledge, beliefs: Beliefs, key: int, out: np.ndarray) -> float:
    """Fill an array of `SAMPLE`, whose length is a multiple of the runs.

    It gives the likelihood of the rivals' calls and cards once their draws are known, or 0 if no
    history fits the view at all.
    """
    count, size, evidence = len(out), len(out) // beliefs.runs, scratch_record(EVIDENCE)
    particles, weights = np.empty(count, PARTICLE), np.empty(count)
    positions, answers = np.empty(count, KNOWLEDGE), np.empty(count, ANSWER)
    if not _start(know, size, subkey(key, -1), particles):
        return 0.0
    read_evidence(know, particles[0].chain.history, beliefs.slip_rate, evidence)
    run_weights, surviving, rivals = np.empty(beliefs.runs), 1.0, beliefs.rivals
    since_draws = 1.0
    for run in range(beliefs.runs):
        run_weights[run] = 1 / beliefs.runs
    for number in range(evidence.count):
        _weigh_all(know, evidence, number, rivals, particles, positions, answers, weights)
        latest = _resample_runs(particles, weights, run_weights, subkey(key, number))
        since_draws = 1.0 if evidence.discards_at[number] else since_draws * latest
        free, asking = _FREE_STEPS * (evidence.discards_at[number] > 0), 0
        surviving *= _effective_share(weights)
        if beliefs.rejuvenates and surviving < 0.5:
            asking, surviving = _ASKING_STEPS, 1.0
        move_all(know, evidence, number + 1, free, asking, rivals, particles, positions, answers)
    for row in range(count):
        sample, particle = out[row], particles[row]
        replay(know, particle.chain.history, subkey(subkey(key, -2), row), sample.game)
        sample.run, sample.weight, sample.slips = row // size, run_weights[row // size] / size, 0
        for number in range(evidence.count):
            sample.slips += particle.likelihoods[number] <= beliefs.slip_rate
    return since_draws


@addressable
def write_games(know: Knowledge, beliefs: int, address: int) -> int:
    """Answer a `REQUEST`, for a search that is to compile the filter only if it uses it."""
    request = record_at(address, REQUEST)
    samples = np.empty(request.count, SAMPLE)
    if not sample_posterior(know, record_at(beliefs, BELIEFS), request.key, samples):
        return 0
    for row in range(len(samples)):
        # A prime stride parts the copies of a particle, since a search may stop after a few.
        sample = samples[row * _STRIDE % len(samples)]
        copy_record(record_at(request.games + row * _GAME_BYTES, GAME), sample.game)
    return 1
