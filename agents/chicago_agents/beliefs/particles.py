"""A particle of the filter: one guessed history, and the two things that happen to it.

It is weighed by one decision of a rival at a time, and moved by Metropolis steps. Both stop
wherever they need the policy, so that it can be asked for all particles at once.
"""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.beliefs.evidence import (
    MAX_DECISIONS,
    Evidence,
    decisions_affected,
    likelihood,
    pose,
)
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.sets import cards_in_slots
from chicago_env.cards.state import PLAY, Knowledge
from chicago_env.hidden.history import OUT
from chicago_env.hidden.sampler import (
    CHAIN,
    Chain,
    end_trial,
    next_key,
    propose,
    swap_from,
    trial_fits,
)
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import count_bits, lowest_bit
from chicago_env.rng import uniform

PARTICLE = np.dtype(
    [
        ("chain", CHAIN),
        ("likelihoods", "f4", MAX_DECISIONS),  # of the decisions weighed so far
        # The decision that the policy is being asked about.
        ("hand", "i8"),
        ("action", "i8"),
        ("options", "i8"),
        # The Metropolis step under way. Sets of seats and of decisions have a bit for each.
        ("steps_left", "i8"),
        ("touched", "i8"),
        ("affected", "i8"),
        ("unasked", "i8"),
        ("margin", "f8"),  # the step is rejected once the trial's likelihoods bring this under 1
        ("trial_likelihoods", "f4", MAX_DECISIONS),
    ],
    align=True,
)
Particle: TypeAlias = Any

# A step that changes only discarded cards costs as many questions as any, and matters less.
_SHARE_OF_DISCARD_STEPS = 0.25


@inlined
def pose_trial(
    know: Knowledge, evidence: Evidence, number: int, particle: Particle, out: Knowledge
) -> bool:
    """Write the rival's position at a decision, and say whether it had a choice."""
    particle.action = pose(know, evidence, number, particle.chain.trial, out)
    particle.hand, particle.options = out.own.hand, count_bits(actions_open(out))
    return particle.options > 1


@compiled
def _try_discards(know: Knowledge, chain: Chain, seat: int, draw: int, cards: int) -> int:
    """Make the trial discard these cards in place of as many others. Gives the seats touched."""
    before = chain.history.seats[seat].cards[OUT, draw]
    kept, gone, touched = before & ~cards, cards & ~before, 0
    while kept:
        touched |= swap_from(know, chain, seat, draw, lowest_bit(kept), lowest_bit(gone))
        kept, gone = kept & (kept - 1), gone & (gone - 1)
    return touched


@compiled
def _discards_that_fit(know: Knowledge, particle: Particle, seat: int, draw: int) -> int:
    """A bit for each action that could take the place of the history's, with no fault to follow."""
    chain, fitting = particle.chain, 0
    for action in range(1 << know.public.rules.hand_size):
        if count_bits(action) == count_bits(particle.action):
            touched = _try_discards(know, chain, seat, draw, cards_in_slots(particle.hand, action))
            fitting |= trial_fits(know, chain, touched) << action
            end_trial(chain, touched, False)
    return fitting


@compiled
def weigh(
    know: Knowledge, evidence: Evidence, number: int, probabilities: np.ndarray, particle: Particle
) -> float:
    """The particle's importance weight for a decision that it has posed.

    Few guesses happen to discard the very cards that the policy would. So the policy picks among
    the discards that fit, and the weight is shared among the histories that could lead to its pick.
    """
    seat, draw, chain = evidence.seat[number], evidence.discards_at[number], particle.chain
    chosen, total, ways = particle.action + 0, 0.0, 1
    if draw:
        fitting = _discards_that_fit(know, particle, seat, draw)
        for action in range(PLAY):
            if (fitting >> action) & 1:
                weight = likelihood(evidence, probabilities[action], particle.options)
                total += weight
                chosen = action if uniform(next_key(chain)) * total < weight else chosen
        if chosen != particle.action:
            touched = _try_discards(know, chain, seat, draw, cards_in_slots(particle.hand, chosen))
            end_trial(chain, touched, trial_fits(know, chain, touched))
            fitting = _discards_that_fit(know, particle, seat, draw)
        ways = count_bits(fitting)
    own = likelihood(evidence, probabilities[chosen], particle.options)
    particle.likelihoods[number] = own
    return total / ways if draw else own


@inlined
def _begin_step(
    know: Knowledge, evidence: Evidence, weighed: int, may_ask: bool, particle: Particle
) -> None:
    chain = particle.chain
    touched = rest = propose(know, chain, False)
    affected = new_hands = 0
    while rest:
        seat = lowest_bit(rest)
        rest &= rest - 1
        affected |= decisions_affected(evidence, chain.history.seats[seat], chain.trial.seats[seat])
    affected &= (1 << weighed) - 1
    fits = touched != 0 and (may_ask or not affected) and trial_fits(know, chain, touched)
    if not (fits and affected):
        end_trial(chain, touched, fits)
        return
    for seat in range(know.public.players):
        new_hands |= chain.history.seats[seat].hand ^ chain.trial.seats[seat].hand
    if not new_hands and uniform(next_key(chain)) > _SHARE_OF_DISCARD_STEPS:
        end_trial(chain, touched, False)
        return
    particle.touched, particle.affected, particle.unasked = touched, affected, affected
    particle.margin = 1 / uniform(next_key(chain))
    while affected:
        particle.margin /= particle.likelihoods[lowest_bit(affected)]
        affected &= affected - 1


@compiled
def hear(evidence: Evidence, probability: float, particle: Particle) -> None:
    """Go on with a step, given the policy's probability for the move that was posed."""
    number = lowest_bit(particle.unasked)
    particle.trial_likelihoods[number] = likelihood(evidence, probability, particle.options)
    particle.margin *= particle.trial_likelihoods[number]
    # No likelihood is over 1, so the remaining ones could not save a trial that has fallen short.
    particle.unasked &= (particle.unasked - 1) * (particle.margin >= 1)
    if particle.unasked:
        return
    end_trial(particle.chain, particle.touched, particle.margin >= 1)
    for number in range(evidence.count if particle.margin >= 1 else 0):
        if (particle.affected >> number) & 1:
            particle.likelihoods[number] = particle.trial_likelihoods[number]


@compiled
def move(
    know: Knowledge,
    evidence: Evidence,
    weighed: int,
    asking_steps: int,
    particle: Particle,
    out: Knowledge,
) -> bool:
    """Take Metropolis steps under the first `weighed` decisions. True means `out` needs an answer.

    Only the last `asking_steps` may ask. The others change what no weighed decision depends on.
    """
    while particle.unasked or particle.steps_left:
        if not particle.unasked:
            particle.steps_left -= 1
            _begin_step(know, evidence, weighed, particle.steps_left < asking_steps, particle)
        elif pose_trial(know, evidence, lowest_bit(particle.unasked), particle, out):
            return True
        else:
            hear(evidence, 1.0, particle)
    return False
