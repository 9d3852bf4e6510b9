"""Where things lie on the replay page, on phones and on laptops."""

import pytest

from support.browser import in_both
from support.playthroughs import played

NAMES = ["champion", "heuristic", "odds", "runs/my-strong-agent"]
# An index is covered where a point of its ink would be painted by anything but its own card.
FAULTS = """() => {
  const ink = (card) => {
    const [box, large] = [card.getBoundingClientRect(), card.querySelector(".index")];
    const [rank, , suit] = large.childNodes;
    if (large.getClientRects().length) return [rank, suit].flatMap((text) => {
      const range = document.createRange();
      range.selectNode(text);
      const { left, right, top, height } = range.getBoundingClientRect();
      return [left + 2, right - 2].map((x) => [x, top + height / 2]);
    });
    const angle = parseFloat(getComputedStyle(card).rotate) || 0;
    const turn = new DOMMatrix().rotate(angle);
    const width = box.width / (turn.a + 1.4 * Math.abs(turn.b));
    return [[-0.47, -0.63], [-0.33, -0.63], [-0.4, -0.3]].map(([across, down]) => {
      const { x, y } = turn.transformPoint({ x: across * width, y: down * width });
      return [box.left + box.width / 2 + x, box.top + box.height / 2 + y];
    });
  };
  const isCovered = (card) =>
    ink(card).some((at) => !card.contains(document.elementFromPoint(...at)));
  // The designs are slow to lay out, and take no room of their own.
  const solid = document.createElement("style");
  solid.textContent = ".bubble { pointer-events: auto } .card svg { display: none }";
  document.head.append(solid);
  const main = document.querySelector("main");
  const found = { tricks: 0, covered: [], outOfView: [] };
  data.steps.forEach((step, at) => {
    position = at; draw();
    found.tricks += step.events[0].kind === "play";
    const [near, dock] = [".seat.south", "#dock"].map((part) =>
      document.querySelector(part).getBoundingClientRect());
    const floor = dock.left < near.right ? dock.top : innerHeight;
    if (near.bottom > floor || scrollY || main.scrollTop) found.outOfView.push(at);
    else for (const card of document.querySelectorAll("#table [data-card]")) {
      if (isCovered(card)) found.covered.push(`${at}: ${card.dataset.card}`);
    }
  });
  return found;
}"""


def faults(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    found = page.evaluate(FAULTS)
    assert found.pop("tricks") >= 10
    return found


@pytest.mark.slow
@in_both
def test_four_open_hands_show_every_index_and_the_near_seat_at_every_step(open_replay):
    rules = {"preset": "swedish-club", "max_rounds": 1}
    page = open_replay(played(players=4, seed=1, rules=rules, names=NAMES), review="random")
    sizes = [(390, 720), (390, 664), (1366, 650)]
    found = {size: faults(page, *size) for size in sizes}
    assert found == {size: {"covered": [], "outOfView": []} for size in sizes}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "sizes"),
    [(2, [(360, 640)]), (3, [(390, 664)]), (4, [(844, 390), (1024, 600)])],
)
def test_so_do_the_other_tables_and_screens(open_replay, players, sizes):
    rules = {"max_rounds": 1}
    page = open_replay(played(players=players, seed=2, rules=rules, names=NAMES[:players]))
    found = {size: faults(page, *size) for size in sizes}
    assert found == {size: {"covered": [], "outOfView": []} for size in sizes}
