"""The replay page in Chromium."""

import pytest

from chicago_lab import write_replay
from support.customs import four_aces
from support.playthroughs import STORED, played

CARDS_IN = "nodes => nodes.map(node => node.dataset.card ?? null)"
# What the document holds at each step, hidden or not, apart from its data and the deck's design.
EVERY_STEP = """() => data.steps.map((_, at) => {
  position = at; draw();
  return document.querySelector("main").outerHTML + document.querySelector("aside").outerHTML;
})"""

CUT_OR_COVERED = """() => [last - 1, last].flatMap((at) => {
  position = at; draw();
  const box = (node) => node.getBoundingClientRect();
  const parts = document.querySelectorAll(".name, .score, #caption, #position, th, td");
  const cut = [...parts].filter((node) => node.scrollWidth > node.clientWidth + 1
    || node.scrollHeight > node.clientHeight + 4 || box(node).right > innerWidth);
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const covered = [...document.querySelectorAll(".score")].filter((score) =>
    [...document.querySelectorAll(".badge, .bubble, .name")].some((n) => meet(box(n), box(score))));
  return [...cut, ...covered].map((node) => node.outerHTML);
})"""


class Keeper:
    """Keeps its cards, and holds each discard to cost 2 points."""

    value_unit = "points"

    def act(self, view):
        return next(iter(view.moves))

    def move_values(self, view):
        return {move: 2.0 - 2 * len(move.split()) for move in view.moves if move[:4] != "play"}


@pytest.fixture
def open_page(browser, tmp_path):
    """Also checks that the page raises no error and asks for nothing but itself."""
    page, troubles = browser.new_page(has_touch=True), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on("request", lambda asked: asked.is_navigation_request() or troubles.append(asked.url))

    def open_(record, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        page.goto(write_replay(record, path, **options).as_uri())
        return page

    yield open_
    page.close()
    assert troubles == []


def hand(page, seat):
    return tuple(page.eval_on_selector_all(f"[data-seat='{seat}'] .hand .card", CARDS_IN))


def step(page):
    return int(page.input_value("#slider"))


@pytest.mark.slow
def test_keys_buttons_and_swipes_step_through_the_game(open_page):
    record = played(rules={"target": 20})
    page, dealt = open_page(record), next(record.moments()).views
    assert (hand(page, 0), hand(page, 1)) == (dealt[0].hand, dealt[1].hand)
    for key, expected in [("ArrowLeft", 0), ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)]:
        page.keyboard.press(key)
        assert step(page) == expected
    page.keyboard.press("PageDown")
    assert page.inner_text("#stage") == "Round 2"
    page.keyboard.press("End")
    assert str(record.events()[-1]) in page.inner_text("#caption")
    totals = page.locator("#sheet tr:last-child td").all_inner_texts()
    assert [total.endswith(str(s)) for total, s in zip(totals[1:], record.scores, strict=True)] == [
        True
    ] * 2

    page.tap("#first")
    page.tap("#next")
    touch = page.context.new_cdp_session(page)
    for kind, xs in [("Start", [500]), ("Move", [420]), ("Move", [340]), ("End", [])]:
        points = [{"x": x, "y": 300} for x in xs]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_url("**#3")
    page.reload()
    assert step(page) == 2
    page.keyboard.press("Space")
    page.wait_for_url(lambda url: not url.endswith("#3"))


