"""A position in words and in JSON holds all that the seat knows, and nothing more."""

import json
import random
import re
from importlib.resources import files

import jsonschema
import pytest

from chicago_env import DiceRules, Rules, cards_env, dice_env, rules_text
from chicago_env.cards.rules import PRESETS
from support.card_tables import later_rules, random_move, random_rules
from support.positions import dealt, first_view, play, to_move

SCHEMA = json.loads(files("chicago_env").joinpath("view.schema.json").read_text())
CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")


def views_of_random_games(games):
    rng = random.Random(23)
    for game in range(games):
        players = rng.randint(2, 4)
        rules = later_rules(rng, players) if game % 2 else random_rules(rng)
        env = cards_env(players=players, rules=rules)
        env.reset(seed=game)
        while True:
            yield env, [env.view(agent) for agent in env.possible_agents]
            if to_move(env).finished:
                break
            play(env, random_move(to_move(env), rng))


def test_the_text_of_a_position():
    env = dealt("Ac Ad 7h 4s 2c", "Kc Qd 9h 6s 3c", stock="As 8d 5c Jh", scores=[20, 3])
    view = play(env, "discard 2c 4s", "discard 3c", "discard 7h", "keep", "keep", "keep")
    assert view.text().splitlines() == [
        "You are Seat 0 of 2, counted from 0. Playing to 52.",
        "Round 1: Seat 1 deals. You are dealt 2c 4s 7h Ac Ad.",
        "Draw 1: You discard 2c 4s and draw 8d As. Seat 1 draws 1 card.",
        "You announce three of a kind. Seat 1 passes. You score 3 for three of a kind.",
        "Draw 2: You discard 7h and draw Jh. Seat 1 keeps all five cards.",
        "You announce three of a kind. Seat 1 passes. You score 3 for three of a kind.",
        "Draw 3: You keep all five cards. Seat 1 keeps all five cards.",
        "Scores now: You 26 and Seat 1 3.",
        "Your hand: 8d Jh Ac Ad As (three of a kind).",
        "Call Chicago? Take all five tricks to win 15, or else lose 15.",
        "Legal moves: pass, chicago",
    ]


def test_neither_form_depends_on_a_hidden_card():
    one, other = (
        play(dealt("Ac Ad 7h 4s 2c", rival, stock=stock), "discard 2c", f"discard {rival[-2:]}")
        for rival, stock in (("Kc Qd 9h 6s 3c", "8d 5c"), ("Ks Jd Th 5s 3d", "8d 2h"))
    )
    assert (one.text(), one.to_json()) == (other.text(), other.to_json())


def test_every_view_fits_the_schema_and_has_every_field():
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for number, (_, views) in enumerate(views_of_random_games(12)):
        view = views[number % len(views)]
        data = json.loads(view.to_json())
        validator.validate(data)
        assert Rules(**data.pop("rules")) == view.rules
        assert data.pop("moves") == list(view.moves)
        assert data == json.loads(json.dumps({name: getattr(view, name) for name in data}))
    methods = {"action", "action_mask", "observation", "text", "to_json"}
    assert {name for name in dir(view) if name[0] != "_"} - methods == set(SCHEMA["required"])


def test_views_that_differ_have_different_texts_with_just_the_cards_that_they_know():
    by_text = {}
    for _, views in views_of_random_games(60):
        for view in views:
            text, data = view.text(), view.to_json()
            assert by_text.setdefault((view.rules, text), data) == data
            assert set(CARD.findall(text)) == set(CARD.findall(data))
            assert all(move in text for move in view.moves)
    assert len(by_text) > 4000


def test_the_text_tells_the_round_in_the_sentences_of_the_log():
    kinds = set()
    for env, views in views_of_random_games(40):
        if not views[0].finished:
            continue
        for view in views:
            names = ["You" if seat == view.seat else f"Seat {seat}" for seat in range(len(views))]
            for event in env.record().renamed(names).events(view.seat):
                untold = event.kind in ("locked", "trick", "hand", "choice") or event.move == "pass"
                untold |= event.kind == "deal" and event.seat != view.seat
                untold |= event.source in ("final_hand", "failed_chicago") and not event.points
                if event.round == view.round and not untold:
                    assert str(event) in view.text()
                    kinds.add(event.kind)
    assert {"show", "open", "answer", "reshuffle", "points", "call", "end"} <= kinds


@pytest.mark.parametrize("field, value", vars(Rules.preset("swedish-club")).items())
def test_each_rule_changes_the_rules_text(field, value):
    others = {"four_of_a_kind": "both", "hand_points": Rules().hand_points}
    other = others.get(field) or (not value if isinstance(value, bool) else abs((value or 4) - 1))
    assert rules_text(Rules.preset("swedish-club", **{field: other})) != rules_text("swedish-club")


def test_the_rules_text_takes_any_form_of_rules():
    assert len({rules_text(name) for name in PRESETS}) == len(PRESETS)
    assert rules_text() == rules_text(Rules()) != rules_text({"target": 30})
    assert "3 dice" in rules_text(DiceRules(dice=3))


def test_a_dice_view_has_both_forms():
    view = first_view(dice_env)
    assert json.loads(view.to_json())["moves"] == ["roll"]
    assert view.text().endswith("Legal moves: roll")
