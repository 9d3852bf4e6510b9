"""CSV files that a spreadsheet opens without running anything in them."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def _as_text(value: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from reading a user's text as a formula."""
    risky = isinstance(value, str) and value.lstrip(" ")[:1] in tuple("=+-@\t\r\n")
    return f"'{value}" if risky else value


def csv_line(values: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, values))
    return line.getvalue().removesuffix("\r\n")


def csv_table(rows: Sequence[Mapping[str, Any]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines: list[list[Any]] = [columns, *([row.get(column) for column in columns] for row in rows)]
    return "".join(csv_line(line) + "\n" for line in lines)
