"""Reading YAML 1.2 as plain data, with the line of each key.

The data is built from the parser's events, so no tag can construct anything, and the limits apply
before an alias is expanded.
"""

import codecs
import copy
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

MAX_BYTES = 256 * 1024
MAX_DEPTH = 24
MAX_VALUES = 20_000

Key = tuple[str | int, ...]  # the way from the top of a document to one of its values

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS_AS_NUMBERS = {".inf": "inf", "+.inf": "inf", "-.inf": "-inf", ".nan": "nan"}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(rf"[-+]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 100
_STANDARD_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_STANDARD_TAG + tag for tag in ("int", "float", "bool", "null", "map", "seq")}


class Document(NamedTuple):
    data: Any
    lines: dict[Key, int]  # by `folded` key


def folded(key: Key) -> Key:
    """A key as it is compared: letter case, and a dash for an underscore, make no difference."""
    return tuple(p.strip().lower().replace("-", "_") if isinstance(p, str) else p for p in key)


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def _scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if text.lower() in _WORDS_AS_NUMBERS:
        return float(_WORDS_AS_NUMBERS[text.lower()])
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        return text
    if text.lstrip("+-").replace("_", "").isdigit():
        return int(text)
    number = float(text)
    is_count = "e" in text.lower() and number.is_integer() and abs(number) < 2**53
    return int(number) if is_count else number


class _Builder:
    def __init__(self, stream: Iterator[Any], source: str) -> None:
        self._events, self._source = stream, source
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # with its size and height
        self._count = self._deepest = 0
        self.lines: dict[Key, int] = {}

    def _refuse(self, event: Any, key: Key, why: str) -> ValueError:
        named = f"{dotted(key[:6])}: " if key else ""
        return ValueError(f"{self._source}, line {event.start_mark.line + 1}: {named}{why}")

    def document(self) -> Any:
        found = []
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                found.append(self._value(next(self._events), ()))
                if len(found) > 1 and found[-1] is not None:
                    raise self._refuse(event, (), "a config is one document; remove this '---'")
        return found[0] if found else None

    def _grow(self, event: Any, key: Key, size: int, height: int) -> None:
        self._count += size
        self._deepest = max(self._deepest, len(key) + height)
        if self._count > MAX_VALUES:
            why = f"a config holds at most {MAX_VALUES:,} values, with its aliases expanded"
            raise self._refuse(event, key, why)
        if self._deepest > MAX_DEPTH:
            raise self._refuse(event, key, f"a config nests at most {MAX_DEPTH} deep")

    def _value(self, event: Any, key: Key) -> Any:
        self.lines.setdefault(folded(key), event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._refuse(event, key, f"the alias *{event.anchor} has no anchor above it")
            value, size, height = self._anchors[event.anchor]
            self._grow(event, key, size, height)
            return copy.deepcopy(value)
        tag = None if event.tag is None else str(event.tag)
        if tag not in (None, f"{_STANDARD_TAG}str", *_PLAIN_TAGS):
            shown = str(tag).replace(_STANDARD_TAG, "!!")
            raise self._refuse(
                event, key, f"the tag {shown} is not allowed; a config is plain data"
            )
        count, deepest, self._deepest = self._count, self._deepest, 0
        self._grow(event, key, 1, 0)
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(key)
        elif isinstance(event, events.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self._events), events.SequenceEndEvent):
                value.append(self._value(item, (*key, len(value))))
        else:
            is_text = event.style is not None if tag is None else tag not in _PLAIN_TAGS
            value = event.value if is_text else _scalar(event.value)
        if event.anchor is not None:
            self._anchors[event.anchor] = value, self._count - count, self._deepest - len(key)
        self._deepest = max(deepest, self._deepest)
        return value

    def _mapping(self, key: Key) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        first_seen: dict[Key, int] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent) or event.tag is not None:
                raise self._refuse(event, key, "a key must be a plain word, with no tag")
            inner, line = (*key, event.value), event.start_mark.line + 1
            if folded(inner) in first_seen:
                why = f"this key is repeated; it is first set on line {first_seen[folded(inner)]}"
                raise self._refuse(event, inner, why)
            first_seen[folded(inner)] = self.lines[folded(inner)] = line
            mapping[event.value] = self._value(next(self._events), inner)
            if event.value == "<<":
                merged = mapping.pop("<<")
                for other in merged if isinstance(merged, list) else [merged]:
                    if not isinstance(other, dict):
                        raise self._refuse(event, key, "only mappings can be merged with <<")
                    mapping = other | mapping
        return mapping


def read_text(text: str, source: str) -> Document:
    """`source` names the text in error messages."""
    builder = _Builder(YAML(typ="safe", pure=True).parse(text), source)
    try:
        return Document(builder.document(), builder.lines)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        why = " ".join(filter(None, (error.context, error.problem)))
        if error.context_mark is not None and error.context_mark.line != mark.line:
            why += f" (from line {error.context_mark.line + 1})"
        if "\\t" in why:
            why = "YAML is indented with spaces, and this line has a tab"
        elif "escape" in why:
            why += "; put a Windows path in single quotes, or in none"
        raise ValueError(f"{source}, line {mark.line + 1}: {why}") from None
    except (YAMLError, AssertionError) as error:  # such as a control character
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise ValueError(f"{source}, line {line}: {str(error).splitlines()[0]}") from None


def read_file(path: Path) -> Document:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"{path} is larger than a config may be, which is {MAX_BYTES // 1024} KB")
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}, line {line}: this is not UTF-8 text; save it as UTF-8") from None
    text = re.sub(r"\r\n?", "\n", text)
    # Text pasted from a web page is often indented with no-break spaces.
    text = re.sub(r"(?m)^[ \xa0]+|(?<=[:-])\xa0", lambda found: " " * len(found[0]), text)
    return read_text(text, str(path))


def as_yaml(data: Any) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.representer.ignore_aliases = lambda _: True
    writer.default_flow_style, writer.width = False, 4096
    writer.dump(data, text)
    return text.getvalue()
