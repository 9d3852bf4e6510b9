"""Playing in Chromium, against a real server."""

import pytest

from chicago_env.records import Record
from chicago_lab.play.saved import load_game
from chicago_lab.web.serve import room
from support.customs import before_four_aces
from support.playthroughs import played
from support.web_server import planted

NAMES = ["You", "basic"]
OUT_OF_VIEW = """() => [...document.querySelectorAll(".seat .card, .plate, #dock *")]
  .filter((node) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  }).map((node) => node.outerHTML)"""


@pytest.fixture
def open_page(browser, site, monkeypatch):
    """Also checks that no page raises an error or asks anything of another server."""
    monkeypatch.setattr(room.secrets, "randbits", lambda bits: 1)
    context, troubles = browser.new_context(has_touch=True), []
    context.set_default_timeout(300_000)
    context.add_init_script("if (location.host) localStorage['chicago-pace'] ??= 0")
    context.on("weberror", lambda error: troubles.append(error.error))
    context.on("request", lambda asked: asked.url.startswith(site.link) or troubles.append(asked))

    def open_(path="", width=1280, height=720):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.goto(site.link + path)
        return page

    yield open_
    context.close()
    assert troubles == []


def at(page):
    return page.wait_for_selector("body[data-at]").get_attribute("data-at")


def move(page, act, *arguments):
    """Act, and wait for the next question."""
    before = at(page)
    act(*arguments)
    page.wait_for_selector(
        f"body:not([data-at='{before}']) #prompt:not(:has-text('thinking'))", state="attached"
    )


def own_cards(page):
    return tuple(page.eval_on_selector_all("button.card", "all => all.map(n => n.dataset.card)"))


@pytest.mark.slow
def test_a_game_by_touch_on_a_phone_goes_from_the_lobby_to_its_review(open_page, site):
    page = open_page(width=390, height=664)
    page.check("[name=players][value='4']")
    page.check("[name=rival][value=champion]")
    page.check("[name=rules][value=tiny]")
    assert page.is_disabled("[name=rival][value=champion]")
    assert page.is_checked("[name=rival][value=basic]")
    assert page.is_disabled("[name=players][value='3']")
    assert page.is_checked("[name=players][value='2']")
    page.check("[name=rules][value=mini]")
    page.check("[name=players][value='3']")
    page.tap("#deal")
    page.wait_for_selector("#confirm")
    page.tap("button.card >> nth=0")
    assert page.inner_text("#confirm") == "Discard 1 card"
    while not page.is_visible("#review"):
        assert page.evaluate(OUT_OF_VIEW) == []
        move(page, page.tap, "#confirm" if page.is_visible("#confirm") else "button.card:enabled")
    (path,) = site.games.glob("*.json")
    record = Record.load(path)
    assert (record.finished, record.players, record.rules.hand_size) == (True, 3, 3)
    assert page.locator(".score").all_inner_texts() == list(map(str, record.scores))
    page.tap("#review")
    page.wait_for_selector("#summary")
    assert "of yours" in page.inner_text("#summary")
    assert page.input_value("#view") == "You"


@pytest.mark.slow
def test_the_customs_are_played_by_keyboard_with_hints(open_page, site):
    saved = before_four_aces()
    game = planted(site.games, saved.record, saved.seed)
    page = open_page(f"games/{game}")
    page.wait_for_selector("#confirm")
    page.keyboard.press("1")
    move(page, page.keyboard.press, "Enter")
    assert page.get_attribute(".middle .open", "data-card") == "As"
    page.keyboard.press("h")
    assert "odds would take the card" in page.wait_for_selector("#advice p").inner_text()
    move(page, page.keyboard.press, "t")
    assert own_cards(page) == ("9d", "Ac", "Ad", "Ah", "As")
    assert "took A♠" in page.inner_text(".south .facts")
    assert "said pass" in page.inner_text(".north .facts")
    page.keyboard.press("h")
    assert "odds would" in page.wait_for_selector("#advice p").inner_text()
    move(page, page.keyboard.press, "r")
    assert "basic loses 30." in page.inner_text("#log")
    assert page.locator(".score").all_inner_texts() == ["10", "0"]


@pytest.mark.slow
def test_a_double_click_a_reload_and_a_second_tab_share_one_game(open_page, site):
    game = planted(site.games, played(moves=0, dealer=1, names=NAMES))
    page, other = open_page(f"games/{game}"), open_page(f"games/{game}")
    page.bring_to_front()
    page.wait_for_selector("#confirm")
    page.click("button.card >> nth=0")
    move(page, lambda: page.dblclick("#confirm", delay=150))
    view = load_game(site.games / f"{game}.json").record.views[0]
    assert (view.drawn[0], view.hand) == ((1,), own_cards(page))
    table = page.inner_text("#table")
    page.reload()
    page.wait_for_selector("#confirm")
    assert page.inner_text("#table") == table
    other.wait_for_selector(f"body[data-at='{at(page)}']")
    assert other.inner_text("#table") == table


def test_cards_are_seen_to_move(open_page, site):
    page = open_page(f"games/{planted(site.games, played(moves=0, dealer=1, names=NAMES))}")
    page.wait_for_selector("#confirm")
    page.select_option("#pace", "slow")
    page.evaluate(
        """() => {
          const animate = Element.prototype.animate;
          window.flights = [];
          Element.prototype.animate = function (frames, timing) {
            const far = frames.some((frame) => /[1-9]\\d/.test(frame.translate));
            if (far) flights.push(this.dataset.card);
            return animate.call(this, frames, timing);
          };
        }"""
    )
    before = own_cards(page)
    page.click("button.card >> nth=0")
    page.click("#confirm")
    page.wait_for_selector(".card.fresh")
    (new,) = set(own_cards(page)) - set(before)
    assert {before[0], new} <= set(page.evaluate("flights"))
