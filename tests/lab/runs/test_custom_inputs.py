"""A user's network can take the champion's inputs, and a user's algorithm can ask a teacher."""

from pathlib import Path

import numpy as np
import pytest
import torch

import chicago_lab
from chicago_agents import make, to_torch
from chicago_agents.models.model import load_model
from chicago_agents.plugins.errors import PluginError
from support.own_code import NETWORK, with_algorithm, with_network
from support.positions import played_views
from support.runs import TINY

pytestmark = pytest.mark.usefixtures("no_reports")

BY_NAME = """
import torch
from torch import nn

class Mine(nn.Module):
    inputs = ("cards", "table")

    def __init__(self, observations, actions, width, dropout):
        super().__init__()
        self.card = nn.Linear(observations["cards"][1], width)
        self.out = nn.Linear(width + observations["table"][0], actions + 1)

    def forward(self, cards, table):
        out = self.out(torch.cat([self.card(cards).relu().sum(1), table], 1))
        return out[:, 1:], out[:, 0]
"""
PUPIL = """
import numpy as np

class Mine:
    def __init__(self, task, seed, width):
        self.task, self.liking = task, np.zeros(39)

    def learn(self, steps, seed):
        step = self.task.all_seats(steps, seed).reset()
        self.liking += self.task.teacher(seed).action_probabilities(step).mean(axis=0)

    def act_batch(self, step):
        return np.where(step.action_mask, self.liking, -1).argmax(1)

    def state_dict(self):
        return {"liking": self.liking}

    def load_state_dict(self, state):
        self.liking = state["liking"]
"""


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("source", "names"), [(BY_NAME, ["cards", "table"]), (NETWORK, ["observation"])]
)
def test_a_users_network_gets_its_inputs_in_training_play_and_export(source, names):
    Path("net.py").write_text(source)
    chicago_lab.run(with_network(checkpoints=1, opponents=["self", "basic"]), "run")
    agent, views = make("run", temperature=1), played_views(30, rules=TINY["rules"])
    inputs = agent.inputs(views)
    assert list(inputs) == [*names, "action_mask"]
    known = make("champion").inputs(views) | {"observation": [view.observation for view in views]}
    for name in names:
        np.testing.assert_equal(inputs[name], known[name])
    found = to_torch(agent)(**{name: torch.as_tensor(array) for name, array in inputs.items()})
    np.testing.assert_allclose(found.detach(), agent.action_probabilities(views), atol=1e-5)


@pytest.mark.parametrize(
    ("source", "train", "message"),
    [
        (
            BY_NAME.replace('"cards", "table")', '"hands",)'),
            {},
            "some of observation, cards, table",
        ),
        (BY_NAME, {"imitate": "games"}, "data holds only the observation"),
    ],
)
def test_inputs_that_cannot_be_given_are_refused_before_there_is_a_folder(source, train, message):
    Path("net.py").write_text(source)
    chicago_lab.tournament(
        ["basic", "random"], games=2, records=2, out="games", rules=TINY["rules"]
    )
    with pytest.raises(PluginError, match=message):
        chicago_lab.run(with_network(**train), "run")
    assert not Path("run").exists()


def test_a_users_algorithm_learns_from_the_configs_teacher():
    Path("learner.py").write_text(PUPIL)
    chicago_lab.run(with_algorithm(imitate="random", checkpoints=1), "run")
    assert load_model(Path("run")).tensors["liking"][:32] == pytest.approx(1 / 32)
    with pytest.raises(PluginError, match="name one in the config"):
        chicago_lab.run(with_algorithm(), "alone")
    with pytest.raises(ValueError, match=r"imitate\.epochs.*no effect"):
        chicago_lab.run(with_algorithm(imitate={"agent": "random", "epochs": 2}), "other")
