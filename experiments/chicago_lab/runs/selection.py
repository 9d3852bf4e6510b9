"""The win rate by which a run chooses its best checkpoint."""

import itertools
import math
from typing import Any

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_lab.configs.experiment import Experiment
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import checked_settings


def evaluate(experiment: Experiment, agent: Agent, seed: int) -> dict[str, Any]:
    """The mean over rivals and player counts. Every checkpoint gets the same deals."""
    config = experiment.config
    assert config.train is not None
    selection, matches = config.train.selection, []
    tables = itertools.product(selection.rivals, sorted(set(config.players)))
    for index, (rival, players) in enumerate(tables):
        settings = checked_settings(
            agents=[agent, experiment.agent(rival)],
            players=players,
            rules=config.rules,
            games=selection.games,
            seed=seed + index,
        )
        matches.append(first_entrant(play_tournament(settings).results))
    rates = np.array([match["win_rate"] for match in matches])
    # The matches are independent, so their margins add in quadrature.
    margins = np.array([match["ci95"] for match in matches]) - rates[:, None]
    below, above = (math.hypot(*side) / len(matches) for side in margins.T)
    rate = float(rates.mean())
    return {"win_rate": rate, "ci95": [rate - below, rate + above], "matches": rates.tolist()}


def first_entrant(results: dict[str, Any]) -> dict[str, Any]:
    """The row of the trained policy, or of a tournament's first agent."""
    return next(row for row in results["standings"] if row["entrant"] == 0)
