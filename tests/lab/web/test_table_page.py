"""Playing in a browser, against a real server."""

import pytest

from chicago_env.records import Record
from chicago_lab.play.saved import load_game
from support.browser import in_both
from support.customs import before_four_aces
from support.playthroughs import played
from support.web_server import planted

NAMES = ["You", "basic"]
OUT_OF_VIEW = """() => [...document.querySelectorAll(".seat .card, .plate, #dock *")]
  .filter((node) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  }).map((node) => node.outerHTML)"""
# Requests whose address ends in a key of `detours` are handed to its function.
DETOURS = """() => {
  const real = fetch;
  window.detours = {};
  window.fetch = (address, options) => {
    const go = () => real(address, options);
    return (detours[address.split("/").at(-1)] ?? go)(go);
  };
}"""


def at(page):
    page.wait_for_selector("body[data-at]")
    return page.get_attribute("body", "data-at")


def move(page, act, *arguments):
    """Act, and wait for the next question."""
    before = at(page)
    act(*arguments)
    page.wait_for_function(f"() => settled && latest.at > {before} && (asked() || latest.over)")


def new_table(open_table, site, deck=None, **size):
    """At the first draw, which is the person's; and a function that reads the saved game."""
    stacked = {"deck": deck} if deck else {}
    game = planted(site.games, played(moves=0, dealer=1, names=NAMES, **stacked))
    page = open_table(f"games/{game}", **size)
    page.wait_for_selector("#confirm")
    return page, lambda: load_game(site.games / f"{game}.json")


def wait_for_text(page, selector, text):
    page.wait_for_function(
        f"() => document.querySelector('{selector}').innerText.includes('{text}')"
    )


def picks(page):
    return page.eval_on_selector_all("[aria-pressed=true]", "all => all.map(n => n.dataset.card)")


def own_cards(page):
    return tuple(page.eval_on_selector_all("button.card", "all => all.map(n => n.dataset.card)"))


@pytest.mark.slow
def test_a_game_by_touch_on_a_phone_goes_from_the_lobby_to_its_review(open_table, site):
    page = open_table(width=390, height=664)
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
    gains = [sum(p for _, to, p in record.views[0].awards if to == seat) for seat in range(3)]
    assert page.locator(".gain").all_inner_texts() == [f"+{gain}" for gain in gains if gain]
    assert "last trick" in page.inner_text("#table")
    page.tap("#review")
    page.wait_for_selector("#summary")
    assert "of yours" in page.inner_text("#summary")
    assert page.input_value("#view") == "You"


@pytest.mark.slow
def test_the_customs_are_played_by_keyboard_with_hints(open_table, site):
    saved = before_four_aces()
    game = planted(site.games, saved.record, saved.seed)
    page = open_table(f"games/{game}")
    page.wait_for_selector("#confirm")
    page.keyboard.press("1")
    move(page, page.keyboard.press, "Enter")
    assert page.get_attribute(".middle .open", "data-card") == "As"
    page.keyboard.press("h")
    page.keyboard.press("Enter")  # to what a hint costs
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
def test_a_double_click_a_reload_and_a_second_tab_share_one_game(open_table, site):
    game = planted(site.games, played(moves=0, dealer=1, names=NAMES))
    page = open_table(f"games/{game}")
    other = page.context.new_page()
    other.add_init_script("localStorage['chicago-pace'] = 0")
    other.goto(page.url)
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


def test_cards_are_seen_to_move(open_table, site):
    page = open_table(f"games/{planted(site.games, played(moves=0, dealer=1, names=NAMES))}")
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


@in_both
def test_a_key_pressed_twice_makes_one_move(open_table, site):
    page, saved = new_table(open_table, site, deck="As 2c Ah 3c Ad 4d Ks 5h Kh 7c")
    page.evaluate(
        """() => {
          window.now = 0;
          Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });
        }"""
    )

    def twice(key):
        page.evaluate("now += 1000")
        move(page, page.keyboard.press, key)
        page.evaluate("now += 200")
        page.keyboard.press(key)
        page.wait_for_function("() => asked()")
        return saved().record.views[0]

    assert [len(twice("Enter").drawn[0]) for _ in range(3)] == [1, 2, 3]
    assert len(twice("1").hand) == 4  # the king takes the trick, so a second card could be led


