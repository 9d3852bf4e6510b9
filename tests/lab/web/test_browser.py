"""The replay page in a browser."""

import pytest

from chicago_lab.web.replay import page as replay_page
from support.browser import in_both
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


def hand(page, seat):
    return tuple(page.eval_on_selector_all(f"[data-seat='{seat}'] .hand .card", CARDS_IN))


def texts(page, selector):
    found = page.eval_on_selector_all(selector, "nodes => nodes.map(node => node.textContent)")
    return [" ".join(text.split()) for text in found]


def go_back_to(page, position):
    page.evaluate("history.back()")
    page.wait_for_function(f"() => position === {position}")


def step(page):
    return int(page.input_value("#slider"))


@pytest.mark.slow
def test_keys_buttons_and_swipes_step_through_the_game(open_replay):
    record = played(rules={"target": 20})
    page, dealt = open_replay(record), next(record.moments()).views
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
def test_the_table_agrees_with_the_core_after_every_move(open_replay, name):
    record = played(**GAMES[name], moves=40)
    script = """() => data.steps.flatMap((step, at) => {
      if (!step.events.some((event) => event.move)) return [];
      position = at; draw();
      const cards = (hand) => [...hand.children].map((card) => card.dataset.card ?? null);
      const open = document.querySelector(".middle .open")?.dataset.card ?? null;
      return [[[...document.querySelectorAll(".hand")].map(cards), open]];
    })"""
    page = open_replay(record)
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


@in_both
def test_a_reset_is_told_and_the_score_sheet_still_adds_up(open_replay):
    page = open_replay(four_aces("reset"))
    page.keyboard.press("End")
    assert "resets the others' scores with four of a kind. Rival loses 30." in page.inner_text(
        "#log"
    )
    assert texts(page, "#sheet tr:last-child td") == ["1", "10", "−30 0"]


@in_both
def test_a_round_s_end_and_the_game_s_tell_all_that_each_seat_gained(open_replay):
    record = played(players=3, seed=1, rules={"target": 20, "chicago_minimum": None}, whim=0.08)
    page = open_replay(record)
    ends = page.evaluate(
        """() => [...roundStarts.slice(1).map((at) => at - 1), last].map((at) => {
          position = at; draw();
          return [...document.querySelectorAll(".plate")].map((plate) =>
            [...plate.querySelectorAll(".gain, .gained b")].map((node) => node.textContent));
        })"""
    )
    expected = []
    for view in (m.views[0] for m in record.moments() if m.views[0].turn is None):
        awards = [[points for _, to, points in view.awards if to == seat] for seat in range(3)]
        expected.append([[f"{n:+}".replace("-", "−") for n in (sum(a), *a) if n] for a in awards])
    assert ends == expected
    assert max(len(gains) for end in expected for gains in end) > 2
    assert "−15" in str(expected)

    lucky = four_aces("reset").reopen(0)
    while (turn := lucky.moment.views[0].turn) is not None:
        lucky.move(next(iter(lucky.moment.views[turn].moves)))
    page = open_replay(lucky.record(["Lucky", "Rival"]), "#999")
    assert texts(page, ".north .gained")[0] == "reset by Lucky −30"
    assert "final hand: 4 of a kind +8" in texts(page, ".south .gained")


@pytest.mark.slow
@in_both
def test_the_address_keeps_the_view(open_replay):
    page = open_replay(played(moves=4))
    page.select_option("#view", "player_1")
    page.click("#next")
    link, own = page.evaluate("location.href"), hand(page, 1)
    for arrive in (page.reload, lambda: (page.goto("about:blank"), page.goto(link))):
        arrive()
        assert (step(page), hand(page, 0), hand(page, 1)) == (1, (None,) * 5, own)


@in_both
def test_back_undoes_each_jump_and_never_changes_the_view(open_replay):
    page = open_replay(played(moves=40))
    page.keyboard.press("End")
    page.select_option("#view", "player_1")
    go_back_to(page, 0)
    assert (page.input_value("#view"), hand(page, 0)) == ("player_1", (None,) * 5)
    assert page.evaluate("location.hash") == "#1&seat=1"
    page.keyboard.press("ArrowRight")
    page.keyboard.press("PageDown")
    second_round = step(page)
    page.keyboard.press("ArrowUp")
    go_back_to(page, second_round)
    go_back_to(page, 1)


