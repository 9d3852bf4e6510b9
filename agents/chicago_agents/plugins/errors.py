"""Failures of users' own code."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chicago_agents.plugins.pulse import ENDED, ProcessEnded, running

_OWN_FOLDER = str(Path(__file__).parents[1])


def user_traceback(error: BaseException) -> str:
    """An error as Python prints it, from the first frame that is the user's own."""
    frames = error.__traceback__
    while frames is not None and (
        frames.tb_frame.f_code.co_filename.startswith((_OWN_FOLDER, "<frozen"))
        or frames.tb_frame.f_globals.get("__name__") in ("importlib", "contextlib")
    ):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


class PluginError(Exception):
    """Raised when a plug-in, which is an agent, network or algorithm of your own, fails."""

    def __init__(self, message: str, trace: str = "") -> None:
        super().__init__(message)
        self._trace = trace

    @property
    def trace(self) -> str:
        """If the plug-in's own code raised an error, its traceback as text; otherwise empty."""
        return self._trace or ("" if self.__cause__ is None else user_traceback(self.__cause__))

    def __reduce__(self) -> tuple[Any, ...]:
        # The cause itself does not survive the trip from another process.
        return type(self), (str(self), self.trace)


class Unanswered(Exception):
    """A program gave no answer. The text follows its name."""


def what_happened(error: BaseException) -> str:
    """The words that follow the name of the user's code in which this was raised."""
    if isinstance(error, Unanswered):
        return str(error)
    return ENDED if isinstance(error, ProcessEnded) else f"raised {error!r}"


@contextlib.contextmanager
def blaming(method: str) -> Iterator[None]:
    """Turn an error in this method of a user's class into a `PluginError` that names it."""
    try:
        with running(method):
            yield
    except PluginError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # as Numba reports Ctrl-C
            raise
        raise PluginError(f"{method} {what_happened(error)}") from error
