"""What a policy has learned, counted over games that it plays: when it calls, and what it keeps."""

from typing import Any

import numpy as np

from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_agents.models.agent import ModelAgent
from chicago_agents.plugins.generators import seed_globals
from chicago_env.cards.layout import OBSERVATION, OBSERVATION_SIZE
from chicago_env.cards.notation import RANKS
from chicago_env.cards.state import CALL, CHICAGO, DISCARD, HAND_SIZE
from chicago_lab.configs.experiment import Experiment

_STEPS = 80
_MOST_TABLES = 1024


def measure_habits(experiment: Experiment, agent: ModelAgent, seed: int) -> dict[str, Any]:
    config, decisions = experiment.config, agent.model.decisions
    assert config.train is not None
    tables = SingleSeatGames(
        min(config.train.selection.games, _MOST_TABLES),
        config.table_size,
        opponent=experiment.agent(config.train.selection.rivals[0]),
        decisions=decisions,
        partner=agent.partner or "basic",
        rules=config.rules,
    )
    tables.seed(seed)
    tables.reset()
    seen, taken = [], []
    seed_globals(seed)  # for a user's class that samples its moves
    player = agent.new_player(seed)
    for _ in range(_STEPS):
        observations = tables.observe(tables.rows)[0][:, :OBSERVATION_SIZE].copy()
        actions = player.actions(tables.batch(tables.rows))
        counted = observations.view(OBSERVATION)["phase"][:, 0, [DISCARD, CALL]].any(axis=1)
        seen.append(observations[counted])
        taken.append(actions[counted])
        outcome = tables.step(tables.rows, actions)
        tables.begin(np.flatnonzero(outcome.terminated | outcome.truncated))
    features, actions = np.concatenate(seen).view(OBSERVATION)[:, 0], np.concatenate(taken)
    calls, discards = (features["phase"][:, phase] == 1 for phase in (CALL, DISCARD))
    return {
        "calls": _calls(features[calls], actions[calls]),
        "keeps": _keeps(features[discards], actions[discards]),
    }


def _tally(
    groups: dict[str, np.ndarray], values: np.ndarray, did: np.ndarray, names: list[str]
) -> list[dict[str, Any]]:
    """For each group and value: how often the case came up, and how often the policy did it."""
    return [
        {"group": group, "value": name, "cases": int(cases.sum()), "done": int(did[cases].sum())}
        for group, members in groups.items()
        for value, name in enumerate(names)
        if (cases := members & (values == value)).any()
    ]


def _calls(features: np.ndarray, actions: np.ndarray) -> list[dict[str, Any]]:
    leads = features["leads_first"] == 1
    groups = {"leading the first trick": leads, "not leading": ~leads}
    counts = [str(count) for count in range(HAND_SIZE + 1)]
    return _tally(groups, features["suit_topped"].sum(axis=1), actions == CHICAGO, counts)


def _keeps(features: np.ndarray, actions: np.ndarray) -> list[dict[str, Any]]:
    made, flush = features["in_combination"] == 1, features["flush_draw"] == 1
    last = features["draws_left"][:, :1] == 1
    groups = {
        "in a combination": made,
        "four to a flush": flush & ~made,
        "other, last draw": ~made & ~flush & last,
        "other, earlier draws": ~made & ~flush & ~last,
    }
    kept = (actions[:, None] >> np.arange(HAND_SIZE)) & 1 == 0
    groups = {group: cards & (features["held"] == 1) for group, cards in groups.items()}
    return _tally(groups, np.rint(features["rank"] * (len(RANKS) - 1)), kept, list(RANKS))
