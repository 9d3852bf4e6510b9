"""The results of runs, sweeps, searches and reproductions at the terminal."""

from typing import Any

from chicago_env.records.events import printable
from chicago_lab.reports.page import interval, percent
from chicago_lab.terminal.standings import print_results, print_tables

_MOST_TRIALS = 10
_VERDICTS = {
    "identical": "Identical: the weights and the results match bit for bit.",
    "agrees": "Not identical, but the results agree within their intervals.",
    "differs": "The results differ by more than their intervals allow.",
}


def print_run(results: dict[str, Any], times: dict[str, Any] | None = None) -> None:
    if results.get("kind") == "sweep":
        print_tables(_sweep_tables(results))
        return
    if results.get("kind") == "tune":
        print_tables({"The best trials": _trial_rows(results)})
        print(f"\nTrial {results['best']['trial']}, whose config is best.yaml, on fresh deals:")
    print_results(results, times)


def _sweep_tables(results: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    standings = [
        {
            "agent": printable(row["agent"]),
            "seeds": len(row["runs"]),
            "win rate": percent(row["win_rate"]),
            f"95% across {results['intervals_span']}": interval(row["ci95"]),
        }
        for row in results["standings"]
    ]
    differences = [
        {
            "agent": printable(f"{row['first']} over {row['second']}"),
            "lead": percent(row["difference"]),
            "95% over deals": interval(row["ci95_deals"]),
            "95% across seeds": interval(row["ci95_seeds"]),
        }
        for row in results["differences"]
    ]
    return {"Variants": standings, "Paired differences, on shared deals": differences}


def _trial_rows(results: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"trial": trial["trial"], "win rate": percent(trial["win_rate"])}
        | {
            printable(key): f"{value:.3g}" if isinstance(value, float) else printable(str(value))
            for key, value in trial["settings"].items()
        }
        for trial in sorted(results["trials"], key=lambda t: -t["win_rate"])[:_MOST_TRIALS]
    ]


def print_reproduction(outcome: dict[str, Any]) -> None:
    print(_VERDICTS[outcome["verdict"]])
    for difference in (*outcome["changed"], *outcome["weight_differences"]):
        print(f"- {printable(difference)}")
    if not outcome["same_results"]:
        rows = [
            {"agent": printable(row["agent"])}
            | {when: _rate(row[when]) for when in ("then", "now")}
            | {"agree": "yes" if row["agrees"] else "no"}
            for row in outcome["comparison"]
        ]
        print_tables({"Win rates": rows})


def _rate(row: dict[str, Any] | None) -> str:
    return "absent" if row is None else f"{percent(row['win_rate'])} ({interval(row['ci95'])})"