@pytest.mark.slow
@in_both
def test_a_move_is_told_to_be_not_made_until_it_is(open_table, site):
    page, saved = new_table(open_table, site)
    page.evaluate(DETOURS)
    page.evaluate("() => { detours.move = () => Promise.reject(new TypeError()) }")
    page.click("#confirm")
    wait_for_text(page, "#trouble", "Your move is not made. The server does not answer.")
    page.evaluate("refresh()")
    assert page.is_visible("#trouble")

    page.evaluate("() => { detours.move = (go) => new Promise(() => (window.arrive = go)) }")
    page.keyboard.press("Enter")
    wait_for_text(page, "#trouble", "Your move is not made yet")
    page.evaluate("arrive().then(() => refresh())")  # its answer is lost
    page.wait_for_function("() => asked()")
    assert (page.is_visible("#trouble"), saved().record.views[0].drawn[0]) == (False, (0,))

    page.click("#confirm")
    page.click("#give-up")
    page.click("#giving-up [value=yes]")
    page.wait_for_selector("#review")
    assert (page.is_visible("#trouble"), saved().note) == (False, "Given up.")


@in_both
def test_a_hint_tells_its_cost_first_and_leaves_the_person_s_picks(open_table, site):
    page, saved = new_table(open_table, site, width=390, height=664)
    page.evaluate(DETOURS)
    page.evaluate(
        """() => { detours.hint = async (go) => {
          const hint = await (await go()).json();
          await new Promise((resolve) => (window.arrive = resolve));
          return Response.json({ ...hint, why: [["It keeps ", "As", "."], ["<b>So.</b>"]] });
        } }"""
    )
    page.click("#hint")
    assert "counted apart" in page.inner_text("#first-hint[open]")
    page.click("#first-hint button")
    assert (page.evaluate("adviceAwaited"), saved().record.note) == (False, "")

    page.click("#hint")
    page.click("#first-hint [value=yes]")
    page.wait_for_function("() => Boolean(window.arrive)")
    page.click("button.card:last-child")
    page.evaluate("arrive()")
    page.wait_for_selector("#advice p")
    assert picks(page) == [own_cards(page)[-1]]
    assert page.inner_text("#advice .why") == "It keeps A♠\ufe0e. <b>So.</b>"
    assert page.evaluate(OUT_OF_VIEW) == []
    page.click("#hint")
    assert picks(page) == page.evaluate("advice.move").split()[1:] != [own_cards(page)[-1]]


@in_both
def test_a_newcomer_on_a_phone_is_told_of_a_pass_and_finds_the_log(open_table, site):
    record = played(moves=2, dealer=0, names=NAMES, deck="2c 3c 4d 5d 7h 8h 9s Ts Jc Qc")
    page = open_table(f"games/{planted(site.games, record)}", width=390, height=664)
    page.wait_for_selector("#confirm")
    caption = "captionOf(steps.find((step) => step.events[0].kind === 'announce'), seesAll).at(-1)"
    assert page.evaluate(f"{caption}.textContent").startswith("Pass: no pair")
    assert "passes if it has less than a pair" in page.evaluate("byId('guide').textContent")
    in_view = """(id) => {
      const { top, bottom } = byId(id).getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    }"""
    assert not page.evaluate(in_view, "log")
    page.click("#to-panels")
    assert [page.evaluate(in_view, part) for part in ("log", "sheet")] == [True, True]
    page.click("#to-table")
    assert page.evaluate(in_view, "table")


@pytest.mark.slow
@in_both
def test_the_lobby_tells_the_chosen_rules_and_remembers_the_whole_table(open_table):
    page = open_table()
    for preset, words in [("tiny", "after 1 round wins"), ("swedish-club", "comes face up")]:
        assert words not in page.inner_text("#guide")
        page.click(f"[name=rules][value={preset}]")
        wait_for_text(page, "#guide", words)
    page.click("[name=players][value='3']")
    page.select_option("[name=other]", "random")
    page.click("summary")
    page.select_option("[data-rule=target]", "15")
    wait_for_text(page, "#guide", "first to reach 15")
    assert "played to 15" in page.inner_text("#told")
    assert page.is_visible("#guide .chip")
    page.click("#deal")
    page.wait_for_selector("body[data-at]")

    page = open_table()
    wait_for_text(page, "#guide", "first to reach 15")
    menus = ["[name=rules]:checked", "[name=players]:checked", "[name=other]", "[data-rule=target]"]
    assert list(map(page.input_value, menus)) == ["swedish-club", "3", "random", "15"]
