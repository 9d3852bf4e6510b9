"""Testing a checkpoint: the result by which the best is chosen, and its exploitability."""

import itertools
import warnings
from typing import Any

from chicago_agents.algorithms.cfr.audit import audit
from chicago_agents.algorithms.cfr.exploit import best_response
from chicago_agents.algorithms.cfr.form import form_of
from chicago_agents.algorithms.cfr.size import objection
from chicago_agents.base.agent import Agent
from chicago_agents.base.mixed import Mixed
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.shapes import CustomAlgorithm
from chicago_agents.plugins.seats import Remembers
from chicago_agents.scripted.random import Random
from chicago_env.cards.rules import as_rules
from chicago_lab.configs.experiment import Experiment
from chicago_lab.statistics.measures import measures_in
from chicago_lab.statistics.seeds import pooled
from chicago_lab.tournaments.findings import first_entrant
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import checked_settings

# A model that samples has to be asked in every state, which takes minutes in a larger game.
_QUICK_ENDINGS = 10**7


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


def exploitabilities(
    experiment: Experiment, agent: ModelAgent, sampling: ModelAgent | None
) -> dict[str, float]:
    """Of the agent, and of the same model sampling its moves, if the game is small enough.

    For a model that samples its moves as it is, the two are the same.
    """
    config, rules = experiment.config, as_rules(experiment.config.rules)
    assert config.train is not None
    if not config.train.selection.exploitability or 2 not in config.players or objection(rules, 2):
        return {}
    try:
        # First without the model, so that a curve has the figure at every checkpoint or at none.
        audit(Mixed(*(Random() if part is agent else part for part in agent.parts())), rules)
        samples = agent.temperature > 0 or (
            isinstance(agent.model.shape, CustomAlgorithm) and agent in audit(agent, rules)
        )
    except Remembers as error:
        why = f"{error.name} has a memory"
        warnings.warn(f"the policy's exploitability is not measured, since {why}", stacklevel=1)
        return {}
    policies = {"exploitability": agent}
    if sampling is not None and form_of(rules, 2).endings < _QUICK_ENDINGS:
        policies["sampled_exploitability"] = sampling
    found = {
        name: best_response(policy, rules, audited=False).exploitability
        for name, policy in policies.items()
    }
    return found | {"sampled_exploitability": found["exploitability"]} if samples else found
