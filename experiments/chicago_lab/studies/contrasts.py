"""Differences between variants: the lead of one over a like one, and each factor's effect."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from chicago_lab.statistics.intervals import (
    Stakes,
    difference_bounds,
    points_bounds,
    rounded,
    student,
)
from chicago_lab.statistics.measures import POINTS, measure_of
from chicago_lab.statistics.seeds import Contrast, Sample, across_seeds, spread_of
from chicago_lab.studies.factors import Factor, matched_pairs
from chicago_lab.studies.variants import Variant

Row = dict[str, Any]

# Beyond this many like variants, each is compared only with the first.
_MOST_FOR_ALL_PAIRS = 8


def difference(contrast: Contrast, stakes: Stakes | None = None) -> Row:
    """Of win rates or other shares, or with `stakes` of mean returns."""
    spread, most = spread_of(contrast), 2 * stakes.most if stakes else 1.0
    sizes = spread.value, spread.squares, spread.deals
    if stakes:
        over_deals = points_bounds(*sizes, 2, Stakes(stakes.award, most))
    else:
        over_deals = difference_bounds(*sizes)
    over_seeds = None
    if spread.seeds > 1:
        margin = student(spread.seeds) * spread.seed_variance**0.5
        over_seeds = rounded(np.clip([spread.value - margin, spread.value + margin], -most, most))
    value, *bounds = rounded(across_seeds(spread, over_deals, (-most, most)))
    figures = {"difference": value, "ci95": bounds}
    return figures | {"ci95_deals": rounded(over_deals), "ci95_seeds": over_seeds}


def leads(group: Mapping[str, Variant]) -> list[Row]:
    """Between variants that met the same rivals on the same deals."""
    names = list(group)
    most = len(names) - 1 if len(names) > _MOST_FOR_ALL_PAIRS else None
    pairs = itertools.islice(itertools.combinations(names, 2), most)
    return [_lead({name: group[name] for name in pair}) for pair in pairs]


def _lead(pair: Mapping[str, Variant]) -> Row:
    any_one = next(iter(pair.values()))
    lengths = [len(run.by_deal) for one in pair.values() for run in one.samples[one.measure]]
    shared = min(lengths)

    def cut(samples: Sequence[Sample]) -> list[Sample]:
        return [run._replace(by_deal=run.by_deal[:shared]) for run in samples]

    def mean(name: str) -> float:
        return float(np.mean([run.by_deal for run in cut(pair[name].samples[any_one.measure])]))

    first, second = sorted(pair, key=mean, reverse=True)
    row: Row = {"first": first, "second": second}
    row |= {"deals": shared * len(any_one.conditions["deal_seeds"])}
    row |= {"all_deals": shared == max(lengths)}
    for measure in any_one.samples:
        sides = ((1, first), (-1, second))
        contrast = [(sign, cut(pair[name].samples[measure])) for sign, name in sides]
        stakes = any_one.stakes if measure is POINTS else None
        figures = difference(contrast, stakes)
        if not any_one.is_trained:  # the only seeds are those of the deals
            seeded = [(w, [r._replace(seed=r.deal_seed) for r in runs]) for w, runs in contrast]
            figures["ci95_seeds"] = difference(seeded, stakes)["ci95_seeds"]
        row |= {"points_" * (measure is POINTS) + key: value for key, value in figures.items()}
    return row


def _weights_of_effects(
    factors: Sequence[Factor], kinds: Sequence[Any]
) -> Iterator[tuple[Row, dict[int, float]]]:
    """For each level beside a baseline, the variants' weights in the mean of its matched pairs.

    Only variants of one kind are matched, and none whose kind is None.
    """
    for factor in factors:
        for level in factor.levels[1:]:
            by_kind: dict[Any, list[tuple[int, int]]] = {}
            for one, baseline in matched_pairs(factors, factor, level):
                if kinds[one] == kinds[baseline] is not None:
                    by_kind.setdefault(kinds[one], []).append((one, baseline))
            for pairs in by_kind.values():
                counts = Counter(one for one, _ in pairs)
                counts.subtract(baseline for _, baseline in pairs)
                row = {"factor": factor.name, "level": level, "baseline": factor.levels[0]}
                weights = {index: count / len(pairs) for index, count in counts.items()}
                yield row | {"pairs": len(pairs)}, weights


def effects(factors: Sequence[Factor], variants: Sequence[Variant]) -> list[Row]:
    """On the result against all rivals. Where tables differ in size, less each one's fair share."""
    found, kinds = [], [(one.conditions["game"], one.measure) for one in variants]
    samples = [one.samples[one.measure] for one in variants]
    for kind in set(kinds):
        alike = [index for index, own in enumerate(kinds) if own == kind]
        if len({variants[index].conditions["players"] for index in alike}) > 1:
            for index in alike:
                even = variants[index].equal_result
                samples[index] = [
                    run._replace(by_deal=run.by_deal - even) for run in samples[index]
                ]
    for row, weights in _weights_of_effects(factors, kinds):
        among = [variants[index] for index in weights]
        contrast = [(weight, samples[index]) for index, weight in weights.items()]
        stakes = max((one.stakes for one in among if one.stakes), default=None)
        figures = difference(contrast, stakes)
        row |= {"game": among[0].conditions["game"], "measure": among[0].measure.key}
        found.append(row | {"effect": figures["difference"], "ci95": figures["ci95"]})
    return found


def call_effects(results: Row, call_rates: Mapping[str, list[Sample]]) -> list[Row]:
    """On the call rate, from the variants that have one."""
    rows, found = results["standings"], []
    factors = [
        Factor(**one, by_variant=[row["levels"][one["name"]] for row in rows])
        for one in results.get("factors", [])
    ]
    samples = [call_rates.get(row["agent"]) for row in rows]
    kinds = [measure_of(row) if own else None for row, own in zip(rows, samples, strict=True)]
    for row, weights in _weights_of_effects(factors, kinds):
        figures = difference([(weight, samples[index] or []) for index, weight in weights.items()])
        found.append(
            row | {"measure": "call_rate", "effect": figures["difference"], "ci95": figures["ci95"]}
        )
    return found
