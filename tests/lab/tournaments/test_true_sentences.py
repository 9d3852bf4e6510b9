"""Every claim of a verdict is checked against the games of made-up tournaments."""

import json
import re

import numpy as np
import pytest

import chicago_lab
from chicago_lab.reports import search_tables, tournament_plots, tournament_tables
from chicago_lab.tournaments.block import blank_games
from chicago_lab.tournaments.findings import first_estimates
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.results import results_of
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.tally import Tally
from chicago_lab.tournaments.verdicts import verdict
from support.command import chicago

NAMES = "ABCD"


class Games:
    """Each seat wins in proportion to its strength, unless the game is forfeited or truncated."""

    def __init__(self, strengths, failures=None, truncated=0.0, seed=0, **settings):
        rng, agents = np.random.default_rng(seed), NAMES[: len(strengths)]
        entrants = [{"agent": "basic", "label": name} for name in agents]
        plan = Plan(checked_settings(agents=entrants, **settings))
        seats = plan.schedule.seats(np.arange(plan.schedule.games))
        games = blank_games(len(seats), plan.players)
        games["winner"] = (np.log(strengths)[seats] + rng.gumbel(size=seats.shape)).argmax(axis=1)
        games["winner"][rng.random(len(seats)) < truncated] = -1
        fails = rng.random(seats.shape) < np.array(failures or [0] * len(agents))[seats]
        for row in np.flatnonzero(fails.any(axis=1)):
            games["offender"][row] = offender = fails[row].argmax()
            games["winner"][row] = rng.choice(np.flatnonzero(seats[row] != seats[row, offender]))
        (tally := Tally(plan.schedule)).add(games)
        self.results, self.seats, self.games = results_of(plan, tally), seats, games
        self.winners = np.where(
            games["winner"] < 0, -1, seats[np.arange(len(seats)), games["winner"]]
        )

    def rate(self, name):
        own = NAMES.index(name)
        return (self.winners == own).sum() / (self.seats == own).sum()

    def wins(self, one, other, in_play):
        """Of each at their shared tables: as counted, and weighted by the other's seats."""
        pair = [NAMES.index(one), NAMES.index(other)]
        copies = [(self.seats == own).sum(axis=1) for own in pair]
        rows = (copies[0] * copies[1] > 0) & ((self.games["offender"] < 0) | (not in_play))
        won = [rows & (self.winners == own) for own in pair]
        return [int(w.sum()) for w in won], [
            (w * c).sum() for w, c in zip(won, copies[::-1], strict=True)
        ]


def leads_claimed(text):
    claims = re.findall(r"\b([A-D]) is better than ([A-D]) \(95", text)
    if challenge := re.match(r"A is (.*) \(each at", text):
        for clause in challenge[1].split(";"):
            rivals = re.findall(r"\b[B-D]\b", clause)
            claims += [("A", rival) for rival in rivals if "better than" in clause]
            claims += [(rival, "A") for rival in rivals if "worse than" in clause]
    return claims


def check(games):
    """The kinds of claim that were made."""
    text, names = verdict(games.results), NAMES[: games.seats.max() + 1]
    for better, worse in (claims := leads_claimed(text)):
        ahead, behind = games.wins(better, worse, in_play=False)[1]
        assert ahead > behind
        ahead, behind = games.wins(better, worse, in_play=True)[1]
        assert ahead > behind or f"The lead of {better} over {worse} rests on forfeits" in text
    counted = re.findall(
        r"the ([\d,]+) games? [^.]*in play[^.]*, (\w) won ([\d,]+) and (\w) ([\d,]+)", text
    )
    for total, one, won, other, lost in counted:
        wins, _ = games.wins(one, other, in_play=True)
        assert [total, won, lost] == [f"{number:,}" for number in (sum(wins), *wins)]
    if found := re.match(r"(.*) (has|tied for) the highest win rate(?:, and (.*) the next)?", text):
        order = sorted({games.rate(name) for name in names}, reverse=True)
        for listed, rate in zip(filter(None, found.group(1, 3)), order, strict=False):
            assert re.findall(r"\b[A-D]\b", listed) == [n for n in names if games.rate(n) == rate]
    if decided := re.search(r"(\w) is ahead because (\w)", text):
        ahead, behind = games.wins(*decided.groups(), in_play=True)[1]
        assert ahead <= behind
    forfeited = (games.games["offender"] >= 0).sum()
    assert ("orfeit" in text) == bool(forfeited)
    assert (
        not forfeited
        or f"{forfeited:,} of the {len(games.seats):,} game" in text
        or "this result" in text
    )
    kinds = {"lead": claims, "in play": counted, "first": found, "decided": decided}
    return {kind for kind, made in (kinds | {"rests": "rests on" in text}).items() if made}


