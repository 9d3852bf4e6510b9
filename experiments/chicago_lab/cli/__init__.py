"""The `chicago` command.

Each command is a thin module that imports its machinery only when it runs, so `--help` is instant.
"""

import importlib
import io
import pkgutil
import sys
import warnings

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


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _fail(error: Exception, trace: str = "") -> None:
    """Users' text is in these messages, so nothing in them may steer the terminal."""
    text = f"{trace}error: {error}"
    print("".join(c if c.isprintable() or c in "\n\t" else "?" for c in text), file=sys.stderr)
    sys.exit(2)


def main() -> None:
    """A user's mistake exits with 2 and one message. Only their own code gets a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(prog_name="chicago")
    except (ValueError, OSError) as error:
        _fail(error)
    except Exception as error:
        from chicago_agents.errors import PluginError

        if not isinstance(error, PluginError):
            raise
        _fail(error, error.trace)
