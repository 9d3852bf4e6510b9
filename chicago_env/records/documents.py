"""Versioned JSON files: laid out for reading, and checked on the way back in."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from chicago_env.checks import suggestion, whole_number
from chicago_env.files import claim_file, write_atomically

MAX_BYTES = 32 * 2**20
MAX_NESTING = 16
MAX_TEXT = 1_000_000  # characters in one string
# Counted before parsing, since millions of tiny values take far more memory than their text does.
_MOST_MARKS = {
    "lists and objects": ("[{", 10**6),
    "fields": (":", 10**6),
    "values": (",", 4 * 10**6),
}


def document_text(document: Any, indent: str = "") -> str:
    """JSON with a line for each field of the document, and for each object in a list."""
    inner = indent + "  "
    if isinstance(document, dict) and "format" in document:
        lines = [f'{inner}"{key}": {document_text(item, inner)}' for key, item in document.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(document, list) and document and isinstance(document[0], dict):
        return "[\n" + ",\n".join(inner + document_text(item) for item in document) + f"\n{indent}]"
    # A path that is not UTF-8 holds lone surrogates, which only an escape can carry.
    return json.dumps(document, ensure_ascii=False).encode(errors="backslashreplace").decode()


def write_new(path: Path, text: str, overwrite: bool) -> Path:
    """Write a file and any folders that it needs. An existing file is replaced only on request."""
    with claim_file(path, overwrite, wait=True):
        write_atomically(path, text)
    return path


def read_document(path: Path) -> Any:
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise FileNotFoundError(f"{path} {problem}")
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        return parse_document(data)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def parse_document(text: str | bytes) -> Any:
    """Bytes may be UTF-8, UTF-16 or UTF-32, with a byte-order mark or without."""
    if len(text) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 2**20} MiB")
    for what, (marks, most) in _MOST_MARKS.items():
        if sum(map(text.count, marks if isinstance(text, str) else marks.encode())) > most:  # type: ignore[arg-type]
            raise ValueError(f"it is over the limit of {most:,} {what}")
    try:
        plain = text.removeprefix("\ufeff") if isinstance(text, str) else text
        document = json.loads(plain, object_pairs_hook=_without_repeats)
        _check_sizes(document)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        fence = error.doc.startswith("```", error.pos)
        why = "remove the ``` lines around it" if fence else error.msg
        raise ValueError(f"it is not valid JSON ({where}: {why})") from None
    except UnicodeDecodeError:
        raise ValueError("it is not JSON text; if you edited it, save it as UTF-8") from None
    except RecursionError:
        raise ValueError(f"its JSON is nested too deeply; the limit is {MAX_NESTING}") from None
    return document


def _check_sizes(document: Any) -> None:
    level = [document]
    for _ in range(MAX_NESTING + 1):
        if max((len(item) for item in level if type(item) is str), default=0) > MAX_TEXT:
            raise ValueError(f"a text in it is over the limit of {MAX_TEXT:,} characters")
        if not (holders := [item for item in level if type(item) in (dict, list)]):
            return
        level = []
        for holder in holders:
            level += [*holder, *holder.values()] if type(holder) is dict else holder
    raise RecursionError


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key.lower() in found:
            raise ValueError(f"the field {key!r:.60} is repeated")
        found[key.lower()] = value
    return found


def check_format(document: Any, name: str, newest: int) -> None:
    found = document.get("format") if isinstance(document, dict) else None
    if str(found).lower() != name:
        raise ValueError(f'it is not a {name} file, which has the field "format": "{name}"')
    version = whole_number("version", document.get("version"), 1)
    if version > newest:
        raise ValueError(
            f"it is version {version} of the {name} format, and this release reads up to "
            f"version {newest}; upgrade chicago-lab"
        )


def check_fields(what: str, value: Any, needed: Collection[str], optional: Collection[str]) -> None:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object with {', '.join(needed)}, not {value!r:.60}")
    for key in value:
        if key not in needed and key not in optional:
            hint = suggestion(key, [*needed, *optional])
            raise ValueError(f"{what} has the unknown field {key!r:.60}; {hint}")
    for key in needed:
        if key not in value:
            raise ValueError(f"{what} lacks the field {key!r}")
