"""The `results.json` of a sweep, or of a study of any finished runs."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from chicago_lab.statistics.measures import measure_of, merit
from chicago_lab.storage import layout
from chicago_lab.studies.contrasts import effects, leads
from chicago_lab.studies.factors import Factor, as_text, factors_of, varying_keys
from chicago_lab.studies.runs import AgentNames, Found, Run, Settings, leaving_out_if_damaged
from chicago_lab.studies.variants import Variant
from chicago_lab.tournaments.plan import distinct

Row = dict[str, Any]


def sweep_results(folders: Mapping[str, Sequence[Path]], top: Path) -> Row:
    """From the folders of each variant's runs."""
    names = AgentNames()
    variants = [Variant(list(map(Run, own)), names) for own in folders.values()]
    return _results("sweep", variants, list(folders), top, names.cautions)


def study_results(found: Found, top: Path) -> Row:
    names, cautions = AgentNames(), list(found.cautions)
    settings: dict[Run, Settings] = {}
    for run in found.runs:
        with leaving_out_if_damaged(run.folder, cautions):
            _ = run.deals
            settings[run] = run.settings(names)
    if not settings:
        raise ValueError(" ".join(["there is no finished run to report on.", *cautions]))
    keys = varying_keys(list(settings.values()))
    pools: dict[str, dict[int, Run]] = defaultdict(dict)
    for run, own in settings.items():
        pool = pools[json.dumps([key in own and as_text(own[key]) for key in keys])]
        if (first := pool.setdefault(run.seed, run)) is not run:
            repeats = f"it repeats the settings and the seed of {first.folder}"
            cautions.append(f"{run.folder} is left out, since {repeats}.")
    variants = [Variant([pool[seed] for seed in sorted(pool)], names) for pool in pools.values()]
    given = [
        next(filter(None, (found.variant_names.get(run.folder) for run in one.runs)), None)
        for one in variants
    ]
    named = list(filter(None, given)) if len({*given} - {None}) == len(given) else []
    return _results("study", variants, named, top, cautions + names.cautions)


def _levels(factors: list[Factor], index: int) -> dict[str, str | None]:
    return {factor.name: factor.by_variant[index] for factor in factors}


def _name(variant: Variant, levels: dict[str, str | None]) -> str:
    shown = (f"{name}={level}" for name, level in levels.items() if level is not None)
    return ", ".join(shown) or variant.entrants[0]


def _results(
    kind: str, variants: list[Variant], names: list[str], top: Path, cautions: list[str]
) -> Row:
    factors = factors_of([one.settings for one in variants])
    keys = [key for factor in factors for key in factor.keys]
    names = names or distinct([_name(one, _levels(factors, at)) for at, one in enumerate(variants)])
    groups: dict[str, dict[str, Variant]] = defaultdict(dict)
    standings = []
    for index, (name, one) in enumerate(zip(names, variants, strict=True)):
        groups[one.likeness][name] = one
        standings.append(
            {"agent": name}
            | one.standing(top)
            | {"group": list(groups).index(one.likeness), "levels": _levels(factors, index)}
            | {"settings": {key: one.settings[key] for key in keys if key in one.settings}}
        )
    trained_often = any(one.is_trained and len(one.runs) > 1 for one in variants)
    return {
        "version": layout.SWEEP_VERSION,
        "kind": kind,
        "seeds": list(dict.fromkeys(run.seed for one in variants for run in one.runs)),
        "intervals_span": "seeds and deals" if trained_often else "deals",
        "standings": sorted(standings, key=lambda row: (measure_of(row).key, -merit(row))),
        "differences": [lead for group in groups.values() for lead in leads(group)],
        "factors": [factor.describe() for factor in factors],
        "effects": effects(factors, variants),
        "cautions": cautions,
    }
