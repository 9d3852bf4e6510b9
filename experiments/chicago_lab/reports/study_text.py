"""The titles, captions and warnings of a study's tables."""

from typing import Any

from chicago_lab.reports.tournament_tables import RETURNS
from chicago_lab.statistics.measures import POINTS, measure_of, percent
from chicago_lab.tournaments.summary import count, listed, rules_phrase
from chicago_lab.tournaments.verdicts import LUCK

Row = dict[str, Any]

_FIRST_RELEASE = (
    "These results are from the first release. They name no rivals, and an interval across seeds "
    "leaves out the luck of the deals. To sum up the same runs anew, give 'chicago report' this "
    "folder and --out."
)


def differ(rows: list[Row], key: str) -> bool:
    return any(row.get(key) != rows[0].get(key) for row in rows)


def rivals_of(row: Row) -> list[str]:
    return [one["rival"] for one in row.get("rivals", [])]


def is_trained(row: Row) -> bool:
    """Before version 3 a sweep did not say, but only untrained runs had deals of their own."""
    return row.get("trained", len(row.get("deal_seeds", ())) <= 1)


def seeds_of(row: Row) -> list[int]:
    return [run["seed"] for run in row["runs"]]


def title(results: Row, rows: list[Row]) -> str:
    first = rows[0]
    if results["version"] == 1:
        return "Win rate in the closing tournament"
    whose = "each variant" if differ(rows, "entrant") else first["entrant"]
    same_rivals = all(rivals_of(row) == rivals_of(first) for row in rows)
    rivals = listed(rivals_of(first)) if same_rivals else "its own rivals"
    every_rule = {rule for row in rows for rule in row["rules"]}
    varying = {rule for rule in every_rule if differ([row["rules"] for row in rows], rule)}
    rules = rules_phrase(first["game"], first["rules"], leaving_out=varying)
    players = f"{first['players']} players, " * (not differ(rows, "players"))
    table = players + rules + ", but for those that vary" * bool(varying)
    return f"{measure_of(first).title.capitalize()} of {whose} against {rivals}; {table}"


def _seeds(results: Row, rows: list[Row]) -> str:
    seeds, trained = seeds_of(rows[0]), [row for row in rows if is_trained(row)]
    alike = all(seeds_of(row) == seeds for row in rows) and len(trained) in (0, len(rows))
    if results["version"] == 1:
        span = results["intervals_span"]
        return f"Over the seeds {listed(seeds)}, with 95% intervals across {span}."
    if not alike:
        return (
            "Means over each variant's runs, with 95% intervals. These span training seeds only "
            "where a variant was trained several times, and otherwise only deals."
        )
    if not trained:
        which = f"deal seeds {listed(seeds)}" if len(seeds) > 1 else f"deal seed {seeds[0]}"
        return (
            f"Nothing was trained here, so the 95% intervals span only the deals, of the {which}."
        )
    if len(seeds) == 1:
        return f"Training seed {seeds[0]} alone, with 95% intervals across deals."
    return (
        f"Means over the training seeds {listed(seeds)}, with 95% intervals across seeds and deals."
    )


def method(results: Row, rows: list[Row]) -> str:
    first, sentences = rows[0], [_seeds(results, rows)]
    if results["version"] == 1:
        return sentences[0]
    games = sorted({one["games"] for row in rows for one in row["rivals"]})
    by_seat = any(row["format"] == "round_robin" and row["players"] > 2 for row in rows)
    played = f"{games[0]:,} to " * (len(games) > 1) + count(games[-1], "game")
    deals = ", on duplicate deals" if first["duplicate"] else ", on separate deals"
    if len(first["deal_seeds"]) == 1 and is_trained(first) and not differ(rows, "deal_seeds"):
        deals += f" of seed {first['deal_seeds'][0]}"
    sentences.append(
        f"Each rival's figure rests on {played}{deals * (not differ(rows, 'duplicate'))}."
    )
    if any(" + " in rival for row in rows for rival in rivals_of(row)):
        sentences.append("Rivals joined by + sat at one table.")
    if by_seat:
        sentences.append("A game counts once for each seat that the variant had.")
    if (
        differ(rows, "players")
        or differ(rows, "rules")
        or len({*map(tuple, map(rivals_of, rows))}) > 1
    ):
        sentences.append(
            "Each cell is against its own rival, under its own rules and beside its own fair "
            "share, so a higher one does not mean that its policy would beat the others."
        )
    if measure_of(first) is POINTS:
        sentences.append(RETURNS)
    elif not differ(rows, "players"):
        decided = " of the games that had a winner" * any(row["truncated"] for row in rows)
        sentences.append(f"A fair share is {percent(1 / first['players'])}{decided}.")
    return " ".join(sentences)


def mishaps(rows: list[Row]) -> list[str]:
    sentences = [LUCK] if rows[0].get("game") == "dice" else []
    for row in rows:
        by_seat = row.get("format") == "round_robin" and row["players"] > len(rivals_of(row)) + 1
        name, games = row["agent"], count(row["games"], "seat" if by_seat else "game")
        if row.get("forfeits"):
            sentences.append(f"{name} forfeited {row['forfeits']:,} of its {games}.")
        if row.get("rival_forfeits"):
            forfeited = count(row["rival_forfeits"], "game")
            sentences.append(f"The rivals of {name} forfeited {forfeited}.")
        if row.get("fallbacks"):
            sentences.append(f"A fallback made {count(row['fallbacks'], 'move')} for {name}.")
        if row.get("truncated"):
            cut = row["truncated"]
            sentences.append(f"{name} had {cut:,} of its {games} truncated, with no winner.")
    if any(row.get("sequential") for row in rows):
        whose = "the intervals of leads and effects" if "levels" in rows[0] else "the intervals"
        sentences.append(f"A sequential test could stop these runs early, which {whose} ignore.")
    return sentences


def cautions(results: Row) -> list[str]:
    """What cannot be compared, and why."""
    if results["version"] == 1:
        return [_FIRST_RELEASE]
    sentences = list(results.get("cautions", []))
    if len({(row["game"], measure_of(row)) for row in results["standings"]}) > 1:
        sentences.append(
            "The variants play different games, or some for wins and others for points, so they "
            "cannot all be compared. Each kind has a table of its own."
        )
    for factor in results.get("factors", []):
        name, keys = factor["name"], factor["keys"]
        if len(keys) > 1:
            sentences.append(
                f"{listed(keys)} change together, so their effects cannot be told apart."
            )
        if any(key.startswith("version of ") for key in keys):
            sentences.append(
                f"The runs were made by releases of the lab that differ in the {name}."
            )
        given = {row["level"] for row in results["effects"] if row["factor"] == name}
        if missing := [level for level in factor["levels"][1:] if level not in given]:
            sentences.append(
                f"{name} at {listed(missing)} cannot be compared with {factor['levels'][0]}, since "
                "no two variants of one kind differ in that alone."
            )
    return sentences
