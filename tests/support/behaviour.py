"""A playthrough of each versioned part, as numbers that any change in its behaviour would move.

After describing a change in `base/versions.py`, run `python -m support.behaviour` in tests/ for
the new version's playthrough. Stored ones are never written again.
"""

import json
import tempfile
import zlib
from pathlib import Path

import gymnasium
import numpy as np
import safetensors.numpy

import chicago_agents
import chicago_env
import chicago_lab
from support.bots import Batched
from support.playthroughs import HOUSE
from support.runs import tiny

SAMPLES = Path(__file__).parents[1] / "samples"


class Seeded:
    """A plug-in whose moves show which seeds the lab hands out."""

    def __init__(self, seed):
        self.chance = np.random.RandomState(seed)

    def act(self, view):
        return list(view.moves)[(self.chance.randint(99) + np.random.randint(99)) % len(view.moves)]


def totals(agents, games, **settings):
    results = chicago_lab.tournament(agents, games=games, seed=1, **settings)
    counted = ("moves", "calls", "calls_lost")
    return [
        [row["wins"], round(why["mean_score"] * row["games"]), *(why.get(n, 0) for n in counted)]
        for row, why in zip(results["standings"], results["why"], strict=True)
    ]


def digest(array):
    # A coarse grid that is offset from round numbers leaves no room for float noise.
    return zlib.crc32(np.floor(array * 997.0 + 0.37).astype("<i4").tobytes())


def card_game():
    played = [totals([Seeded, "random"], 6, rules={"max_rounds": 3})]
    for players, rules in [(2, None), (3, HOUSE), (4, "swedish")]:
        batch = chicago_env.BatchEnv(64, players, rules, seed=1, reward="points")
        steps = [batch.reset(), *(batch.step(batch.sample_actions()) for _ in range(400))]
        played.append([digest(np.array(column)) for column in zip(*steps, strict=True)])
    return played


def dice_game():
    house = {"dice": 3, "rolls": 2, "countdown": True, "miss_penalty": 1, "games": 2}
    settings = {"game": "dice", "players": 3, "duplicate": False}
    return [totals(["random", "basic"], 300, rules=rules, **settings) for rules in (None, house)]


def agent(*names, games=240, rules=(None,)):
    tables = [(name, players, one) for name in names for players in (2, 3) for one in rules]
    return lambda: [totals([a, "basic"], games, players=n, rules=r) for a, n, r in tables]


def single_seat(reward, episode):
    settings = {"opponent": ["basic", "random"], "reward": reward, "episode": episode}
    envs = gymnasium.make_vec("chicago_agents:Chicago-v0", 32, players=3, **settings)
    (_, info), observations, rewards = envs.reset(seed=1), [], []
    for turn in range(150):
        ranks = (np.arange(39) * (2 * turn + 1) % 41 + 1) * info["action_mask"]
        observation, gain, *_, info = envs.step(ranks.argmax(axis=1))
        observations.append(observation)
        rewards.append(gain)
    return [digest(np.array(observations)), *np.abs(rewards).sum(axis=0).tolist()]


def all_seats(episode):
    env = chicago_agents.AllSeatsEnv(32, 3, seed=1, reward="lead", episode=episode)
    step, bot, found = env.reset(), chicago_agents.make("basic"), []
    for _ in range(200):
        step, transitions = env.step(bot.act_batch(step))
        found.append(transitions)
    return [digest(np.concatenate(column)) for column in zip(*found, strict=True)]


def learner(config, **train):
    with tempfile.TemporaryDirectory() as folder:
        chicago_lab.run(config(steps=512, checkpoints=2, **train), folder)
        models = sorted(Path(folder).glob("checkpoints/step-*"), key=lambda p: int(p.stem[5:]))
        first, last = (safetensors.numpy.load_file(models[index]) for index in (0, -1))
    return [float(np.abs(last[name] - first[name]).sum()) for name in sorted(last)]


