"""The manual's figures on the small games, on one core.

Usage: python benchmarks/small_games.py PART...
The parts are child, agreement, race, mini and curves, which draws the page's plot. In agreement,
OpenSpiel walks the whole tree through Python, which takes a quarter of an hour.
"""

import functools
import json
import resource
import sys
import tempfile
import time
import timeit
from collections import Counter
from pathlib import Path

import numpy as np
import pyspiel
from open_spiel.python import policy as policies
from open_spiel.python import rl_environment

import chicago_agents
import chicago_lab
from chicago_agents.algorithms.cfr.form import built_form, form_of
from chicago_agents.algorithms.cfr.size import size_of
from chicago_agents.algorithms.cfr.solver import Solver
from chicago_agents.openspiel import AgentPolicy, PolicyPlayer
from chicago_env import Rules, State, initial_state
from chicago_lab.reports.plots import new_plot

TINY, TARGET, SEEDS = Rules.preset("tiny"), 0.001, (101, 102, 103)
NFSP_SECONDS = (2, 8, 30, 90)
PPO_STEPS = (50_000, 200_000, 800_000, 3_000_000)
clock = time.process_time


def child(_: Path) -> None:
    state = initial_state(2, "tiny")
    for card in ("Qc", "Qd", "Kc", "Kd"):
        state = state.child(card)
    drawing = state.child(1)
    for name, call in ("a move", lambda: state.child(0)), ("a card", lambda: drawing.child(48)):
        print(
            f"child after {name}: {min(timeit.repeat(call, number=20_000, repeat=9)) * 50:.2f} µs"
        )


def outcomes(state: State) -> list[tuple[State, float]]:
    """With the cards of a deal or a draw as one set, which gives the rivals the smallest tree."""
    if not state.is_chance_node():
        return [(state, 1.0)]
    found: dict[str, tuple[State, float]] = {}
    for card, chance in state.chance_outcomes():
        for later, share in outcomes(state.child(card)):
            found[str(later)] = later, found.get(str(later), (None, 0))[1] + chance * share
    return list(found.values())


@functools.cache
def native_tiny() -> pyspiel.Game:
    """`tiny` in Gambit's format, which OpenSpiel plays in C++ without calling back to Python."""
    lines, numbers = ['EFG 2 R "tiny" { "0" "1" } ""'], [dict[str, int](), dict[str, int]()]

    def write(state: State) -> None:
        if state.is_terminal():
            lines.append('t "" {} "" {{ {} {} }}'.format(len(lines), *state.returns()))
        elif state.is_chance_node():
            found = outcomes(state)
            listed = " ".join(f'"c{n}" 1/{len(found)}' for n in range(len(found)))
            lines.append(f'c "" {len(lines)} "" {{ {listed} }} 0')
            for later, _ in found:
                write(later)
        else:
            seat, actions = state.current_player(), state.legal_actions()
            known = numbers[seat]
            number = known.setdefault(state.information_state_string(seat), len(known) + 1)
            listed = " ".join(f'"a{action}"' for action in actions)
            lines.append(f'p "" {seat + 1} {number} "s{seat}-{number}" {{ {listed} }} 0')
            for action in actions:
                write(state.child(action))

    write(initial_state(2, "tiny"))
    ends = sum(line.startswith("t") for line in lines)
    print(f"tiny: {ends:,} endings, {sum(map(len, numbers)):,} information states", flush=True)
    return pyspiel.load_efg_game("\n".join(lines) + "\n")


def until_solved(iterate, measure, target: float = TARGET) -> list[tuple[float, float]]:
    """Seconds of iterating, and the exploitability, after each iteration."""
    points, spent = [], 0.0
    while not points or points[-1][1] > target:
        started = clock()
        iterate()
        spent += clock() - started
        points.append((spent, measure()))
    return points


def our_cfr() -> list[tuple[float, float]]:
    solver = Solver(form_of(TINY, 2))
    return until_solved(solver.iterate, lambda: solver.measure()["exploitability"])


def their_cfr() -> list[tuple[float, float]]:
    game = native_tiny()
    solver = pyspiel.CFRPlusSolver(game)
    return until_solved(
        solver.evaluate_and_update_policy,
        lambda: pyspiel.exploitability(game, solver.average_policy()),
    )


