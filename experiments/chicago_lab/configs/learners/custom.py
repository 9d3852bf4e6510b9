"""A user's own algorithm, which a config names as `file.py:Class`."""

from chicago_agents.algorithms.custom import CustomLearner
from chicago_agents.algorithms.protocol import Algorithm
from chicago_agents.base.versions import ALL_SEATS, SINGLE_SEAT
from chicago_lab.configs.learners.base import Learner, Setup

CUSTOM = "its own"


class Custom(Learner):
    name = CUSTOM
    # Of `imitate` it takes only the agent, as its teacher.
    ignored_keys = (
        *("network", "device", "imitate.data", "imitate.steps", "imitate.learning_rate"),
        *("imitate.minibatch", "imitate.epochs"),
    )
    model_kinds = ("algorithm",)
    parts = (SINGLE_SEAT, ALL_SEATS)

    def build(self, setup: Setup) -> Algorithm:
        assert setup.code is not None
        tensors = setup.start.tensors if setup.start else None
        return CustomLearner(setup.task, setup.seed, setup.code, tensors)