def test_no_claim_is_false_in_any_of_many_tournaments():
    rng, kinds = np.random.default_rng(0), set()
    for seed in range(300):
        entrants = rng.integers(2, 5)
        kinds |= check(
            Games(
                rng.choice([1, 1, 1.3, 4], entrants),
                list(rng.choice([0, 0, 0, 0.02, 0.3], entrants)),
                rng.choice([0, 0, 0.5]),
                seed,
                players=int(rng.integers(2, 5)),
                format=str(rng.choice(["challenger", "round_robin"])),
                games=int(rng.choice([2, 24, 600])),
                duplicate=bool(rng.integers(2)),
            )
        )
    assert kinds == {"lead", "in play", "first", "decided", "rests"}


@pytest.mark.parametrize(
    ("format", "strengths", "failures", "lead"),
    [
        ("challenger", [1, 1, 0.3], [0, 0.08, 0], "A over B"),
        ("round_robin", [0.3, 1, 1], [0, 0, 0.08], "B over C"),
    ],
)
def test_a_lead_that_rests_on_forfeits_says_so(format, strengths, failures, lead, monkeypatch):
    games = Games(strengths, failures, format=format, games=4000, seed=2)
    assert re.findall("The lead of (.*?) rests on forfeits", verdict(games.results)) == [lead]
    for row in (row for lineup in games.results["lineups"] for row in lineup["standings"]):
        del row["wins_by_forfeit"]  # as an earlier release stored it
    assert re.findall("The lead of (.*?) may rest on forfeits", verdict(games.results)) == [lead]


def test_the_check_catches_a_verdict_that_ignores_forfeits(monkeypatch):
    monkeypatch.setattr("chicago_lab.tournaments.verdicts.rests_on_forfeits", lambda *_: False)
    with pytest.raises(AssertionError):
        check(Games([1, 1.2, 1], [0, 0.3, 0], format="challenger", games=2000))


def test_equal_agents_lie_on_the_line_when_most_games_are_truncated(monkeypatch, tmp_path):
    results = Games([1, 1], truncated=0.96, players=4, games=4000).results
    monkeypatch.setattr(tournament_plots, "save_plot", lambda _, __, figure, *rest: figure)
    (line,) = {*tournament_plots.standings(tmp_path, results).axes[0].lines[0].get_xdata()}
    assert all(row["ci95"][0] < line < row["ci95"][1] < 0.02 for row in results["standings"])
    table = tournament_tables.standings(results)
    assert (f"and {line:.1%} of all" in table.note, table.columns[2]) == (True, "seats played")


def test_a_sequential_test_that_runs_out_goes_on_with_more_games(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr("chicago_lab.reports.build.report", lambda folder: None)
    agents = "heuristic", "basic"
    _, out, err = chicago(
        capfd, "tournament", *agents, "--sequential", "--games", 10, "--out", tmp_path / "a"
    )
    assert ("undecided when its 10 games ran out" in out, "--games 40" in err) == (True, True)
    assert "stopped" not in out.replace("wherever the test stops", "")
    assert chicago(capfd, "tournament", "--resume", "--out", tmp_path / "a", "--games", 8)[0] == 2
    for games in (20, 5000, 9000):
        assert (
            chicago(capfd, "tournament", "--resume", "--out", tmp_path / "a", "--games", games)[0]
            == 0
        )
    whole = chicago_lab.tournament(agents, sequential=True, games=5000, out=tmp_path / "b")
    assert whole["sequential"]["better"] == "heuristic"
    for name in ("results.json", "games.csv"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    assert not list(tmp_path.glob("*/*.npz"))


def test_an_interval_that_passes_the_margin_is_explained():
    results = chicago_lab.tournament(
        ["basic", "random"], game="dice", duplicate=False, sequential={"margin": 0.1}
    )
    assert results["sequential"]["verdict"] == "equal"
    assert max(map(abs, results["sequential"]["ci95"])) > 0.1
    assert verdict(results).endswith("so it reaches past the margin.")


@pytest.mark.parametrize("players", [2, 4])
def test_a_win_rate_after_a_sequential_test_has_the_tests_interval(players):
    results = chicago_lab.tournament(["heuristic", "basic"], players=players, sequential=True)
    rates = [(1 + (players - 1) * lead) / players for lead in results["sequential"]["ci95"]]
    assert first_estimates(results)["ci95"] == pytest.approx(rates)


def test_a_searchs_settings_are_shown_as_written(request):
    results = json.loads(
        (request.config.rootpath / "tests/samples/tune-v1/results.json").read_bytes()
    )
    for value, shown in ((0.9995, "0.9995"), (0.99987654321012, "0.999877"), (False, "false")):
        results["trials"][0]["settings"]["train.ppo.gae_lambda"] = value
        assert shown in [row[3] for row in search_tables.trials(results, {}).rows]