def race(_: Path) -> None:
    ours = sorted((our_cfr() for _ in range(7)), key=lambda points: points[-1][0])[3]
    theirs = their_cfr()
    for name, points in ("ours", ours), ("OpenSpiel's C++ CFR+", theirs):
        print(f"{name}: {len(points)} iterations, {points[-1][0]:.4f} s")
    print(f"{theirs[-1][0] / ours[-1][0]:,.0f} times as fast")
    try:
        import LiteEFG.baselines.CFRplus
        import LiteEFG.baselines.DCFR
    except ImportError:
        return print("LiteEFG is not installed")
    for name in ("CFRplus", "DCFR"):
        env, graph = (
            LiteEFG.OpenSpielEnv(native_tiny(), regenerate=name == "CFRplus"),
            getattr(LiteEFG.baselines, name).graph(),
        )
        env.set_graph(graph)
        kind = "linear-avg-iterate" if name == "CFRplus" else "default"

        def iterate(env=env, graph=graph) -> None:
            graph.update_graph(env)
            env.update_strategy(graph.current_strategy())

        def measure(env=env, graph=graph, kind=kind) -> float:
            strategy = graph.current_strategy(*["average-iterate"] * (kind == "default"))
            return sum(env.exploitability(strategy, kind)) / 2

        points = until_solved(iterate, measure)
        print(f"LiteEFG's {name}: {len(points)} iterations, {points[-1][0]:.4f} s")


def agreement(scratch: Path) -> None:
    game = pyspiel.load_game("chicago", {"rules": "tiny"})
    chicago_lab.solve("tiny", scratch / "solved")
    states = policies.TabularPolicy(game).states
    for agent in ("random", scratch / "solved"):
        ours, asked = chicago_lab.exploit(agent, exact=True, rules="tiny"), AgentPolicy(game, agent)
        table = {
            s.information_state_string(): [*asked.action_probabilities(s).items()] for s in states
        }
        theirs = pyspiel.exploitability(game, table)
        print(
            f"{Path(agent).name}: ours {ours['exploitability']:.9f}, OpenSpiel's {theirs:.9f}",
            flush=True,
        )


def describe(rules: str, folder: Path) -> None:
    started, game = clock(), Rules.preset(rules)
    solved = chicago_lab.solve(rules, folder)
    deals, draws, _ = size_of(game, 2)
    print(f"{rules}: {deals:,} deals, {deals * draws:,} ways to the calls;", end=" ")
    print(
        f"{solved['iterations']} iterations, {clock() - started:.1f} s, value {solved['value']:.4f}"
    )
    agent, chance, seen = chicago_agents.make(folder, seed=0), np.random.default_rng(0), Counter()
    for _ in range(20_000):
        state = initial_state(2, rules)
        while not state.is_terminal():
            seat = state.current_player()
            action = (
                int(chance.choice(state.legal_actions()))
                if seat < 0
                else agent.act(state.view(seat))
            )
            state = state.child(action)
        view = state.view(0)
        lost = any(points < 0 for _, _, points in view.awards)
        seen.update([f"seat {view.caller} calls", *[f"seat {view.caller} fails"] * lost])
        seen.update(f"seat {seat} draws {counts[0]}" for seat, counts in enumerate(view.drawn))
    print(
        ", ".join(f"{case} {count / 20_000:.1%}" for case, count in sorted(seen.items())),
        flush=True,
    )


def mini(scratch: Path) -> None:
    for rules in ("tiny", "tiny", "mini"):  # the first loads the compiled code
        built_form.cache_clear()
        started, found = clock(), chicago_lab.exploit("ppo", exact=True, rules=rules)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # KB on Linux
        print(
            f"ppo on {rules}: {found['exploitability']:.4f},",
            f"{clock() - started:.2f} s, {peak:.1f} GB",
        )
    found = chicago_lab.exploit("heuristic", scratch / "reply", exact=True, rules="mini")
    rows = chicago_lab.tournament(
        [scratch / "reply", "heuristic"], rules="mini", games=10**6, seed=2027
    )
    row = next(row for row in rows["standings"] if row["entrant"] == 0)
    print(
        f"reply to heuristic: {found['exploitability']:.4f},",
        f"played {row['points']:.4f} {row['points_ci95']}",
    )
    for rules in ("tiny", "mini"):
        describe(rules, scratch / rules)


