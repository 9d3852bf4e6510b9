"""Names cut to fit a narrow place, without losing what tells them apart."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.text import Text

# A number or a run of letters. Scripts that are written without spaces go letter by letter.
_WORD = re.compile(r"\d{1,8}(?:\.\d{1,6})?|[^\W\d_\u2e80-\uffff]{1,12}|.", re.DOTALL)


def columns_of(text: str) -> int:
    """How wide a text is in a terminal, its colour codes aside."""
    return Text.from_ansi(text).cell_len


def short_labels(names: Sequence[str], width: int, gap: str = "…") -> list[str]:
    """Each name in at most `width` columns, with `gap` for what is left out.

    Names that differ get labels that differ. Where no cut achieves that, they are numbered.
    """
    words = {name: _WORD.findall(name) for name in names}
    forks = _forks(words)
    labels = {name: _cut(words[name], forks[name], width, gap) for name in words}
    uses, taken = Counter(labels.values()), set(labels.values())
    for number, (name, label) in enumerate(list(labels.items()), 1):
        while labels[name] != name and uses[label] > 1 and labels[name] in taken:
            mark = f" #{number}"
            labels[name] = _cut(words[name], forks[name], width - len(mark), gap) + mark
            number += len(words)
        taken.add(labels[name])
    return [labels[name] for name in names]


def _forks(words: dict[str, list[str]]) -> dict[str, list[int]]:
    """For each name, the places at which it first differs from some other."""
    tree: dict[str, Any] = {}
    paths: dict[str, list[dict[str, Any]]] = {}
    for name, own in words.items():
        node, paths[name] = tree, []
        for word in (*own, ""):
            paths[name].append(node)
            node = node.setdefault(word, {})
    return {
        name: [place for place, node in enumerate(path[:-1]) if len(node) > 1]
        for name, path in paths.items()
    }


def _cut(words: list[str], forks: list[int], width: int, gap: str) -> str:
    if cell_len(whole := "".join(words)) <= width:
        return whole
    # The words that differ come first. Then the name's start, their keys, and what lies near.
    anchors = [*reversed(forks), 0, len(words) - 1]
    keys = [fork - back for fork in reversed(forks) for back in (1, 2)]
    near = [at + side * far for far in range(width) for at in anchors for side in (1, -1)]
    kept: set[int] = set()
    for place in dict.fromkeys([*anchors[:-1], *keys, *near]):
        joins = place in anchors or bool({place - 1, place + 1} & kept)
        if joins and 0 <= place < len(words):
            kept.add(place)
            if cell_len(_joined(words, kept, gap)) > width:
                kept.remove(place)
    if kept & {*forks, 0}:
        return _joined(words, kept, gap)
    return set_cell_size(whole, max(width - cell_len(gap), 0)).rstrip() + gap


def _joined(words: list[str], kept: set[int], gap: str) -> str:
    parts = [gap * (at > 0 and at - 1 not in kept) + words[at] for at in sorted(kept)]
    return "".join(parts) + gap * (len(words) - 1 not in kept)
