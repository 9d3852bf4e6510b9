"""Some games of every environment and built-in, in a form that two processes can compare."""

import hashlib

from chicago_agents.base.names import BUILT_INS
from chicago_env import BatchEnv, Rules, dice_env
from support.arenas import moves, play

SETTINGS = {"search": "search(samples=8)", "mixed": "mixed(call=heuristic, trick=random)"}
SETTINGS["best_response"] = "best_response(target=basic, samples=4, decisions=call)"
AGENTS = [SETTINGS.get(name, name) for name in BUILT_INS if name != "program"]
AGENTS += ["champion(samples=8)", "search(samples=8, version=1)"]


def batch_digest(players):
    threads, hashed = 2 if players == 2 else 1, hashlib.sha256()
    batch = BatchEnv(40, players, Rules(target=12), seed=1, threads=threads)
    batch.reset()
    for _ in range(100):
        for array in batch.step(batch.sample_actions()):
            hashed.update(array.tobytes())
    return hashed.hexdigest()


def dice_digest():
    env, hashed = dice_env(), hashlib.sha256()
    env.reset(seed=1)
    for _ in env.agent_iter():
        observation, _, ended, cut, _ = env.last()
        hashed.update(observation["observation"].tobytes())
        env.step(None if ended or cut else 0)
    return hashed.hexdigest()


def transcript():
    games = {agent: moves(play([agent, agent], 2)) for agent in AGENTS}
    batches = {f"batch of {players}": batch_digest(players) for players in (2, 3, 4)}
    return games | batches | {"dice": dice_digest()}
