"""How fast the environments are, beside other libraries in the same run.

    pip install ".[benchmark]"
    python benchmarks/environments.py [peers] [threads] [bots] [sizes]

With no part named, it runs them all. The libraries play different games, so all is compared per
decision: random legal play, with an observation and a mask for every decision. The contestants
take turns, and the median of their turns is shown, with the slowest and the fastest.
"""

import argparse
import contextlib
import functools
import itertools
import platform
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np
import peers
import psutil
from peers import Play

import chicago_env
from chicago_env.cards.layout import OBSERVATION_SIZE
from chicago_env.envs.batch import empty_step

TURNS = 15
# Rows of a batch start in step with each other, which flatters it. This many steps mix them.
MIXING_STEPS = 300
STEPS_IN_A_ROUND = 32


def batch(games: int = 1024, mixing: int = MIXING_STEPS, **options) -> Play:
    env = chicago_env.BatchEnv(games, players=4, seed=0, **options)
    env.reset()
    step = None

    def play() -> int:
        nonlocal step  # held, as a learner would hold it
        step = env.step(env.sample_actions())
        return games

    for _ in range(mixing):
        play()
    return play


def output_arrays_alone(games: int = 1024) -> Play:
    step = None

    def play() -> int:
        nonlocal step
        step = empty_step(games, 4, OBSERVATION_SIZE, np.empty)
        for array in step:
            array.view(np.uint8).fill(1)
        return games

    return play


def basic_against_basic(tables: int = 1024) -> Play:
    import chicago_agents
    from chicago_agents.arena.arena import Arena
    from chicago_env.rng import subkeys

    arena = Arena([chicago_agents.make("basic")], tables, 2, chicago_env.Rules())
    rows, lineups, started = np.arange(tables), np.zeros((tables, 2), np.int64), 0

    def play() -> int:
        nonlocal started
        keys, started = subkeys(0, rows + started), started + tables
        arena.start(rows, lineups, keys, keys)
        arena.advance()
        return tables

    return play


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """JAX would use every core. macOS cannot pin a process, so there it still may."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):
        yield
        return
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[-1:])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def race(contestants: dict[str, Callable[[], Play]], seconds: float, unit: str) -> dict[str, float]:
    plays = {}
    for name, set_up in contestants.items():
        try:
            plays[name] = set_up()
        except ImportError as error:
            print(f"{name:<52} skipped: {error.name or error} is not installed")
    for play in [*plays.values()] * 2:  # JAX compiles on each of its first two calls
        play()
    rates: dict[str, list[float]] = {name: [] for name in plays}
    for _ in range(TURNS):
        for name, play in plays.items():
            count, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds / TURNS or not count:
                count += play()
            rates[name].append(count / elapsed)
    medians = {name: statistics.median(turns) for name, turns in rates.items()}
    for name, turns in rates.items():
        span = f"({min(turns):,.0f} to {max(turns):,.0f})"
        print(f"{name:<52} {medians[name]:>12,.0f} {unit}/s  {span}")
    return medians


def compare(rates: dict[str, float], one: str, other: str) -> None:
    if one in rates and other in rates:
        print(f"  {one} / {other}: {rates[one] / rates[other]:.2f}")


def beside_peers(seconds: float) -> None:
    def aec(make: Callable, **options) -> Callable[[], Play]:
        return lambda: peers.pettingzoo_loop(make(players=4, **options))

    contestants = {
        "cards_env": aec(chicago_env.cards_env),
        "cards_env, flat": aec(chicago_env.cards_env, flat=True),
        "dice_env": aec(chicago_env.dice_env),
        "BatchEnv": batch,
        "writing BatchEnv's arrays alone": output_arrays_alone,
        "PettingZoo Leduc": peers.pettingzoo_leduc,
        "RLCard Leduc": peers.rlcard_leduc,
        "OpenSpiel euchre": peers.open_spiel_euchre,
        "OpenSpiel euchre, observer": functools.partial(peers.open_spiel_euchre, observer=True),
        "OpenSpiel euchre, rl_environment": peers.open_spiel_rl_euchre,
        "Pgx Leduc": peers.pgx_leduc,
    }
    with one_core():
        rates = race(contestants, seconds, "decisions")
    compare(rates, "cards_env", "PettingZoo Leduc")
    for peer in rates:
        if peer.startswith(("OpenSpiel", "Pgx")):
            compare(rates, "BatchEnv", peer)
    compare(rates, "writing BatchEnv's arrays alone", "BatchEnv")


def threads(seconds: float) -> None:
    """Another program that takes a core stalls both threads, so the median step is shown too."""
    for games in (1024, 8192):
        plays = [batch(games, threads=count) for count in (1, 2)]
        times: list[list[float]] = [[], []]
        for _, index in itertools.product(range(TURNS), range(2)):
            end = time.perf_counter() + seconds / TURNS
            while (start := time.perf_counter()) < end or not times[index]:
                plays[index]()
                times[index].append(time.perf_counter() - start)
        for average in statistics.mean, statistics.median:
            one, two = (games / average(steps) for steps in times)
            print(
                f"{games:,} games, {average.__name__:<6} step: {one:,.0f} decisions/s with one "
                f"thread, {two:,.0f} with two: {two / one:.2f}"
            )


def bots(seconds: float) -> None:
    with one_core():
        race({"basic against basic, two players": basic_against_basic}, seconds, "games")


def sizes(_seconds: float) -> None:
    """Every size is timed over the same steps: the first round of its games."""
    batch(1, mixing=1)
    for games, reuse in itertools.product((1_000, 10_000, 100_000, 1_000_000), (False, True)):
        tracemalloc.start()
        batch(games, mixing=2, reuse_arrays=reuse)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        times = []
        for _ in range(min(TURNS, max(1, 300_000 // games))):
            play, start = batch(games, mixing=0, reuse_arrays=reuse), time.perf_counter()
            decisions = sum(play() for _ in range(STEPS_IN_A_ROUND))
            times.append((time.perf_counter() - start) / decisions)
            del play
        print(
            f"{games:>9,} games, reuse_arrays={reuse!s:<5}  {peak / games:,.0f} bytes a game at "
            f"the peak, {statistics.median(times) * 1e9:.0f} ns a decision"
        )


PARTS = {
    "peers": beside_peers,
    "threads": threads,
    "bots": bots,
    "sizes": sizes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--seconds", type=float, default=2, help="for each contestant")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    print(f"{platform.platform()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
    for part in arguments.parts or PARTS:
        print(f"\n{part}")
        PARTS[part](arguments.seconds)


if __name__ == "__main__":
    main()
