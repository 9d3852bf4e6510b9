"""The results of runs, sweeps, searches and reproductions at the terminal."""

from typing import Any

from chicago_env.events import printable
from chicago_lab.reports import attack, search_tables, study_tables, study_text
from chicago_lab.reports.tables import Table
from chicago_lab.statistics.measures import measure_of
from chicago_lab.storage.results import STUDIES
from chicago_lab.terminal.standings import print_results, print_table, say

_MOST_TRIALS = 10
_VERDICTS = {
    "identical": "Identical: the weights and the results match bit for bit.",
    "agrees": "Not identical, but the results agree within their intervals.",
    "differs": "The results differ by more than their intervals allow.",
}


def print_run(results: dict[str, Any], times: dict[str, Any] | None = None) -> None:
    if results.get("kind") == "attack":
        print_table(attack.leak_table(results))
        say(*attack.sentences(results))
        return
    if results.get("kind") in STUDIES:
        for rows in study_tables.kinds(results):
            print_table(study_tables.variants(results, rows))
            say(*study_text.mishaps(rows))
            for table in (study_tables.factor_key, study_tables.effects, study_tables.leads):
                print_table(table(results, rows))
        say(*study_text.cautions(results))
        return
    if results.get("kind") == "tune":
        print_table(search_tables.trials(results, {}, _MOST_TRIALS))
        say(search_tables.verdict(results), *search_tables.mishaps(results))
        print(f"\nTrial {results['best']['trial']} on fresh deals:")
    print_results(results, times)


def print_reproduction(outcome: dict[str, Any]) -> None:
    print(_VERDICTS[outcome["verdict"]])
    for difference in (*outcome["changed"], *outcome["weight_differences"]):
        print(f"- {printable(difference)}")
    if not outcome["same_results"]:
        rows = [
            {"agent": row["agent"]}
            | {when: _figure(row[when]) for when in ("then", "now")}
            | {"agree": "yes" if row["agrees"] else "no"}
            for row in outcome["comparison"]
        ]
        print_table(Table.of("Then and now, with 95% intervals", rows))


def _figure(row: dict[str, Any] | None) -> str:
    return "absent" if row is None else measure_of(row).quoted(row)
