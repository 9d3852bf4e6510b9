"""What is said and shown of a searching best response: its figure, and where the leaks are."""

from pathlib import Path
from typing import Any

from chicago_env.cards.moves import move_name
from chicago_env.records import Record
from chicago_lab.reports.page import Section, paragraphs, table_html
from chicago_lab.reports.tables import Cell, Table
from chicago_lab.reports.tournament_tables import DECISION_TITLES
from chicago_lab.statistics.measures import POINTS, WIN_RATE, measure_of
from chicago_lab.storage import layout
from chicago_lab.tournaments.summary import count, listed, table_phrase
from chicago_lab.web.replay.page import step_before, write_replay

Row = dict[str, Any]

_COLUMNS = DECISION_TITLES | {"all": "all"}
# Above this share of searches, the guesses say more about slips than about the policy.
_MANY_UNEXPLAINED = 0.05


def estimate_phrase(adjusted: Row) -> str:
    """As in `wins 58.0% (56.5 to 59.5%)`."""
    measure = POINTS if POINTS.key in adjusted else WIN_RATE
    return measure.phrase(adjusted | {measure.bounds_key: adjusted["ci95"]}, with_interval=True)


def lower_bound(results: Row) -> str:
    least, most = results["share_on_small_games"]
    return (
        f"Each figure is a lower bound. On the small games this attack finds {100 * least:.0f} to "
        f"{most:.0%} of the exact exploitability, and on a larger one it is likely to find less."
    )


def sentences(results: Row) -> list[str]:
    row, beliefs = results["best_response"], results["beliefs"]
    measure, table = measure_of(row), table_phrase(results | {"game": "cards"})
    kinds = listed(_COLUMNS[decision] for decision in results["decisions"])
    said = [
        f"By the prices of its moves, a search over {kinds} {estimate_phrase(row['adjusted'])} "
        f"against {results['agent']}, where a fair share is "
        f"{measure.text(measure.even(results['players']))}. {lower_bound(results)}",
        f"Counted over its {count(row['games'], 'game')} ({table}, seed {results['seed']}), it "
        f"{measure.phrase(row, with_interval=True)}. With its moves priced on the real cards, "
        f"which is noisier but needs no beliefs, it {estimate_phrase(results['on_real_cards'])}.",
    ]
    if beliefs["searches"]:
        said.append(
            f"It made {results['changes_per_game']:.1f} moves a game that the agent does not "
            "always make. A search had "
            f"{count(results['samples'], 'sample')}, whose effective number had a median of "
            f"{beliefs['median_effective_size']:,.0f} and was under "
            f"{beliefs['tenth_percentile_effective_size']:,.0f} one time in ten."
        )
    if beliefs["unexplained"] > _MANY_UNEXPLAINED:
        said.append(
            f"In {beliefs['unexplained']:.0%} of its searches no sample explained all that the "
            "rivals had done, so their prices may be off. More --samples help, unless the agent "
            "does not play as its probabilities say."
        )
    if results["only_sampled"]:
        said.append(
            "The agent gives no probabilities, so one sampled move stood for them each time that "
            "it was asked. If it samples its moves, the beliefs are an approximation."
        )
    return said


def _scale(results: Row) -> tuple[int, int, str]:
    """The factor and the decimals with which gains are shown, and their unit."""
    if measure_of(results["best_response"]) is POINTS:
        return 1, 3, "points a game"
    return 100, 1, "percentage points of the chance of winning"


def _band(leaks: Row) -> str:
    low, high = leaks["from"], leaks["below"]
    if low is None:
        return "any" if high is None else f"under {high}"
    return f"{low} or more" if high is None else f"{low} to {high - 1}"


def leak_table(results: Row) -> Table:
    factor, digits, unit = _scale(results)

    def cell(gain: Row) -> Cell:
        mean, *bounds = (f"{factor * x:+z.{digits}f}" for x in (gain["mean"], *gain["ci95"]))
        return Cell(mean, " to ".join(bounds))

    keys, bands = [*results["decisions"], "all"], results["leaks_by_score"]
    rows = [
        [Cell(_band(leaks)), *(cell(leaks[key]) for key in keys)]
        for leaks in [*bands * (len(bands) > 1), results["leaks"]]
    ]
    note = (
        f"What the search gains over the agent's own moves in a game, in {unit}, with 95% "
        "intervals. A move that prepares a later one can show a loss, which that one makes up."
    )
    return Table("Leaks, at least", ["its score", *(_COLUMNS[key] for key in keys)], rows, note)


def _costliest(folder: Path, results: Row, prefix: str) -> Table:
    """It writes a replay page beside each game's record."""
    (factor, digits, unit), rows = _scale(results), []
    for change in results["costliest"]:
        path = folder / layout.RECORDS / layout.record_name(change["game"])
        record = Record.load(path)
        page = write_replay(record, path.with_suffix(".html"), seat=change["seat"], overwrite=True)
        moment = [moment for moment in record.moments() if moment.asked][change["move"]]
        view, link = moment.asked, f"{prefix}{layout.RECORDS}/{page.name}"
        place = f"game {change['game'] + 1}, round {view.round}"
        rows.append(
            [
                Cell(place, link=link, anchor=str(step_before(record, change["move"]))),
                Cell(" to ".join(map(str, view.scores[view.seat :] + view.scores[: view.seat]))),
                Cell(" ".join(view.hand)),
                Cell(move_name(view.hand, change["usual"], view.phase)),
                Cell(str(moment.move)),
                Cell(f"{factor * change['gain']:+.{digits}f}"),
            ]
        )
    columns = ["replay", "scores", "hand", "the agent's move", "the search's", "gain"]
    note = (
        f"Gains are in {unit}, and the largest of many noisy prices overstate a little. Of an "
        "agent that mixes, the likeliest other move is shown."
    )
    return Table("The costliest positions", columns, rows, note, minor=("scores",))


def sections(folder: Path, results: Row, prefix: str = "") -> list[Section]:
    """`prefix` leads from the page to `folder`."""
    verdict, *rest = sentences(results)
    leaks = [table_html(leak_table(results)), paragraphs([lower_bound(results)], "note")]
    found = [
        Section(
            "The searching best response", [paragraphs([verdict], "verdict"), paragraphs(rest)]
        ),
        Section("Leaks", leaks),
    ]
    costliest = _costliest(folder, results, prefix)
    return found + [Section(costliest.title, [table_html(costliest)])] * bool(costliest.rows)
