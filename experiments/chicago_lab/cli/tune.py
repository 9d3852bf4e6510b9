"""`chicago tune`.

`chicago_lab.tune` explains the search, its results and the folder's files.
"""

from chicago_lab.cli import run_options as options
from chicago_lab.cli.output import stdout_to_stderr


def command(
    config: options.ConfigName,
    out: options.Out = None,
    settings: options.Settings = None,
    resume: options.Resume = False,
    accept_changes: options.AcceptChanges = False,
    workers: options.Workers = 1,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Search for a config's best settings with Optuna."""
    from chicago_lab.configs.draft import CONFIG_FILE
    from chicago_lab.configs.experiment import drafted
    from chicago_lab.runs.run import folder_for
    from chicago_lab.runs.tune import checked_search, tune_experiment
    from chicago_lab.tournaments.execution import Execution

    with stdout_to_stderr():
        experiment = checked_search(drafted(config, settings))
    how = Execution(resume, accept_changes, workers, ray, progress=True)
    folder = folder_for(config, experiment.name, out, resume)
    with options.resumable(f'chicago tune "{folder}"', folder / CONFIG_FILE):
        results = tune_experiment(experiment, folder, how)
    options.show(results, folder, as_json)