GAMES = {
    "four": STORED["four-truncated"],
    "house": STORED["three-house-rules"],
    "club": {"players": 4, "seed": 1, "rules": "swedish-club", "whim": 0.4},
    "mini": {"players": 3, "seed": 1, "rules": {"preset": "mini", "open_card": True, "ranks": 5}},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_the_table_agrees_with_the_core_after_every_move(open_page, name):
    record = played(**GAMES[name], moves=40)
    script = """() => data.steps.flatMap((step, at) => {
      if (!step.events.some((event) => event.move)) return [];
      position = at; draw();
      const cards = (hand) => [...hand.children].map((card) => card.dataset.card ?? null);
      const open = document.querySelector(".middle .open")?.dataset.card ?? null;
      return [[[...document.querySelectorAll(".hand")].map(cards), open]];
    })"""
    page = open_page(record)
    for seat in (None, 1) if record.rules.open_card else (None,):
        expected = [
            [
                [[card if seat in (None, v.seat) else None for card in v.hand] for v in m.views],
                m.views[0].opened[-1][2] if m.views[0].phase == "open" else None,
            ]
            for m in record.moments()
            if m.move
        ]
        assert page.evaluate(script) == expected
        assert any(card for _, card in expected) == record.rules.open_card
        page.select_option("#view", "player_1")


def test_a_reset_is_told_and_the_score_sheet_still_adds_up(open_page):
    page = open_page(four_aces("reset"))
    page.keyboard.press("End")
    assert "resets the others' scores with four of a kind. Rival loses 30." in page.inner_text(
        "#log"
    )
    assert page.locator("#sheet tr:last-child td").all_inner_texts() == ["1", "10", "−30 0"]


@pytest.mark.slow
def test_the_address_keeps_the_view(open_page):
    page = open_page(played(moves=4))
    page.select_option("#view", "player_1")
    page.click("#next")
    link, own = page.url, hand(page, 1)
    for arrive in (page.reload, lambda: (page.goto("about:blank"), page.goto(link))):
        arrive()
        assert (step(page), hand(page, 0), hand(page, 1)) == (1, (None,) * 5, own)


def test_keys_mean_the_same_after_the_menu_or_a_button(open_page):
    page = open_page(played(players=3, moves=40))
    page.focus("#view")
    page.select_option("#view", "player_0")
    page.keyboard.press("ArrowDown")
    assert (page.inner_text("#stage"), page.input_value("#view")) == ("Round 2", "player_0")
    page.click("#next")
    page.keyboard.press("Space")
    assert page.get_attribute("#run", "aria-pressed") == "true"


def test_back_undoes_a_jump_to_a_costly_move(open_page):
    page = open_page(played(moves=30), review=Keeper)
    page.click("#next")
    costly = page.locator("#costliest .line").last
    costly.click()
    assert step(page) == int(costly.get_attribute("data-at")) != 1
    assert page.locator("#costliest [aria-current=true]").count() == 1
    assert costly.get_attribute("aria-current") == "true"
    page.go_back()
    page.wait_for_function("() => position === 1")
    assert page.locator("#costliest [aria-current=true]").count() == (
        page.locator("#costliest [data-at='1']").count()
    )


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players"), [("cards", 4), ("dice", 8)])
def test_long_names_differ_and_nothing_is_cut_off_or_covered(open_page, game, players):
    names = [f"heuristic(boldness=0.{n}, tricks=greedy, patience=7)" for n in range(players)]
    page = open_page(
        played(game, players, rules={"target": 20} if game == "cards" else None, names=names)
    )
    for width, height in [(1280, 720), (390, 844)]:
        page.set_viewport_size({"width": width, "height": height})
        page.keyboard.press("End")
        for part in (".name", "#sheet th:not(:first-child)"):
            shown = page.locator(part).all_inner_texts()
            assert [f"0.{n}" in name for n, name in enumerate(shown)] == [True] * players
        assert page.is_visible("#position")
        assert page.evaluate(CUT_OR_COVERED) == []


@pytest.mark.slow
def test_a_seat_s_page_gives_nothing_away_until_asked(open_page):
    def game(rival, drawn):
        deck = [
            *(c for pair in zip(rival, ["2c", "2d", "6h", "8s", "Tc"], strict=True) for c in pair),
            drawn,
        ]
        logged = played(moves=0, dealer=0, deck=deck).reopen(0)
        logged.stack(tuple(deck))
        for move in (f"discard {rival[0]}", "keep"):
            logged.move(move)
        return logged.record()

    one, other = (
        game(["3c", "5d", "7h", "9s", "Jc"], "Kd"),
        game(["Qd", "3h", "4s", "7c", "9d"], "Ah"),
    )
    pages = []
    for record in (one, other):
        page = open_page(record, review=Keeper)
        page.select_option("#view", "player_0")
        pages.append(page.evaluate(EVERY_STEP))
    assert pages[0] == pages[1]
    assert open_page(one, seat=0).evaluate(EVERY_STEP) == open_page(other, seat=0).evaluate(
        EVERY_STEP
    )

    assert hand(page, 1) == (None,) * 5
    page.select_option("#view", "All cards open")
    assert hand(page, 1) == other.views[1].hand


@pytest.mark.slow
def test_a_mark_gives_the_other_move_and_its_cost(open_page):
    record = played(moves=8)
    first = next(e for e in record.events() if e.kind == "draw" and e.seat == 1 and e.count)
    page = open_page(record, seat=1, review=Keeper)
    page.keyboard.press("n")
    assert f"Keeper would keep all five (cost: {2 * first.count}.00 points)" in page.inner_text(
        "#caption"
    )
    assert "(chosen)" in page.inner_text("#verdict")
    page.click("#last")
    assert "unfinished" in page.inner_text("#caption")


def test_names_stay_text_and_the_dice_are_shown(open_page):
    names = ["</script><script>throw 1", "<img src=x>{{7*7}}"]
    record = played("dice", names=names)
    page = open_page(record, review="random")
    assert page.locator(".name").all_text_contents() == names
    page.click("#next")
    assert page.locator(".die circle").count() == sum(record.rolls[0])
    page.click("#last")
    assert page.locator(".score").all_inner_texts() == [str(score) for score in record.scores]


@pytest.mark.slow
def test_the_table_and_its_controls_fit_desks_and_phones(open_page):
    for players in (2, 3, 4):
        record = played(players=players, whim=1, moves=5 * players, names=["n" * 80] * players)
        page = open_page(record, review=Keeper)
        for width, height in [(1280, 720), (768, 1024), (375, 667), (844, 390)]:
            page.set_viewport_size({"width": width, "height": height})
            faults = page.evaluate(
                """() => [2, last].flatMap((at) => {
                  position = at; draw();
                  const parts = document.querySelectorAll(".card, .plate, nav button, #view");
                  return [...parts].filter((node) => {
                    const { width, left, right, bottom } = node.getBoundingClientRect();
                    return width < 22 || left < 0 || right > innerWidth || bottom > innerHeight;
                  }).map((node) => node.outerHTML);
                })"""
            )
            assert faults == [], (players, width)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
