import gc
import pickle

import numpy as np
import pytest

from chicago_env import Rules, View
from chicago_env.cards.state import KNOWLEDGE
from chicago_env.cards.view import knowledge_in
from support.card_tables import Table

FIELDS = "rules seat dealer round scores phase draw hand locked discarded drawn announced scorers"
FIELDS += " shown caller plays moves observation action_mask"


@pytest.fixture
def table():
    return Table("Ac Kc Td 8s 8d", "2c 3c 4d 5d 7h", scores=[20, 0])


def test_a_view_is_a_snapshot(table):
    view = table.view()
    table.move("discard Ac Kc", "keep")
    assert (view.hand, view.draw, view.discarded) == (("8d", "8s", "Td", "Kc", "Ac"), 1, ())
    assert pickle.loads(pickle.dumps(view)) == view != table.view()


def test_views_compare_by_every_field_and_never_by_padding(table):
    view = table.view()
    padding = []
    for place in range(KNOWLEDGE.itemsize):
        changed = knowledge_in(view)
        changed.view(np.uint8)[place] ^= 1
        other = View(changed.tobytes(), view.rules)
        changed["own"]["filled"] = knowledge_in(view)["own"]["filled"]  # which no view shows
        if changed == knowledge_in(view):  # NumPy compares field by field
            padding.append(place)
            assert (other, hash(other)) == (view, hash(view))
        else:
            assert other != view
    assert padding


@pytest.mark.parametrize("field", FIELDS.split())
def test_no_field_can_be_changed(table, field):
    view = table.move("keep", "keep", "discard 8d").view()
    value = getattr(view, field)
    with pytest.raises(AttributeError):
        setattr(view, field, value)
    if isinstance(value, np.ndarray):
        assert not value.flags.writeable
    elif field == "moves":
        with pytest.raises(TypeError):
            value["keep"] = 1
    else:
        hash(value)  # which a list anywhere inside would refuse


def test_a_view_holds_no_path_to_the_game(table):
    view = table.view()
    for field in FIELDS.split():
        getattr(view, field)
    waiting, reached = [view], {}
    while waiting:
        item = waiting.pop()
        if id(item) not in reached and not isinstance(item, type):
            reached[id(item)] = item
            waiting += [*gc.get_referents(item), getattr(item, "base", None)]
    assert id(table.env) not in reached
    assert {len(item) for item in reached.values() if isinstance(item, bytes)} == {
        KNOWLEDGE.itemsize
    }
    arrays = [item for item in reached.values() if isinstance(item, np.ndarray)]
    assert not any(np.shares_memory(array, table.env._game) for array in arrays)
    assert view.rules == Rules()


@pytest.mark.parametrize(
    "typed",
    ["discard Td Ac", "DISCARD ac, 10D", "  Discard A♣ 10♦\r\n", "discard T♦️,A♣️", "discard TdAc"],
)
def test_moves_are_read_as_people_type_them(table, typed):
    assert table.view().action(typed) == table.view().moves["discard Td Ac"] == 0b10100


@pytest.mark.parametrize(
    ("before", "move", "message"),
    [
        ([], "discard Qh", "do not hold Qh"),
        ([], "discard Ac ac", "Ac is repeated"),
        ([], "discard", "name the cards"),
        ([], "play Ac", "time to draw"),
        ([], 38, r"action 38 \(chicago\): it is time to draw"),
        ([], 39, "from 0 to 38"),
        ([0] * 6, "keep", "time to call"),
        ([0] * 6 + ["pass"], "play Ac Kc", "exactly one card"),
        ([0] * 6 + ["pass", "play Ac", "play 2c"], 36, "slot 4 of the hand is empty"),
        ([0] * 6 + ["pass", "play Ac"], 36, r"\(play 7h\): you hold a club"),
    ],
)
def test_an_illegal_move_is_named_with_its_reason(table, before, move, message):
    with pytest.raises(ValueError, match=message):
        table.move(*before).move(move)


def test_a_seat_out_of_turn_has_no_move(table):
    with pytest.raises(ValueError, match="not this seat's turn"):
        table.view(1).action("keep")
