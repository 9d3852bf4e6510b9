"""`chicago run`.

```console
chicago run quickstart --out runs/short --set train.steps=1e5
```

The value of `--set` is YAML, and a number in its [key](config.md#keys) picks an item of a list, as
in `train.opponents.0.weight=5`. A path there may start at the config or at the working folder. In
Python it is `chicago_lab.run`.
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
    """Run a config: train a policy, play a tournament, or both."""
    from chicago_lab.configs.draft import CONFIG_FILE
    from chicago_lab.configs.experiment import checked, drafted
    from chicago_lab.runs.run import folder_for, run_experiment
    from chicago_lab.tournaments.execution import Execution

    with stdout_to_stderr():
        experiment = checked(drafted(config, settings))
    how = Execution(resume, accept_changes, workers, ray, progress=True)
    folder = folder_for(config, experiment.name, out, resume)
    with options.resumable(f'chicago run "{folder}"', folder / CONFIG_FILE):
        results = run_experiment(experiment, folder, how)
    options.show(results, folder, as_json)
