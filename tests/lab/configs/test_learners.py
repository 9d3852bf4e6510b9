import subprocess
import sys

import pytest

from support.runs import tiny

# Learners register before the schema is made, so this needs a process of its own.
SCRIPT = """

import chicago_lab.configs.learners.ppo as ppo
from chicago_lab.configs.fields import Section

class Greeting(Section):
    "What to say."
    word: str = "hello"

class Polite(ppo.PpoLearner):
    name, settings = "polite", Greeting

    def build(self, setup):
        print(setup.train.polite.word)
        return super().build(setup)

import chicago_lab
chicago_lab.run(%r, "out")
"""


@pytest.mark.slow
def test_a_subclass_becomes_an_algorithm_with_its_own_keys(tmp_path):
    config = tiny(algorithm="polite", polite={"word": "hej"}, ppo=None, checkpoints=1)
    command = [sys.executable, "-c", SCRIPT % config]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "hej", done.stderr
    assert "word: hej" in (tmp_path / "out" / "config.yaml").read_text()
