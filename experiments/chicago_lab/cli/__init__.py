"""The `chicago` command.

Each command is a thin module that imports its machinery only when it runs, so `--help` is instant.
"""

import functools
import importlib
import io
import logging
import pkgutil
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer

from chicago_lab.cli.output import is_ctrl_c

app = typer.Typer(
    help="Train, compare and play agents for the card game Chicago.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"chicago-lab {version('chicago-lab')}")
        raise typer.Exit


@app.callback()
def _group(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the release.")
    ] = False,
) -> None:
    pass


def _naming_crashes(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(**arguments: Any) -> None:
        from chicago_lab.workers.processes import naming_crashes

        with naming_crashes():
            command(**arguments)

    return guarded


# A module here that defines `command` is the command of that name.
for _module in pkgutil.iter_modules(__path__):
    _command = getattr(importlib.import_module(f"{__name__}.{_module.name}"), "command", None)
    if _command is not None:
        app.command(_module.name)(_naming_crashes(_command))


def _show_warning(shown: set[str], message: Warning | str, *_: object, **__: object) -> None:
    """Each only once, though an input is checked at several stages of a job."""
    if str(message) not in shown:
        shown.add(str(message))
        print(f"warning: {message}", file=sys.stderr)


class _Notices(logging.Handler):
    """Tells a person what is being compiled. In a pipe or a file that would only be noise."""

    def emit(self, record: logging.LogRecord) -> None:
        if sys.stderr.isatty():
            print(record.getMessage(), file=sys.stderr, flush=True)


logging.getLogger("chicago_env.jit").setLevel(logging.INFO)
logging.getLogger("chicago_env.jit").addHandler(_Notices())


def _fail(error: object, trace: str = "") -> NoReturn:
    """Users' text is in these messages, so nothing in them may steer the terminal."""
    text = f"{trace}error: {error}"
    print("".join(c if c.isprintable() or c in "\n\t" else "?" for c in text), file=sys.stderr)
    sys.exit(2)


def _in_words(error: OSError) -> str:
    """Without the `[Errno 20]` that the system's own errors start with."""
    from chicago_env.files import NO_ROOM

    if not error.strerror:
        return str(error)
    if error.errno in NO_ROOM:
        return f"cannot write to {error.filename or 'the disk'} ({error.strerror}); make room"
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror


def _usage_mistake(error: Exception) -> str | None:
    """Typer's releases differ on the class of these errors, but not on their members."""
    if not hasattr(error, "format_message"):
        return None
    message = error.format_message().partition(", unable to parse")[0].removesuffix(".")
    context = getattr(error, "ctx", None)
    return f"{message} (see '{context.command_path if context else 'chicago'} --help')"


def main() -> None:
    """A user's mistake exits with 2 and one message. Only their own code gets a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = functools.partial(_show_warning, set())
            arguments = None if sys.argv[1:] else ["--help"]
            sys.exit(app(arguments, prog_name="chicago", standalone_mode=False))
    except OSError as error:
        _fail(_in_words(error))
    except ValueError as error:
        _fail(error)
    except MemoryError as error:
        _fail(f"out of memory{f' ({error})' if str(error) else ''}; ask for less at a time")
    except Exception as error:
        if is_ctrl_c(error):
            sys.exit(130)
        if mistake := _usage_mistake(error):
            _fail(mistake)
        from chicago_agents.plugins.errors import PluginError

        if not isinstance(error, PluginError):
            raise
        _fail(error, error.trace)
