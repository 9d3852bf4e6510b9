"""Random legal play in other libraries' card games, with an observation and mask for each decision.

Each function sets a game up and returns a `play()` that makes some decisions and counts them.
"""

import random
from collections.abc import Callable

import numpy as np

Play = Callable[[], int]


def pettingzoo_loop(env) -> Play:
    """`last()` and `step()` through whole games. Ours is timed with this very loop."""
    rng = random.Random(0)
    env.reset(seed=0)

    def play() -> int:
        decisions = 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, info = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            mask = (info if "action_mask" in info else observation)["action_mask"]
            env.step(rng.choice(mask.nonzero()[0].tolist()))
            decisions += 1
        return decisions

    return play


def pettingzoo_leduc() -> Play:
    import pettingzoo
    import rlcard  # noqa: F401  (PettingZoo's Leduc is built on it)

    return pettingzoo_loop(pettingzoo.make("aec", "classic/leduc_holdem"))


def open_spiel_euchre(observer: bool = False) -> Play:
    """The state's own method gives a new list. An observer refills one array, which is quicker."""
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game, rng = pyspiel.load_game("euchre"), random.Random(0)
    refill = make_observation(game, INFO_STATE_OBS_TYPE).set_from

    def play() -> int:
        decisions, state = 0, game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                if observer:
                    refill(state, state.current_player())
                else:
                    state.information_state_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(rng.choice(state.legal_actions()))  # its chance is uniform
        return decisions

    return play


def open_spiel_rl_euchre() -> Play:
    """The wrapper that OpenSpiel's learners use. It builds every seat's observation each step."""
    from open_spiel.python.rl_environment import Environment

    env, rng = Environment("euchre"), random.Random(0)

    def play() -> int:
        decisions, step = 0, env.reset()
        while not step.last():
            step = env.step([rng.choice(step.observations["legal_actions"][step.current_player()])])
            decisions += 1
        return decisions

    return play


def rlcard_leduc() -> Play:
    import rlcard

    env, rng = rlcard.make("leduc-holdem", config={"seed": 0}), random.Random(0)

    def play() -> int:
        decisions, (state, _) = 0, env.reset()
        while not env.is_over():
            legal = list(state["legal_actions"])
            np.zeros(env.num_actions, np.int8)[legal] = 1
            state, _ = env.step(rng.choice(legal))
            decisions += 1
        return decisions

    return play


def pgx_leduc(games: int = 1024) -> Play:
    """Sampling, stepping and restarting are compiled into one call."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    jax.config.update("jax_platforms", "cpu")
    env = pgx.make("leduc_holdem")
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state, key):
        key, for_actions, for_chance = jax.random.split(key, 3)
        actions = jax.random.categorical(for_actions, jax.numpy.log(state.legal_action_mask))
        return step(state, actions, jax.random.split(for_chance, games)), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))

    def play() -> int:
        nonlocal state, key
        state, key = advance(state, key)
        state.observation.block_until_ready()
        return games

    return play
