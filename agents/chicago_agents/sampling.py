"""Full games that a seat cannot tell from the one that it is in."""

from typing import Any

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.beliefs.asking import AskedPolicy
from chicago_agents.beliefs.posterior import EXACT, ROUGH, posterior_of, resampled
from chicago_agents.legacy.opponent_model import opponent_model_for
from chicago_agents.registry.resolve import resolve
from chicago_env.cards import core
from chicago_env.cards.state import ROUND_OVER
from chicago_env.cards.view import View, knowledge_in
from chicago_env.checks import flag, whole_number
from chicago_env.hidden.sampler import sampled_games
from chicago_env.rng import root_key, subkey
from chicago_env.tree.state import State

MAX_SAMPLES = 1_000_000

_RUNS, _PARTICLES_A_SAMPLE = 8, 4
# A filter with few particles is biased, so it always runs as if for this many samples at least.
_FEWEST_SAMPLES, _SAMPLES_AT_ONCE = 500, 8000
_ONLY_SAMPLED = (
    "{name} gives no probabilities, so its moves were sampled, and any memory of its own ignored"
)
_SLIPPED = (
    "no hand was found with which {name} would have made all the moves that were seen, so the "
    f"rivals are taken to move at random {ROUGH:.0%} of the time"
)


class SampledGame(State):
    """One guess at the whole game, hidden cards included, as `sample_games` draws them.

    It has all the methods of a `State`. Its information states start at the view's round.
    """

    __slots__ = ()

    @property
    def hands(self) -> tuple[tuple[str, ...], ...]:
        """By seat, the cards still held."""
        return tuple(self.view(seat).hand for seat in range(self.players))

    def after(self, move: str | int) -> "SampledGame":
        """Return the game after this move, with any cards that follow drawn at random."""
        game, earlier = self._games().copy(), self._earlier
        core.apply(game[0], self.view(max(self.current_player(), 0)).action(move))
        if game["public"]["phase"][0] == ROUND_OVER:
            earlier = (*earlier, game.copy())
            core.deal(game[0])
        return SampledGame.of(game, self.rules, earlier)


class Samples(list[SampledGame]):
    """The list of `SampledGame` that `sample_games` returns, with two attributes on its quality.

    - `effective_size`: how many independent samples would tell as precisely who holds each card,
      estimated from the variance between eight independent runs. It is `None` without `rivals`.
    - `approximation`: `None`, or else a text that says why the samples are not quite from the
      posterior.
    """

    # How many independent samples they are worth; None unless they were drawn for `rivals`.
    effective_size: float | None = None
    # Why they are not quite the posterior under the rivals' policy, or None if they are.
    approximation: str | None = None


def sample_games(
    view: View, count: int, *, seed: int | None = None, weighted: bool = True, rivals: Any = None
) -> Samples:
    """Draw whole games, hidden cards included, that fit all that one seat knows.

    - `view`: the seat's `View`. Every sample gives back an equal one, so it honours the seat's own
      cards, suits that a rival has run out of, announcements, who scored, shown hands, open cards
      and reshuffles.
    - `count`: how many games, up to 1,000,000.
    - `seed`: fixes the samples.
    - `weighted`: without `rivals`, samples are weighted by a fixed model of the scripted bots'
      habits, which ignores calls, and `View.received` is guessed too. `False` makes all histories
      equally likely.
    - `rivals`: any agent or its name. The samples then come from the posterior given that every
      other seat plays as it does: they are weighted by its probability of each move that was seen.

    It returns `Samples`.

    A move that `rivals` would never make is not an error. If no hand is found that explains the
    round, the rivals are taken to move at random 2% of the time, and their other moves still count.
    A plug-in is asked in batches; if it gives no probabilities, one sampled move stands for them,
    and any memory in its attributes is ignored. An agent that searches or has `initial_memory` is
    refused.

    ```python
    import chicago_env
    from chicago_agents import make, sample_games

    env, bot = chicago_env.cards_env(), make("basic")
    env.reset(seed=4)
    for _ in range(8):  # the draws and a trick
        env.step(bot.act(env.unwrapped.view(env.agent_selection)))
    view = env.unwrapped.view(env.agent_selection)

    games = sample_games(view, 20, seed=0, rivals="basic")
    assert all(game.view(view.seat) == view for game in games)
    print(games[0].hands, games.effective_size)
    ```
    """
    if not isinstance(view, View):
        raise ValueError(f"sample_games needs a view of the card game, not {type(view).__name__}")
    count, key = whole_number("count", count, 1, MAX_SAMPLES), root_key(seed, "beliefs")
    if rivals is not None:
        if not flag("weighted", weighted):
            raise ValueError("weighted=False ignores how the rivals play; leave out one of the two")
        return _under_policy(view, count, key, resolve(rivals))
    habits = opponent_model_for(view.rules, len(view.scores)) if flag("weighted", weighted) else 0
    return Samples(_as_states(sampled_games(view, count, key, habits), view))


def _as_states(games: np.ndarray, view: View) -> list[SampledGame]:
    return [SampledGame.of(games[row : row + 1], view.rules) for row in range(len(games))]


def _under_policy(view: View, count: int, key: int, agent: Agent) -> Samples:
    rivals = AskedPolicy(agent, view.rules, len(view.scores), subkey(key, -1) % 2**32)
    know, samples, size, slip_rate = knowledge_in(view)[0], Samples(), 0.0, EXACT
    for first in range(0, count, _SAMPLES_AT_ONCE):
        wanted, own_key = min(count - first, _SAMPLES_AT_ONCE), subkey(key, first)
        particles = _PARTICLES_A_SAMPLE * max(wanted, _FEWEST_SAMPLES)
        with rivals.asking() as oracle:
            found = posterior_of(know, oracle, particles, _RUNS, own_key, slip_rate=slip_rate)
            if slip_rate == EXACT and found.unexplained > 0.5:
                slip_rate = ROUGH
                found = posterior_of(know, oracle, particles, _RUNS, own_key, slip_rate=slip_rate)
        # Picking some of the particles adds its own variance to theirs.
        size += 1 / (1 / found.effective_size() + 1 / wanted - 1 / particles)
        samples += _as_states(resampled(found.games, found.weights, wanted, ~own_key), view)
    samples.effective_size = size
    with rivals.asking():
        reasons = [_ONLY_SAMPLED] * rivals.only_sampled + [_SLIPPED] * (slip_rate == ROUGH)
    samples.approximation = "; ".join(reasons).format(name=agent.name) or None
    return samples