@in_both
def test_a_mangled_address_opens_no_hand_that_it_did_not_ask_for(open_replay):
    page = open_replay(played(moves=20), "#12&seat=1.")
    assert (step(page), page.input_value("#view")) == (11, "player_1")
    for address, position, view in [
        ("#3", 2, "player_1"),
        ("#4%26seat%3D0)", 3, "player_0"),
        ("#5&seat=all", 4, "All cards open"),
        ("#seat=7", 0, "No cards open"),
    ]:
        page.evaluate("(address) => { location.hash = address }", address)
        page.wait_for_function(f"() => position === {position}")
        assert page.input_value("#view") == view
    page.reload()
    assert hand(page, 0) + hand(page, 1) == (None,) * 10


@in_both
def test_a_focused_control_keeps_its_own_keys(open_replay):
    page = open_replay(played(players=3, moves=40), seat=0)
    page.focus("#view")
    page.keyboard.press("ArrowDown")
    assert (step(page), page.input_value("#view")) == (0, "player_1")
    page.focus("#next")
    page.keyboard.press("Space")
    assert (step(page), page.get_attribute("#run", "aria-pressed")) == (1, "false")
    page.focus("#slider")
    page.keyboard.press("ArrowUp")
    assert step(page) == 2
    page.click("#next")  # the mouse leaves the keys to the page
    page.keyboard.press("Space")
    assert page.get_attribute("#run", "aria-pressed") == "true"


def test_back_undoes_a_jump_to_a_costly_move(open_replay):
    page = open_replay(played(moves=30), review=Keeper)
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
def test_long_names_differ_and_nothing_is_cut_off_or_covered(open_replay, game, players):
    names = [f"heuristic(boldness=0.{n}, tricks=greedy, patience=7)" for n in range(players)]
    page = open_replay(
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
def test_a_seat_s_page_gives_nothing_away_until_asked(open_replay):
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
        page = open_replay(record, review=Keeper)
        page.select_option("#view", "player_0")
        pages.append(page.evaluate(EVERY_STEP))
    assert pages[0] == pages[1]
    assert open_replay(one, seat=0).evaluate(EVERY_STEP) == open_replay(other, seat=0).evaluate(
        EVERY_STEP
    )

    assert hand(page, 1) == (None,) * 5
    page.select_option("#view", "All cards open")
    assert hand(page, 1) == other.views[1].hand


@in_both
def test_a_mark_gives_the_hand_before_the_move_the_other_move_and_why(open_replay, monkeypatch):
    def with_one_reason(*arguments):
        verdicts = verdicts_on(*arguments)
        marks = [verdict for verdict in verdicts.values() if "instead" in verdict]
        marks[0]["why"], marks[1]["why"] = [["It keeps ", "As", "."], ["<b>So.</b>"]], []
        return verdicts

    verdicts_on = replay_page.verdicts_on
    monkeypatch.setattr(replay_page, "verdicts_on", with_one_reason)
    record = played(moves=8, dealer=1)
    first = next(m for m in record.moments() if m.asked and m.asked.seat == 1 and m.move != "keep")
    thrown = first.move.split()[1:]
    page = open_replay(record, seat=1, review=Keeper)
    page.keyboard.press("n")
    assert hand(page, 1) == first.asked.hand
    assert page.eval_on_selector_all(".card.chosen", CARDS_IN) == thrown
    assert f"Keeper would keep all five (cost: {2 * len(thrown)}.00" in page.inner_text("#caption")
    assert "(chosen)" in page.inner_text("#verdict")
    assert texts(page, "#verdict .why") == ["It keeps A♠\ufe0e. <b>So.</b>"]
    page.keyboard.press("n")
    assert (len(texts(page, "#verdict .differs")), texts(page, ".why")) == (1, [])
    page.click("#log .mark")
    assert hand(page, 1) == first.asked.hand
    page.keyboard.press("ArrowRight")
    assert hand(page, 1) == first.views[1].hand
    page.click("#last")
    assert "unfinished" in page.inner_text("#caption")


@in_both
def test_names_stay_text_and_the_dice_are_shown(open_replay):
    names = ["</script><script>throw 1", "<img src=x>{{7*7}}"]
    record = played("dice", names=names)
    page = open_replay(record, review="random")
    assert texts(page, ".name") == names
    page.click("#next")
    assert len(texts(page, ".die circle")) == sum(record.rolls[0])
    page.click("#last")
    assert texts(page, ".score") == [str(score) for score in record.scores]


@pytest.mark.slow
def test_the_table_and_its_controls_fit_desks_and_phones(open_replay):
    for players in (2, 3, 4):
        record = played(players=players, whim=1, moves=5 * players, names=["n" * 80] * players)
        page = open_replay(record, review=Keeper)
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
