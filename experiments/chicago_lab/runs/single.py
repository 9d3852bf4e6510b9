"""One run in its folder: the training, if there is any, and the closing tournament."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chicago_env.jit.helper import meanwhile
from chicago_lab.configs.experiment import Experiment
from chicago_lab.configs.schema import TRAINED
from chicago_lab.storage.training import TRAINING_FILE
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.run import TournamentStopped, play_tournament, rehearse

_IN_SELECTION = (
    f"That game was a checkpoint's test, where {TRAINED} plays with its train.partner. "
    "Mend the plug-in, and start a new run"
)
_IN_THE_TOURNAMENT = "In a run with tournament.forfeit=true, such games are lost and play goes on"


@contextlib.contextmanager
def _advising(advice: str) -> Iterator[None]:
    """A stopped tournament's own advice names an option that a run does not have."""
    try:
        yield
    except TournamentStopped as error:
        error.args = (f"{str(error).partition(' With --forfeit')[0]} {advice}", *error.args[1:])
        raise


def run_single(experiment: Experiment, folder: Path, how: Execution) -> dict[str, Any]:
    """Train, if the config does and that is still to do, and play the closing tournament."""
    trained = None
    if experiment.config.train is not None:
        if not (folder / TRAINING_FILE).exists():
            if how.progress:
                print(f"Training in {folder}", file=sys.stderr)
            from chicago_lab.runs.trainer import train  # TensorBoard is slow to import

            with _advising(_IN_SELECTION), meanwhile(rehearse, experiment.config.game):
                train(experiment, folder, how)
        trained = experiment.trained(folder)
    closing = experiment.tournament(trained)
    with _advising(_IN_THE_TOURNAMENT):
        return play_tournament(closing, folder, how).results