def policy_iteration():
    """A shard's gradient and a layer's updates. A whole run amplifies each processor's rounding."""

    from chicago_agents.algorithms.policy_iteration.network import take_over, traced
    from chicago_agents.algorithms.policy_iteration.optimiser import _Layer
    from chicago_agents.algorithms.policy_iteration.shards import Shard, ShardPlayer
    from chicago_agents.networks.graph import Weights
    from chicago_agents.networks.shapes import ValueShape

    model, basic = chicago_agents.make("champion(version=1)").model, chicago_agents.make("basic")
    graph, by_hand = traced(shape := ValueShape(model.shape.hidden, model.shape.card_width))
    player = ShardPlayer(shape, graph, by_hand, model.decisions, basic, [basic], 64, 0.3)
    weights = take_over(Weights(graph), model.tensors, 1).flat
    fitted = player.fit(Shard(weights, 1, model.rules, [0, None], 0.3, 0.1))
    layer, slopes = _Layer(2, 3, 512), np.random.RandomState(0).randn(45, 3, 3).astype(np.float32)
    steps = [layer.direction(slope, count) for count, slope in enumerate(slopes, 1)]
    sums = [np.abs(part).sum() for part in (*np.array_split(fitted.gradient, 8), *steps[19::5])]
    return [*fitted.losses.values(), *map(float, sums)]


def solver():
    with tempfile.TemporaryDirectory() as folder:
        curve = chicago_lab.solve("tiny", folder, iterations=8)["curve"]
    return [100 * point[key] for point in curve for key in ("exploitability", "value")]


def luck():
    results = chicago_lab.tournament(
        ["basic", "heuristic"], games=4, rules="mini", adjust_luck=True
    )
    adjusted = min(results["standings"], key=lambda row: row["entrant"])["adjusted"]
    return [adjusted["points"], *(adjusted["loss"][key] for key in ("discard", "call", "trick"))]


PLAYTHROUGHS = {
    "card game": card_game,
    "dice game": dice_game,
    "single-seat environment": lambda: [
        single_seat(*pair) for pair in [("win", "game"), ("lead", "round"), ("points", "game")]
    ],
    "chance of winning": lambda: single_seat("chance", "round"),
    "PPO learner": lambda: learner(
        tiny,
        reward="lead",
        opponents=["basic", "self", "snapshots"],
        imitate={"agent": "basic", "steps": 256},
    ),
    "policy iteration": policy_iteration,
    "all-seats environment": lambda: [all_seats("game"), all_seats("round")],
    "solver": solver,
    "taking the luck out": luck,
    "act_batch": lambda: totals([Batched, "basic"], 40, rules={"max_rounds": 3}),
    "random": agent("random"),
    "basic": agent("basic", rules=(None, HOUSE)),
    "heuristic": agent(
        "heuristic",
        "heuristic(boldness=3, discards=poker, tricks=greedy)",
        "heuristic(discards=tricks, tricks=patient)",
        rules=(None, HOUSE),
    ),
    "odds": agent("odds"),
    "search": agent("search(samples=20, version=1)", games=24),
    "search under a policy": agent("search(samples=20)", games=12),
    "best_response": lambda: totals(
        ["best_response(target=heuristic, samples=16)", "heuristic"], 20, rules="tiny"
    ),
    "ppo": agent("ppo(version=1)"),
    "champion": lambda: (
        agent("champion(version=1)")() + agent("champion(version=1, samples=16)", games=6)()
    ),
    "model of values": lambda: (
        agent("champion(version=2)")() + agent("champion(version=2, samples=16)", games=6)()
    ),
    "model": lambda: totals(
        [{"agent": SAMPLES / "run-v1", "temperature": 1, "label": "model"}, "basic"],
        200,
        rules=json.loads((SAMPLES / "run-v1/results.json").read_bytes())["rules"],
    ),
}


def stored_at(part, version):
    return SAMPLES / "parts" / f"{part.lower().replace(' ', '-')}-v{version}.json"


if __name__ == "__main__":
    from chicago_agents.base.versions import version_of

    for part, play in PLAYTHROUGHS.items():
        if not (path := stored_at(part, version_of(part))).exists():
            path.write_text(json.dumps(play()) + "\n", encoding="utf-8")
