"""A study's factors, which are the config keys that differ between its variants."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from chicago_lab.studies.runs import Settings
from chicago_lab.tournaments.summary import rules_phrase

_MOST_KEYS_NAMED = 2


class Factor(NamedTuple):
    """Keys that always change together are one factor, since no result can tell them apart."""

    name: str
    keys: list[str]
    levels: list[str]  # the baseline first
    by_variant: list[str | None]  # None where the keys do not apply, as under another learner

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "keys": self.keys, "levels": self.levels}


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(as_text, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def varying_keys(variants: Sequence[Settings]) -> list[str]:
    """A key counts only if it differs between two variants that both have it."""
    values = defaultdict(set)
    for settings in variants:
        for key, value in settings.items():
            values[key].add(as_text(value))
    return [key for key, texts in values.items() if len(texts) > 1]


def _level(keys: list[str], settings: Settings) -> str | None:
    if keys[0] not in settings:
        return None
    return " + ".join(as_text(settings[key]) for key in keys[:_MOST_KEYS_NAMED])


def _preset(settings: Settings, other_keys: set[str]) -> str:
    def rules(keys: Iterable[str]) -> dict[str, Any]:
        return {k.removeprefix("rules."): settings.get(k) for k in keys if k.startswith("rules.")}

    return rules_phrase(settings["game"], rules(settings), leaving_out=rules(other_keys))


def factors_of(variants: Sequence[Settings]) -> list[Factor]:
    keys, together = varying_keys(variants), defaultdict(list)
    for key in keys:
        texts = [as_text(settings[key]) if key in settings else None for settings in variants]
        together[tuple(None if text is None else texts.index(text) for text in texts)].append(key)
    words = [key.rpartition(".")[2] for key in keys]
    short = {
        key: word if words.count(word) == 1 else key for key, word in zip(keys, words, strict=True)
    }
    several = [group for group in together.values() if len(group) > 1]
    presets = [group for group in several if all(key.startswith("rules.") for key in group)]
    factors = []
    for group in together.values():
        name = " + ".join(short[key] for key in group[:_MOST_KEYS_NAMED])
        name += f" + {len(group) - _MOST_KEYS_NAMED} more" * (len(group) > _MOST_KEYS_NAMED)
        by_variant = [_level(group, settings) for settings in variants]
        if presets == [group] and None not in by_variant:
            name, by_variant = "rules", [_preset(own, {*keys} - {*group}) for own in variants]
        pairs = zip(by_variant, variants, strict=True)
        values = {level: settings[group[0]] for level, settings in pairs if level is not None}
        numeric = len(group) == 1 and all(
            isinstance(value, int | float) for value in values.values()
        )
        levels = sorted(values, key=values.__getitem__) if numeric else list(values)
        factors.append(Factor(name, group, levels, by_variant))
    return factors


def matched_pairs(
    factors: Sequence[Factor], factor: Factor, level: str
) -> Iterator[tuple[int, int]]:
    """Each variant at this level, with each one at the baseline that is otherwise like it."""
    others = [other.by_variant for other in factors if other is not factor]
    changed, baselines = (
        [index for index, own in enumerate(factor.by_variant) if own == wanted]
        for wanted in (level, factor.levels[0])
    )
    for one, baseline in itertools.product(changed, baselines):
        if all(len({levels[one], levels[baseline]} - {None}) < 2 for levels in others):
            yield one, baseline
