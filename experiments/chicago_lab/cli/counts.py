"""Options that count games."""

import contextlib
import re

import typer


def count(given: str | int) -> int:
    """A whole number, also as 1e6 or 1,000,000."""
    text = str(given)
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        text = text.replace(",", "")
    with contextlib.suppress(ValueError):
        if float(text).is_integer():
            return int(float(text))
    raise typer.BadParameter(f"{text!r} is not a whole number")
