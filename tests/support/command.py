"""Running the `chicago` command."""

import sys
from typing import NamedTuple
from unittest import mock

import pytest

from chicago_lab.cli import main

CHICAGO = [sys.executable, "-m", "chicago_lab"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def chicago(capture, *arguments):
    """In this process, with pytest's `capfd` or `capsys`."""
    capture.readouterr()
    with (
        mock.patch.object(sys, "argv", ["chicago", *map(str, arguments)]),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return Outcome(ended.value.code or 0, *capture.readouterr())
