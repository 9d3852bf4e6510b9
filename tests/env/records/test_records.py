import json
import pickle
import random
from pathlib import Path

import pytest

from chicago_env import cards_env, hand_category
from chicago_env.records import Record, card_record, dice_record, documents
from support.card_tables import later_rules, random_move
from support.playthroughs import HOUSE, played

SAMPLES = Path(__file__).parents[2] / "samples" / "records"


def sample(game="cards"):
    return json.loads((SAMPLES / f"record-{game}-v1.json").read_text(encoding="utf-8"))


def test_version_1_opens():
    cards, dice = (Record.load(SAMPLES / f"record-{game}-v1.json") for game in ("cards", "dice"))
    assert (cards.names, cards.scores, cards.winner) == (("South", "North"), (20, 4), 0)
    assert (dice.game, dice.scores, dice.winner) == ("dice", (15, 0), 0)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", [{"max_rounds": 5}, HOUSE | {"draws": 1, "max_rounds": 5}])
def test_a_game_survives_its_file_and_its_events_add_up(players, rules, tmp_path):
    for seed, moves in enumerate([None, None, 0, 1, 37]):
        start = [25, 14, 0, -3][:players]
        record = played("cards", players, seed, rules, whim=0.7, moves=moves, scores=start)
        loaded = Record.load(record.save(tmp_path / f"{seed}.json"))
        assert loaded == record == pickle.loads(pickle.dumps(record))
        assert loaded.finished == (record.events()[-1].kind == "end")

        scores, hands = list(start), {}
        for event in loaded.events():
            if event.kind == "deal":
                hands[event.seat] = set(event.cards)
            elif event.kind == "draw":
                hands[event.seat] = hands[event.seat] - set(event.discarded) | set(event.cards)
            elif event.kind == "play":
                hands[event.seat].remove(event.cards[0])
            elif event.kind == "show":
                assert set(event.cards) == hands[event.seat]
            elif event.kind == "announce" and event.category:
                assert event.category == hand_category(hands[event.seat])
            elif event.points:
                scores[event.seat] += event.points
            assert event.scores == tuple(scores)
        assert [set(view.hand) for view in loaded.views] == [hands[s] for s in range(players)]
        assert tuple(scores) == loaded.scores


def test_the_events_of_customs_and_small_games_add_up_and_show_only_the_open_card():
    rng, kinds = random.Random(0), set()
    for _ in range(40):
        players = rng.randint(2, 4)
        env = cards_env(players, later_rules(rng, players))
        env.reset(seed=rng.getrandbits(32))
        while not (view := env.view(env.agent_selection)).finished:
            env.step(random_move(view, rng))
        record, scores = Record.from_json(env.record().to_json()), [0] * players
        assert record == env.record() and record.to_dict()["version"] == 2
        for event, seen in zip(record.events(), record.events(seat=0), strict=True):
            if event.kind == "reset":
                scores = [s if seat == event.seat else min(s, 0) for seat, s in enumerate(scores)]
            elif event.points:
                scores[event.seat] += event.points
            assert event.scores == tuple(scores) and str(seen)
            if event.seat and event.kind in ("deal", "draw", "open"):
                assert (seen.cards, seen.discarded) == (event.cards * (event.kind == "open"), ())
            kinds.add(event.source if event.kind == "end" else event.kind)
        assert tuple(scores) == view.scores
    assert kinds >= {"open", "answer", "choice", "reset", "tie"}


def test_a_card_drawn_twice_in_the_first_round_replays_whatever_the_key():
    record = card_record(None, 4, 9, [31] * 12)
    cards = record.rounds[0].cards
    assert len(cards) == 80 > len(set(cards))
    for key in range(3):
        assert record.reopen(key).record() == record


def test_a_game_that_is_over_at_the_deal():
    deck = "As 2c Ks 3c Qs 4d Js 5h Ts 7c"
    record = card_record(
        None, 2, 0, [], dealer=1, scores=[50, 46], deck=deck, names=["You", "North"]
    )
    assert [str(event) for event in Record.from_json(record.to_json()).events(seat=0)] == [
        "Round 1: North deals.",
        "You are dealt Ts Js Qs Ks As.",
        "North is dealt 5 cards.",
        "You are barred from drawing this round, with 50 points.",
        "North is barred from drawing this round, with 46 points.",
        "You announce a royal flush.",
        "North passes.",
        "You score 52 for a royal flush.",
        "You win with 102 points.",
    ]