class AveragePolicy(policies.Policy):
    def __init__(self, game: pyspiel.Game, agents: list) -> None:
        super().__init__(game, [0, 1])
        self.agents = agents

    def action_probabilities(self, state, player_id=None) -> dict[int, float]:
        from open_spiel.python.pytorch.nfsp import MODE

        seat, legal = state.current_player(), state.legal_actions()
        seen = {
            "info_state": {seat: state.information_state_tensor()},
            "legal_actions": {seat: legal},
        }
        step = rl_environment.TimeStep(seen | {"current_player": seat}, None, None, None)
        with self.agents[seat].temp_mode_as(MODE.AVERAGE_POLICY):
            chances = self.agents[seat].step(step, is_evaluation=True).probs
        return {action: float(chances[action]) for action in legal}


def nfsp(seed: int, _: Path) -> list[tuple[float, float]]:
    import torch
    from open_spiel.python.pytorch.nfsp import NFSP

    torch.set_num_threads(1)
    env = rl_environment.Environment(pyspiel.load_game("chicago", {"rules": "tiny"}))
    env.seed(seed)
    sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"]
    settings = {"optimizer_str": "adam", "rl_learning_rate": 3e-3, "sl_learning_rate": 3e-3}
    settings |= {
        "learn_every": 32,
        "min_buffer_size_to_learn": 256,
        "replay_buffer_capacity": 50_000,
    }
    settings |= {"epsilon_start": 0.2, "epsilon_end": 0.01, "epsilon_decay_duration": 100_000}
    agents = [
        NFSP(seat, *sizes, [128], 200_000, 0.25, seed=seed + 10 * seat, **settings)
        for seat in (0, 1)
    ]
    points, spent = [], 0.0
    for seconds in NFSP_SECONDS:
        started = clock()
        while spent + clock() - started < seconds:
            step = env.reset()
            while not step.last():
                step = env.step([agents[step.observations["current_player"]].step(step).action])
            for agent in agents:
                agent.step(step)
        spent, player = seconds, PolicyPlayer(AveragePolicy(env.game, agents))
        points.append(
            (spent, chicago_lab.exploit(player, exact=True, rules="tiny")["exploitability"])
        )
    return points


def ppo(seed: int, scratch: Path) -> list[tuple[float, float]]:
    """Its rates fall to the end of a run, so each point is a run of its own."""
    points = []
    for steps in (1, *PPO_STEPS):  # the first loads the compiled code
        changes = {
            "seed": seed,
            "train.steps": steps,
            "train.checkpoints": 1,
            "tournament.games": 2,
        }
        chicago_lab.run("tiny", folder := scratch / f"{seed}-{steps}", overrides=changes)
        seconds = json.loads((folder / "training-times.json").read_bytes())["learning_seconds"]
        curve = json.loads((folder / "training.json").read_bytes())["curve"]
        points.append((seconds, curve[-1]["sampled_exploitability"]))
    return points[1:]


def curves(scratch: Path) -> None:
    figure, axes = new_plot(height=3.4, width=6)
    our_cfr()  # loads the compiled code
    for name, points in ("chicago solve", our_cfr()), ("OpenSpiel's CFR+", their_cfr()):
        axes.loglog(*zip(*points, strict=True), label=name)
    for name, learn in ("PPO self-play", ppo), ("OpenSpiel's NFSP", nfsp):
        seconds, found = np.array([learn(seed, scratch) for seed in SEEDS]).transpose(2, 0, 1)
        print(name, seconds.mean(0).round(1), *found.round(3), flush=True)
        (line,) = axes.loglog(seconds.mean(0), found.mean(0), marker="o", markersize=4, label=name)
        axes.fill_between(
            seconds.mean(0),
            found.min(0),
            found.max(0),
            color=line.get_color(),
            alpha=0.2,
            linewidth=0,
        )
    axes.set(xlabel="seconds on one core", ylabel="exploitability in points")
    axes.grid(True)
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=8)
    figure.savefig(Path(__file__).parents[1] / "docs/images/exploitability.png", dpi=130)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (child, agreement, race, mini, curves)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
