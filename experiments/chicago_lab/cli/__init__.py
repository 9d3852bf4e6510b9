"""The `chicago` command.

Each command is a thin module that imports its machinery only when it runs, so `--help` is instant.
"""

import importlib
import pkgutil
import sys
import traceback

import typer

app = typer.Typer(
    help="Train, compare and play agents for the card game Chicago.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _group() -> None:
    pass


# A module here that defines `command` is the command of that name.
for _module in pkgutil.iter_modules(__path__):
    _command = getattr(importlib.import_module(f"{__name__}.{_module.name}"), "command", None)
    if _command is not None:
        app.command(_module.name)(_command)


def main() -> None:
    """A user's mistake exits with 2 and one message. Only their own code gets a traceback."""
    try:
        app(prog_name="chicago")
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        from chicago_agents.plugins import PluginError

        if not isinstance(error, PluginError):
            raise
        if error.__cause__ is not None:
            traceback.print_exception(error.__cause__)
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
