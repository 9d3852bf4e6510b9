import pytest

import chicago_env
from chicago_env.records import Record
from support.playthroughs import FOLDER, STORED, transcript


@pytest.mark.parametrize("name", STORED)
def test_a_stored_game_still_goes_the_same_way(name):
    stored = (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    assert transcript(Record.load(FOLDER / f"{name}.json")) == stored


@pytest.mark.parametrize("name", STORED)
def test_its_seed_still_gives_that_game_in_the_environment(name):
    record, settings = Record.load(FOLDER / f"{name}.json"), STORED[name]
    make = chicago_env.cards_env if record.game == "cards" else chicago_env.dice_env
    env = make(players=record.players, rules=record.rules)
    options = {key: settings[key] for key in ("dealer", "scores", "deck") if key in settings}
    env.reset(seed=settings["seed"], options=options)
    for moment in record.moments():
        if moment.move is not None:
            assert env.unwrapped.view(env.agent_selection) == moment.asked
            env.step(moment.asked.moves[moment.move])
    assert env.unwrapped.record() == record


def test_the_stored_games_hold_every_kind_of_event():
    events = [e for name in STORED for e in Record.load(FOLDER / f"{name}.json").events()]
    cards = "round deal locked show reshuffle draw announce call play trick hand points end"
    cards += " open answer choice reset"
    assert {e.kind for e in events} == {*cards.split(), "opening", "start", "roll", "roll_off"}
    sources = "first_hand second_hand last_trick chicago failed_chicago final_hand"
    assert {e.source for e in events if e.points and e.source} == set(sources.split())
