"""The dice game's odds, as plain data and as a table."""

import dataclasses
from fractions import Fraction
from typing import Any

from chicago_env.dice.odds import DiceOdds, dice_odds, simulated_odds
from chicago_env.dice.rules import DiceRulesLike

# Python refuses to print a number of more than 4,300 digits.
_MOST_BITS = 13_000


def odds(rules: DiceRulesLike = None, *, simulate: int | None = None, seed: int = 0) -> dict:
    """Return the exact odds of the dice game, as `chicago odds --json` prints them.

    - `rules`: a `DiceRules`, or a mapping of its fields.
    - `simulate`: also play this many two-player games, and set their figures beside the exact ones.
    - `seed`: fixes those games.

    The result has the `rules`; the `targets`, each with the `chance` and the `average_points` of
    one turn; the `mean_score` of a match; and the `chance_of_nothing`, which is that of hitting no
    target at all. Each figure has a `fraction` and a `decimal`, and with `simulate` also
    `simulated`.

    ```python
    import chicago_lab

    assert chicago_lab.odds()["mean_score"]["decimal"] == 7
    ```
    """
    exact = dice_odds(rules)
    figures = {
        "rules": dataclasses.asdict(exact.rules),
        "targets": [
            {
                "target": row.target,
                "chance": _figure(row.chance),
                "average_points": _figure(row.average_points),
            }
            for row in exact.targets
        ],
        "mean_score": _figure(exact.mean_score),
        "chance_of_nothing": _chance_of_nothing(exact),
    }
    if simulate is not None:
        _add_simulated(figures, simulated_odds(exact.rules, simulate, seed))
        figures["simulation"] = {"games": simulate, "players": 2, "seed": seed}
    return figures


def _figure(value: Fraction) -> dict[str, Any]:
    return {"fraction": str(value), "decimal": float(value)}


def _chance_of_nothing(exact: DiceOdds) -> dict[str, Any]:
    chance = exact.chance_of_nothing
    if chance.denominator.bit_length() <= _MOST_BITS:
        return _figure(chance)
    once = dice_odds(dataclasses.replace(exact.rules, games=1)).chance_of_nothing
    return {"fraction": f"({once})^{exact.rules.games}", "decimal": float(chance)}


def _add_simulated(figures: dict[str, Any], played: DiceOdds) -> None:
    for row, seen in zip(figures["targets"], played.targets, strict=True):
        row["chance"]["simulated"] = float(seen.chance)
        row["average_points"]["simulated"] = float(seen.average_points)
    figures["mean_score"]["simulated"] = float(played.mean_score)
    figures["chance_of_nothing"]["simulated"] = float(played.chance_of_nothing)


def odds_text(figures: dict[str, Any]) -> str:
    """The result of `odds` for a terminal. No fraction is ever cut or wrapped."""
    simulation = figures.get("simulation")
    more = ["decimal", "simulated"] if simulation else ["decimal"]
    rows = [["target", "chance", *more, "average points", *more]]
    for row in figures["targets"]:
        rows.append([str(row["target"]), *_cells(row["chance"]), *_cells(row["average_points"])])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rules = ", ".join(f"{name}={str(value).lower()}" for name, value in figures["rules"].items())
    lines = [f"One player's odds in the dice game with {rules}", ""]
    lines += ["  ".join(map(str.rjust, row, widths)) for row in rows]
    lines += [
        "",
        _sentence("Mean score", figures["mean_score"]),
        _sentence("Chance of scoring nothing (no target hit)", figures["chance_of_nothing"]),
    ]
    if figures["rules"]["games"] > 1:
        lines.append("The table is for one turn, and the two lines above for the whole match.")
    if simulation:
        lines.append("Simulated: {games:,} games of {players}, seed {seed}".format(**simulation))
    return "\n".join(lines)


def _cells(figure: dict[str, Any]) -> list[str]:
    numbers = [figure[kind] for kind in ("decimal", "simulated") if kind in figure]
    return [figure["fraction"], *(f"{n:.1e}" if 0 < abs(n) < 1e-4 else f"{n:.6f}" for n in numbers)]


def _sentence(label: str, figure: dict[str, Any]) -> str:
    fraction, decimal, *simulated = _cells(figure)
    return f"{label}: {fraction} = {decimal}" + "".join(f", simulated {n}" for n in simulated)
