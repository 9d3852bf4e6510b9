"""`chicago tune`"""

from chicago_lab.cli import run_options as options
from chicago_lab.cli.output import stdout_to_stderr


def command(
    config: options.ConfigName,
    out: options.Out = None,
    settings: options.Settings = None,
    resume: options.Resume = False,
    workers: options.Workers = 1,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Search for a config's best settings with Optuna."""
    from chicago_lab.configs.experiment import drafted
    from chicago_lab.runs.run import folder_for
    from chicago_lab.runs.tune import checked_search, tune_experiment

    with stdout_to_stderr():
        experiment = checked_search(drafted(config, settings))
    folder = folder_for(config, experiment.name, out, resume)
    with options.resumable("tune", folder):
        results = tune_experiment(experiment, folder, resume, workers, ray, progress=True)
    options.show(results, folder, as_json)
