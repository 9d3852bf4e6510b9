"""A tournament's report, as files and in Chromium."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from chicago_lab import report, tournament
from support.bots import BOTS
from support.browser import chromium
from support.command import chicago

SAMPLE = Path(__file__).parents[2] / "samples" / "tournament-v1"
NAMES = [
    "<img src=x onerror=alert(1)></td>{{7*7}}",
    '=HYPERLINK("x","y"), $\\bad{$',
    "åäö 扑克 " + "a_very_long_name_" * 6,
    "basic",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    kinds = ["heuristic", "heuristic(boldness=4)", "random", "basic"]
    agents = [{"agent": kind, "label": name} for kind, name in zip(kinds, NAMES, strict=True)]
    tournament(agents, players=3, games=120, rules={"max_rounds": 12}, out=folder)
    return folder


@pytest.mark.slow
def test_the_page_in_a_browser(folder, tmp_path):
    results = json.loads((folder / "results.json").read_text())
    with chromium() as browser:
        page, troubles = browser.new_page(), []
        page.set_default_timeout(120_000)
        page.on("dialog", troubles.append)
        page.on("console", lambda message: troubles.append(message.text))
        page.on(
            "request", lambda asked: asked.is_navigation_request() or troubles.append(asked.url)
        )
        page.goto((folder / "report.html").as_uri())
        rows = page.locator(".standings tbody tr")
        assert rows.locator("th").all_inner_texts() == [
            row["agent"] for row in results["standings"]
        ]
        assert f"{results['standings'][0]['win_rate']:.1%}" in rows.first.inner_text()
        assert page.locator(".matrix tbody td strong").count() == 12
        assert page.locator(".ratings tbody tr").count() == 4
        assert "Truncated: " in page.inner_text(".warning")
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 3
        for width in (1200, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".standings table").bounding_box()["width"] <= 360
        assert troubles == []
        page.click("text=Game 1")
        page.get_by_text(NAMES[0]).first.wait_for(state="attached")

        agents = [f"heuristic(boldness={number}, tricks=greedy)" for number in range(12)]
        results = tournament(agents, games=2, rules={"target": 5})
        (tmp_path / "results.json").write_text(json.dumps(results))
        page.goto(report(tmp_path).as_uri())
        assert len(set(page.locator(".matrix tbody th").all_inner_texts())) == 12
        for media, width in (("screen", 1920), ("screen", 1024), ("print", 700)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            hidden = (
                "[...document.querySelectorAll('.scroll')].map(t => t.scrollWidth - t.clientWidth)"
            )
            assert max(page.evaluate(hidden)) == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    ("name", "column"), [("games.csv", "agent_0"), ("plots/ratings.csv", "agent")]
)
def test_names_stay_text_in_a_spreadsheet(folder, name, column):
    with (folder / name).open(encoding="utf-8", newline="") as file:
        names = {row[column] for row in csv.DictReader(file)}
    assert names == {NAMES[0], f"'{NAMES[1]}", *NAMES[2:]}


@pytest.mark.slow
def test_the_command_rebuilds_the_same_page(folder, capfd):
    page = folder / "report.html"
    before = page.read_bytes()
    page.unlink()
    shutil.rmtree(folder / "plots")
    assert chicago(capfd, "report", folder) == (0, f"{page}\n", "")
    assert page.read_bytes() == before
    assert (folder / "plots" / "win-rates.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_a_stored_folder_of_version_1(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "old")
    assert "heuristic" in report(tmp_path / "old").read_text(encoding="utf-8")


@pytest.mark.slow
def test_forfeited_games_are_marked_and_listed_once(tmp_path):
    agents = [f"{BOTS}:Faulty", "basic"]
    tournament(agents, games=24, seed=3, rules={"target": 10}, forfeit=True, out=tmp_path)
    with (tmp_path / "games.csv").open(encoding="utf-8") as file:
        lost = [row["game"] for row in csv.DictReader(file) if "forfeited" in row["outcome"]]
    listed = re.findall(
        r"Game (\d+)</a>( .forfeited.)?", (tmp_path / "report.html").read_text("utf-8")
    )
    assert int(lost[0]) <= 4
    assert listed == [
        (n, " (forfeited)" * (n in lost)) for n in sorted({*"1234", *lost[:4]}, key=int)
    ]


@pytest.mark.slow
def test_dice_with_a_sequential_test(tmp_path):
    tournament(["basic", "random"], game="dice", sequential=True, out=tmp_path)
    assert "are within 2 percentage points" in (tmp_path / "report.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "holds no results"),
        ("{", "is damaged"),
        ("[" * 100_000, "is damaged"),
        ("[]", "has no version"),
        ('{"version": 2}', "upgrade"),
        ('{"version": 1, "head_to_head": 3}', "is damaged"),
    ],
    ids=range(6),
)
def test_bad_results_are_named(tmp_path, content, message):
    if content:
        (tmp_path / "results.json").write_text(content)
    with pytest.raises(ValueError, match=message):
        report(tmp_path)


@pytest.mark.slow
def test_trials_and_the_matrix_can_be_read_on_a_phone(tmp_path):
    results = json.loads((SAMPLE.parent / "tune-v1/results.json").read_bytes())
    results["trials"] = [results["trials"][0] | {"trial": number} for number in range(1, 13)]
    agents = [f"heuristic(boldness={number})" for number in range(5)]
    pages = {"search": results, "field": tournament(agents, games=2, rules={"target": 5})}
    for name, content in pages.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.json").write_text(json.dumps(content))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.goto(report(tmp_path / "search").as_uri())
        rows = page.locator(".trials tbody tr").all()
        assert len({round(row.bounding_box()["height"]) for row in rows[1:]}) == 1
        page.goto(report(tmp_path / "field").as_uri())
        page.evaluate("document.querySelector('.matrix').scrollLeft = 1000")
        names = page.locator(".matrix tbody th")
        assert [text[:2] for text in names.all_inner_texts()] == ["1.", "2.", "3.", "4.", "5."]
        assert names.first.bounding_box()["x"] >= 0