def test_a_seat_hears_nothing_of_cards_that_it_cannot_see():
    def events(deck, discard):
        return card_record(None, 2, 0, ["keep", discard], dealer=1, deck=deck).events(seat=0)

    one = events("2c 3c 4d 5d 6h 7h 8s 9s Tc Jc Kd", "discard 3c")
    assert one == events("2c 3d 4d 5h 6h 7s 8s 9c Tc Qd Ah", "discard 9c")


def test_the_dice_roll_off():
    rolls = [(1, 1), (6, 6), *[(6, 6)] * 20, (1, 1), (1, 1), (3, 3), (3, 3), (1, 2), (2, 2)]
    record = Record.from_json(dice_record(None, 2, rolls, names=["South", "North"]).to_json())
    told = [str(event) for event in record.events()]
    assert told[3:6] == ["North starts.", "Round 1: the target is 2.", "North rolls 6 + 6 = 12."]
    assert told[-6] == "The tied leaders roll off."
    assert told[-1] == "South wins with 0 points."


def test_a_record_by_hand_needs_little_and_takes_typed_notation():
    cards = "A♠, 2C, ah 3c AD 4d ks 5h kh 10c 9d"
    rounds = [{"Cards": cards, "moves": ["KEEP", "discard 10c"]}]
    document = {"format": "chicago-record", "version": 1, "game": "Cards", "players": 2}
    record = Record.from_json(json.dumps(document | {"dealer": 1, "rounds": rounds}))
    assert record.views[1].hand == ("2c", "3c", "4d", "5h", "9d")
    assert (record.scores, record.finished) == ((6, 0), False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding, tmp_path):
    record = played(moves=9, names=["Öst", "北"])
    (tmp_path / "game.json").write_text(record.to_json(), encoding, newline="\r\n")
    assert Record.load(tmp_path / "game.json") == record


def test_every_damaged_move_is_named():
    moves = sample()["rounds"][1]["moves"]
    for index in range(len(moves)):
        document = sample()
        document["rounds"][1]["moves"][index] = "chicago" if index < 6 else "keep"
        document["rounds"][1]["moves"].append("also bad")
        with pytest.raises(ValueError, match=rf"^round 2, move {index + 1} \(by \w+\): illegal"):
            Record.from_dict(document)


def with_card(round_, position, copied_from):
    cards = round_["cards"].split()
    cards[position] = cards[copied_from]
    round_["cards"] = " ".join(cards)


DAMAGE = [
    (
        lambda d: with_card(d["rounds"][0], 3, 0),
        "round 1, the deal: card 4, .., is not in the stock",
    ),
    (lambda d: with_card(d["rounds"][1], 10, 0), "round 2, move 1 .*card 11, .., is not in the"),
    (lambda d: d["rounds"][1].update(cards="As Kd"), "round 2, the deal: .*more than the 2 cards"),
    (lambda d: d["rounds"][1].update(cards="As Xy"), "round 2: unknown card 'Xy'"),
    (lambda d: d["rounds"][1].update(cards="As " * 500), "round 2 lists 500 cards"),
    (lambda d: d["rounds"][0].update(cards=d["rounds"][0]["cards"] + " As"), "no move draws"),
    (lambda d: d["rounds"][0]["moves"].pop(), "round 1, move 16: it is missing"),
    (lambda d: d["rounds"][0]["moves"].append("keep"), "round 1, move 17: .*the round is over"),
    (lambda d: d["rounds"][-1]["moves"].append("keep"), "the game is over"),
    (lambda d: d["rounds"].append(d["rounds"][0]), "the deal: the game is over"),
    (lambda d: d["rounds"][0].update(scores=[1, 1]), "round 1, after move 16: the scores are"),
    (lambda d: d["rounds"].pop(), "lead to the result .* but it claims"),
    (lambda d: d.update(version=3), "version 3 .* upgrade chicago-lab"),
    (lambda d: d.update(format="other"), "not a chicago-record file"),
    (lambda d: d.update(delaer=0), "did you mean 'dealer'"),
    (lambda d: d.pop("dealer"), "lacks the field 'dealer'"),
    (lambda d: d["rules"].update(draws=9), "draws must be"),
]


