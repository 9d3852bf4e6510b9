"""Labels and curves are all there, and say what they are of."""

import base64
import csv
import re
import shutil
from pathlib import Path

import pytest

from chicago_lab.reports import lettering, training
from chicago_lab.reports.plots import row_plot, save_plot

RUN = Path(__file__).parents[2] / "samples" / "run-v1"


@pytest.mark.filterwarnings("error")
def test_labels_without_a_font_are_left_to_the_browser_and_numbered_in_the_pdf(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(lettering, "_font_with", lambda letters: None)
    names = ["$basic$", "強化学習の第一版", "強化学習の第二版"]
    figure, axes = row_plot(names)
    html = save_plot(tmp_path, "names", figure, [], "")
    image = base64.b64decode(re.search('base64,([^"]*)', html)[1]).decode()
    assert [name for name in names if f">{name}</text>" not in image] == []
    assert [text.get_text() for text in axes.texts] == ["$basic$", "[2]", "[3]"]
    assert "The PDF numbers the labels" in html


def test_all_curves_are_drawn_and_only_like_ones_together(tmp_path):
    other = shutil.copytree(RUN, tmp_path / "other")
    for name in ("config.yaml", "training.json"):
        text = (other / name).read_text().replace("basic", "odds")
        (other / name).write_text(text.replace("players: [2]", "players: [2, 4]"))
    small, large = (f"experiments/2026/sweep-{x}/checkpoints/model" for x in ("small", "large"))
    names = [small, *(f"variant {number}" for number in range(9)), large]
    runs = {name: [RUN] for name in names} | {"other": [other]}
    plots = training.sections(tmp_path, runs)[0].parts
    tests = [re.search(r"against (.*) players", plot)[1].split(" players")[0] for plot in plots]
    assert tests == ["basic; 2", "basic; 2", "odds; 2 and 4"]
    drawn = set()
    for path in tmp_path.glob("plots/learning-curve*.csv"):
        drawn |= {row["policy"] for row in csv.DictReader(path.read_text().splitlines())}
    assert drawn == set(runs)
    legends = [base64.b64decode(re.search('base64,([^"]*)', plot)[1]) for plot in plots]
    assert (b"small" in legends[0], b"large" in legends[1]) == (True, True)
