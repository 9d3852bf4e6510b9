"""The win rate or mean return by which a run chooses its best checkpoint."""

import itertools
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_lab.configs.experiment import Experiment
from chicago_lab.statistics.measures import measures_in
from chicago_lab.statistics.seeds import pooled
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.verdicts import first_entrant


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
    means: dict[str, Any] = {}
    for measure in measures_in(matches[0]):
        means |= measure.fields(*pooled([[measure.value(m), *measure.bounds(m)] for m in matches]))
    return means | {"matches": [match["win_rate"] for match in matches]}
