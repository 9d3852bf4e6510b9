"""Takes serve.png and replay.png again: `PYTHONPATH=tests python docs/images/draw_pages.py`."""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from chicago_agents import make
from chicago_lab import write_replay
from chicago_lab.play.match import Match, new_game
from support.browser import chromium
from support.web_server import planted, running

RIVALS, SEED, ROUND = ["champion", "heuristic", "odds"], 5, 3


def in_256_colours(picture: Image.Image) -> Image.Image:
    """A small file. One part of the palette suits the cards, and the other the felt's shading."""
    varied = picture.quantize(170, Image.Quantize.MAXCOVERAGE, kmeans=20).getpalette()
    palette = varied + picture.quantize(86).getpalette()
    _, nearest = KDTree(np.reshape(palette, (-1, 3))).query(np.array(picture))
    small = Image.fromarray(nearest.astype(np.uint8))
    small.putpalette(palette)
    return small


def choice_late_in_a_trick() -> Match:
    """`basic` moves for the person until then."""
    match, stand_in = Match(*new_game(RIVALS, "cards", 4, None, 0, SEED)), make("basic")
    while not (view := match.view).finished:
        late = view.round >= ROUND and len(view.trick) >= 2 and len(view.plays) > 4
        if late and len(view.moves) > 1:
            return match
        match.advance(stand_in.act(view) if view.moves else None)
    raise ValueError("this seed's game has no such choice; try another")


def photograph(page, name: str) -> None:
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    in_256_colours(picture).save(Path(__file__).with_name(name), optimize=True)


def main(folder: Path) -> None:
    record = choice_late_in_a_trick().record
    with running(folder, hint="champion") as link, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(300_000)
        page.goto(f"{link}games/{planted(folder, record, SEED)}")
        page.click("#hint")
        page.click("#first-hint [value=yes]")
        page.wait_for_selector("#advice p")
        photograph(page, "serve.png")

        page.goto(write_replay(record, folder / "replay.html", review="champion").as_uri())
        page.click("#costliest .line")
        photograph(page, "replay.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
