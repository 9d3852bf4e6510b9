"""A sweep's table of variants by rivals, in each of its forms."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import chicago_lab
from chicago_lab.reports.latex import as_text, latex
from chicago_lab.reports.search_tables import verdict
from chicago_lab.reports.tables import Cell, Table
from chicago_lab.terminal.runs import print_run
from support.bots import BOTS

SAMPLES = Path(__file__).parents[2] / "samples"
ODD = r"=[a]_&%$#{}~^\input{x}--<b>"
SWEEP = {
    "seeds": 2,
    "rules": {"target": 12},
    "tournament": {"agents": ["heuristic", "basic", "random"], "games": 40, "forfeit": True},
    "variants": {
        "plain": None,
        ODD: {"tournament.agents.0": f"{BOTS}:Faulty"},
        "four": {"players": 4, "tournament.format": "challenger"},
    },
}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    with pytest.MonkeyPatch.context() as patch:  # the runs' own reports are tested with training
        patch.setattr("chicago_lab.runs.batch.report", lambda run: (run / "report.html").touch())
        results = chicago_lab.run(SWEEP, folder)
    return folder, results, {row["agent"]: row for row in results["standings"]}


def runs_of(folder, row):
    return [
        json.loads((folder / run["folder"] / "results.json").read_bytes()) for run in row["runs"]
    ]


def test_each_rival_has_the_games_of_its_own_line_ups(sweep):
    folder, _, rows = sweep
    for row in rows.values():
        assert [one["rival"] for one in row["rivals"]] == ["basic", "random"]
        for index, one in enumerate(row["rivals"]):
            own = [run["lineups"][index]["standings"][0] for run in runs_of(folder, row)]
            assert (one["games"], one["wins"]) == (80, sum(run["wins"] for run in own))
            assert one["win_rate"] == pytest.approx(one["wins"] / 80)
            assert 0 <= one["ci95"][0] < one["ci95"][1] <= 1


def test_only_like_tables_are_compared(sweep):
    _, results, rows = sweep
    assert [(row["first"], row["second"]) for row in results["differences"]] == [("plain", ODD)]
    assert (rows["four"]["players"], rows["four"]["rules"]["target"]) == (4, 12)


def test_every_form_names_the_rivals_the_table_and_the_forfeits(sweep, capsys):
    folder, results, rows = sweep
    forfeits = sum(run["forfeited"] for run in runs_of(folder, rows[ODD]))
    assert forfeits == rows[ODD]["forfeits"] > 0
    low, high = rows["four"]["rivals"][0]["ci95"]
    phrases = [
        "of each variant against basic and random; standard rules with target=12",
        "Each cell is against its own rival, under its own rules and beside its own fair share",
        "of the deal seeds 0 and 1",
        f"forfeited {forfeits} of its 160 games",
        f"{100 * low:.1f} to {100 * high:.1f}",
    ]
    print_run(results)
    page, tex = ((folder / name).read_text("utf-8") for name in ("report.html", "table.tex"))
    for text in (capsys.readouterr().out, page.replace("<wbr>", ""), tex):
        assert [phrase for phrase in phrases if phrase not in text] == []
    assert ("<b>" in page, "training seed" in page) == (False, False)
    assert len(re.findall(r'href="\d[^"]*/seed-\d/report.html"', page)) == 6


def test_the_csv_has_a_row_for_each_variant_and_rival(sweep):
    folder, _, rows = sweep
    with (folder / "table.csv").open(encoding="utf-8", newline="") as file:
        found = {(row["variant"], row["rival"]): row for row in csv.DictReader(file)}
    assert len(found) == 9
    row, expected = found[f"'{ODD}", "basic"], rows[ODD]["rivals"][0]
    assert [float(row[f"win_rate_{end}"]) for end in ("low", "high")] == expected["ci95"]
    assert (row["players"], row["total_forfeits"]) == ("2", str(rows[ODD]["forfeits"]))


def test_labels_stay_text_in_latex(sweep):
    escaped = r"={[}a{]}\_\&\%\$\#\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}input\{x\}"
    assert as_text(ODD) == escaped + r"-{}-\textless{}b\textgreater{}"
    assert r"\input" not in (sweep[0] / "table.tex").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_the_latex_compiles_and_fits_its_pages(sweep, tmp_path):
    names = [f"experiments/2026/sweep-{number}/checkpoints/model" for number in range(30)]
    names += ["Mindestanforderungsmodellxyz", "W" * 14]
    rivals = [f"heuristic(boldness={number / 2}, tricks=greedy)" for number in range(4)]
    rows = [[name, *[Cell("100.0%", "86.5 to 100.0%")] * 4] for name in [*names, *"a" * 28]]
    large = latex([Table("Win rate " * 40, ["variant", *rivals], rows)])
    assert large.count("100.0\\%\\\\") == 60 * 4
    wide = [[*names[-3:], *row[1:]] for row in rows[:9]]
    large += latex([Table(names[-2] * 2, [*names[-3:], *names[-4:]], wide, names=2)])
    tables = (sweep[0] / "table.tex").read_text("utf-8") + large
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
    (tmp_path / "paper.tex").write_text(paper % tables)
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    log = subprocess.check_output(command, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert re.findall(rb"Overfull.*|Float too large.*", log) == []


def test_tied_trials_are_called_tied():
    results = json.loads((SAMPLES / "tune-v1/results.json").read_bytes())
    assert "Trial 2 had the highest win rate, 30.0%. Its interval overlaps" in verdict(results)
    results["trials"][0]["win_rate"] = 0.3
    assert "Trials 1 and 2 tied for the highest win rate" in verdict(results)


def test_a_lead_at_dice_is_called_luck(tmp_path, no_reports, capsys):
    variants = {"basic": None, "heuristic": {"tournament.agents.0": "heuristic"}}
    closing = {"agents": ["basic", "random"], "games": 10, "duplicate": False}
    print_run(
        chicago_lab.run({"game": "dice", "tournament": closing, "variants": variants}, tmp_path)
    )
    assert "pure luck" in capsys.readouterr().out