@pytest.mark.parametrize(("damage", "message"), DAMAGE)
def test_damage_is_named(damage, message):
    document = sample()
    damage(document)
    with pytest.raises(ValueError, match=message):
        Record.from_dict(document)


def test_damaged_rolls_are_named():
    document = sample("dice")
    document["rolls"].append([1, 1])
    with pytest.raises(ValueError, match=f"roll {len(document['rolls'])}: .*the game is over"):
        Record.from_dict(document)
    document["rolls"][4] = [7, 1]
    with pytest.raises(ValueError, match="roll 5 must be"):
        Record.from_dict(document)


@pytest.mark.parametrize("game", ["cards", "dice"])
def test_a_field_of_any_wrong_type_is_refused_cleanly(game):
    paths = [(key,) for key in sample(game)] + [("names", 0), ("result", "scores")]
    if game == "cards":
        paths += [("rounds", 0), ("rounds", 0, "moves", 0), ("starting_scores", 0)]
        paths += [("rounds", 0, key) for key in ("cards", "moves", "scores")]
    else:
        paths += [("rolls", 0), ("rolls", 0, 0)]
    for *parents, key in paths:
        for value in (-1, 10**30, 1.5, [[None]], [{}], {"x": []}):
            holder = document = sample(game)
            for parent in parents:
                holder = holder[parent]
            holder[key] = value
            with pytest.raises(ValueError, match=r"\w+ \w+"):
                Record.from_dict(document)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not valid JSON"),
        (b'{"format": "chicago-record",\n "vers', "line 2"),
        (b"\x89PNG\xff\xfe\x01", "not JSON text"),
        (b"[" * 5000, "nested too deeply"),
        (b"[" * 17 + b"]" * 17, "nested too deeply; the limit is 16"),
        (b'{"game": 1, "game": 2}', "'game' is repeated"),
        (b"[]", "not a chicago-record file"),
        (b" " * 9000, "over the limit"),
        (b"```json\n{}\n```", "remove the ``` lines"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_record(data, message, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 8000)
    (tmp_path / "bad.json").write_bytes(data)
    with pytest.raises(ValueError, match=f"bad.json: .*{message}"):
        Record.load(tmp_path / "bad.json")


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("rounds", lambda: "[" + "{}," * 10**7 + "{}]", "1,000,000 lists and objects"),
        ("rounds", lambda: "[" + "0," * 10**7 + "0]", "4,000,000 values"),
        ("dealer", lambda: '"' + "x" * 10**7 + '"', "1,000,000 characters"),
        ("dealer", lambda: "[" + "0," * 10**5 + "0]", "dealer must be"),
    ],
)
def test_a_huge_malformed_record_is_refused_in_a_few_words(field, value, message):
    text = json.dumps(sample() | {field: "HERE"}).replace('"HERE"', value())
    with pytest.raises(ValueError, match=message) as raised:
        Record.from_json(text.encode())
    assert len(str(raised.value)) < 1000


def test_a_long_record_that_goes_wrong_early_is_read_no_further():
    document = sample()
    document["rounds"] = document["rounds"][:1] * 1000 + ["never reached"]
    with pytest.raises(ValueError, match=r"^round 2\b"):
        Record.from_dict(document)


def test_saving_overwrites_only_on_request(tmp_path):
    path = played(moves=1).save(tmp_path / "new" / "game.json")
    with pytest.raises(FileExistsError):
        played(moves=2).save(path)
    assert Record.load(path) == played(moves=1)
    assert Record.load(played(moves=2).save(path, overwrite=True)) == played(moves=2)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    record = played(moves=0)
    assert record.save("~/game.json") == tmp_path / "home" / "game.json"
    assert Record.load("~/game.json") == record


def test_any_text_survives_in_a_document():
    document = ["a path that is not UTF-8: \udcff", "北"]
    assert documents.parse_document(documents.document_text(document).encode()) == document


def test_names_stay_text():
    record = played(players=3, moves=0, names=["\x1b[2J{who}", "twin", "twin"], dealer=0)
    assert record.labels == (" [2J{who}", "twin #1", "twin #2")
    assert str(record.events()[0]) == "Round 1:  [2J{who} deals."
