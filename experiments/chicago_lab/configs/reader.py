"""Reading YAML 1.2 as plain data, with the line of each key.

ruamel composes the nodes, with their lines and aliases. The values are made here: its constructors
would obey tags, read dates and 010 in their own way, and expand aliases past any limit.
"""

import io
import re
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import Reader, ReaderError
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tag import Tag

MAX_BYTES = 256 * 1024
MAX_DEPTH = 24
MAX_VALUES = 20_000

Key = tuple[str | int, ...]  # the way from the top of a document to one of its values

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS_AS_NUMBERS = {".inf": "inf", "+.inf": "inf", "-.inf": "-inf", ".nan": "nan"}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(rf"[-+]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 100
# Text pasted from a web page often has no-break spaces in its indents, and after `:` or `-`.
_PASTED_SPACES = re.compile(r"(?<![^\r\n\ufeff])[ \xa0]+|(?<=[:-])\xa0")
_STANDARD_TAG = "tag:yaml.org,2002:"
_NO_TAG, _TOO_DEEP = "?", f"a config nests at most {MAX_DEPTH} deep"
_PLAIN_TAGS = {_STANDARD_TAG + tag for tag in ("int", "float", "bool", "null", "map", "seq")}


class Document(NamedTuple):
    data: Any
    lines: dict[Key, int]  # by `folded` key


def folded(key: Key) -> Key:
    """A key as it is compared: letter case, and a dash for an underscore, make no difference."""
    return tuple(p.strip().lower().replace("-", "_") if isinstance(p, str) else p for p in key)


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def scalar(text: str) -> Any:
    """What a value without quotes means."""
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


class _Untagged(VersionedResolver):
    """Guesses no types, so that any other tag is one that the user wrote."""

    def resolve(self, *_: Any) -> Tag:
        return Tag(suffix=_NO_TAG)


class _Builder:
    def __init__(self, source: str) -> None:
        self._source, self._count = source, 0
        self.lines: dict[Key, int] = {}

    def refuse(self, node: Node, key: Key, why: str) -> ValueError:
        named = f"{dotted(key[:6])}: " if key else ""
        return ValueError(f"{self._source}, line {node.start_mark.line + 1}: {named}{why}")

    def value(self, node: Node, key: Key) -> Any:
        self.lines.setdefault(folded(key), node.start_mark.line + 1)
        self._count += 1
        if self._count > MAX_VALUES:
            why = f"a config holds at most {MAX_VALUES:,} values, with its aliases expanded"
            raise self.refuse(node, key, why)
        if len(key) > MAX_DEPTH:
            raise self.refuse(node, key, _TOO_DEEP)
        if (tag := str(node.tag)) not in (_NO_TAG, f"{_STANDARD_TAG}str", *_PLAIN_TAGS):
            shown = tag.replace(_STANDARD_TAG, "!!")
            raise self.refuse(node, key, f"the tag {shown} is not allowed; a config is plain data")
        if isinstance(node, MappingNode):
            return self._mapping(node, key)
        if not isinstance(node, ScalarNode):
            return [self.value(item, (*key, index)) for index, item in enumerate(node.value)]
        is_text = node.style is not None if tag == _NO_TAG else tag not in _PLAIN_TAGS
        return node.value if is_text else scalar(node.value)

    def _mapping(self, node: MappingNode, key: Key) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        first_seen: dict[Key, int] = {}
        for name, item in node.value:
            if not isinstance(name, ScalarNode) or str(name.tag) != _NO_TAG:
                raise self.refuse(name, key, "a key must be a plain word, with no tag")
            inner = (*key, name.value)
            if folded(inner) in first_seen:
                why = f"this key is repeated; it is first set on line {first_seen[folded(inner)]}"
                raise self.refuse(name, inner, why)
            first_seen[folded(inner)] = self.lines[folded(inner)] = name.start_mark.line + 1
            mapping[name.value] = self.value(item, inner)
        merged = mapping.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise self.refuse(node, key, "only mappings can be merged with <<")
            mapping = other | mapping
        return mapping


def read_text(text: str, source: str) -> Document:
    """`source` names the text in error messages."""
    text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)
    parser: Any = YAML(typ="safe", pure=True)
    parser.Resolver, parser.max_depth, builder = _Untagged, MAX_DEPTH + 1, _Builder(source)
    parser.composer.warn_double_anchors = False
    try:
        nodes = list(parser.compose_all(text))
        for extra in (node for node in nodes[1:] if builder.value(node, ()) is not None):
            raise builder.refuse(extra, (), "a config is one document; remove the '---' above")
        return Document(builder.value(nodes[0], ()) if nodes else None, builder.lines)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        why = " ".join(filter(None, (error.context, error.problem)))
        if error.context_mark is not None and error.context_mark.line != mark.line:
            why += f" (from line {error.context_mark.line + 1})"
        if "\\t" in why:
            why = "YAML is indented with spaces, and this line has a tab"
        elif "'`'" in why:
            why = "YAML has no backticks; if this was pasted, remove the ``` lines around it"
        elif "max_depth" in why:
            why = _TOO_DEEP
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
    try:
        encoding = Reader(content).encoding
    except ReaderError as error:
        # Its position counts characters once the bytes are decoded, and bytes until then.
        codec = "utf-8" if error.encoding == "unicode" else "latin-1"
        line = content.decode(codec, "replace").count("\n", 0, error.position) + 1
        raise ValueError(
            f"{path}, line {line}: this is not plain UTF-8 text ({error.reason}); save it as UTF-8"
        ) from None
    return read_text(content.decode(str(encoding)), str(path))


class _Representer(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> ScalarNode:
        """Quoted wherever `read_text` would take the bare text for something else."""
        misread = scalar(data) != data or not data.isprintable()
        return self.represent_scalar(f"{_STANDARD_TAG}str", data, '"' if misread else None)


_Representer.add_representer(str, _Representer.represent_str)


def as_yaml(data: Any) -> str:
    writer: Any = YAML(typ="safe", pure=True)
    writer.Representer, writer.default_flow_style, writer.width = _Representer, False, 2**30
    writer.sort_base_mapping_type_on_output = False
    text = io.StringIO()
    writer.dump(data, text)
    return text.getvalue()
