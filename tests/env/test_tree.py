import itertools
import pickle
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from chicago_env import Rules, cards_env, initial_state
from chicago_env.cards.notation import CARDS
from chicago_env.tree.state import sampled_history, views_so_far
from support.card_tables import later_rules, random_move, random_rules


def after(state, *actions):
    for action in actions:
        state = state.child(action)
    return state


def random_walk(state, rng):
    while not state.is_terminal():
        yield state
        chance = state.is_chance_node()
        view = None if chance else state.view(state.current_player())
        state = state.child(rng.choice(state.legal_actions()) if chance else random_move(view, rng))
    yield state


def any_game(rng):
    players = rng.randint(2, 4)
    return players, later_rules(rng, players) if rng.random() < 0.7 else random_rules(rng)


def test_the_tree_and_the_environment_agree_move_for_move():
    rng, reshuffles = random.Random(0), Counter()
    for seed in range(120):
        players, rules = any_game(rng)
        env, earned = cards_env(players, rules, reward="lead" if rules.rounds else "win"), 0
        env.reset(seed=seed, options={"dealer": 0})
        if env.view("player_0").round > 1 or env.view("player_0").finished:
            continue
        earned += np.array([env.rewards[agent] for agent in env.possible_agents])
        state, game, taken, number = initial_state(players, rules, dealer=0), env._game[0], 0, 1
        while True:
            if game["public"]["round"] > number:
                taken, number = 0, number + 1
            while state.is_chance_node():
                left = len(state.chance_outcomes())
                assert {chance for _, chance in state.chance_outcomes()} == {1 / left}
                state, taken = state.child(int(game["order"][taken])), taken + 1
            assert taken == game["taken"]
            assert [state.view(s) for s in range(players)] == [
                env.view(a) for a in env.possible_agents
            ]
            if state.is_terminal():
                break
            view = env.view(env.agent_selection)
            assert (state.current_player(), state.legal_actions()) == (
                view.seat,
                [*view.moves.values()],
            )
            assert state.returns() == [0] * players
            move = random_move(view, rng)
            assert state.action_to_string(view.moves[move]) == move
            state = state.child(view.moves[move])
            env.step(move)
            earned += np.array([env.rewards[agent] for agent in env.possible_agents])
            reshuffles[min(game["public"]["reshuffled"], 2)] += 1
        assert state.returns() == pytest.approx(earned) and sum(state.returns()) == pytest.approx(0)
    assert reshuffles.keys() == {0, 1, 2}


def test_a_chance_node_offers_the_stock_and_then_the_others_discards():
    state = after(initial_state(2, "tiny"), "Qc", "Qd", "Kc", "Kd")
    drawing = state.child("discard Qc Kc")
    assert [CARDS[card] for card in drawing.legal_actions()] == ["Ac", "Ad"]
    reshuffled = after(drawing, "Ad", "Ac", "discard Qd")
    assert [(CARDS[card], p) for card, p in reshuffled.chance_outcomes()] == [
        ("Qc", 0.5),
        ("Kc", 0.5),
    ]
    assert state.view(0).hand == ("Qc", "Kc")


class Witness:
    """Notes what a seat sees and does from its views alone, as a person at the table would."""

    def __init__(self, seat):
        self.seat, self.notes = seat, []

    def note(self, state):
        view = state.view(self.seat)
        fields = "round scores phase turn hand discarded drawn announced scorers shown opened"
        fields += " seat resets caller plays"
        seen = tuple(getattr(view, field) for field in fields.split())
        self.notes += [] if self.notes[-1:] == [seen] else [seen]
        return tuple(self.notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "changes"),
    [(2, {}), (2, {"draws": 2, "rounds": 2}), (3, {"ranks": 3, "suits": 3, "open_card": True})],
)
def test_histories_share_an_information_state_just_if_the_seat_saw_and_did_the_same(
    players, changes
):
    root, rng = initial_state(players, Rules.preset("tiny", **changes)), random.Random(1)
    by_notes, by_text, by_tensor, visits = defaultdict(set), defaultdict(set), defaultdict(set), 0
    for game in range(200):
        witness = Witness(game % players)
        for state in random_walk(root, rng):
            view = state.view(witness.seat)
            if not state.is_chance_node() or (view.phase == "over" and view.round):
                notes, text = witness.note(state), state.information_state_string(witness.seat)
                by_notes[notes].add(text)
                by_text[text].add(notes)
                by_tensor[state.information_state_tensor(witness.seat).tobytes()].add(text)
                visits += 1
    assert len(by_notes) == len(by_text) == len(by_tensor) < 0.95 * visits
    assert all(
        len(same) == 1 for table in (by_notes, by_text, by_tensor) for same in table.values()
    )


def test_the_view_forgets_which_cards_came_when_and_the_state_does_not():
    root = initial_state(2, "mini")
    one = after(root, "Ac", "Jc", "Kc", "Jd", "Qh", "Jh", "discard Qh", "Qc")
    other = after(root, "Ac", "Jc", "Qc", "Jd", "Qh", "Jh", "discard Qh", "Kc")
    reordered = after(root, "Qh", "Jh", "Ac", "Jc", "Kc", "Jd", "discard Qh", "Qc")
    assert one.view(0) == other.view(0)
    assert one.information_state_string(0) != other.information_state_string(0)
    assert one.information_state_string(1) == other.information_state_string(1)
    assert one.information_state_string(0) == reordered.information_state_string(0)


def test_a_seat_knows_its_own_discard_while_the_cards_are_coming():
    dealt = after(initial_state(2, "tiny"), "Qc", "Qd", "Kc", "Kd")
    states = [
        dealt,
        dealt.child("discard Qc"),
        dealt.child("discard Kc"),
        dealt.child("discard Qc Kc"),
    ]
    for seat, distinct in ((0, 4), (1, 3)):
        assert len({state.information_state_string(seat) for state in states}) == distinct
        assert len({state.information_state_tensor(seat).tobytes() for state in states}) == distinct


def test_a_resampled_history_looks_the_same_to_its_seat():
    rng, others = random.Random(2), 0
    for _ in range(150):
        root = initial_state(*any_game(rng))
        states = [state for state in random_walk(root, rng) if not state.is_chance_node()]
        for state in (rng.choice(states), states[-1]):
            seat = rng.randrange(root.players)
            again = after(root, *sampled_history(views_so_far(state, seat), rng.getrandbits(62)))
            assert again.information_state_string(seat) == state.information_state_string(seat)
            others += str(again) != str(state)
    assert others > 150


def leaves(state, moves, chance=1.0):
    """The states after these moves, which are numbers of cards to discard, and their chances."""
    if state.is_chance_node():
        for card, share in state.chance_outcomes():
            yield from leaves(state.child(card), moves, chance * share)
    elif not moves:
        yield state, chance
    else:
        for action in (a for a in state.legal_actions() if a.bit_count() == moves[0]):
            yield from leaves(state.child(action), moves[1:], chance)


def test_resampling_follows_the_chances_of_the_deal_through_two_reshuffles():
    root = initial_state(2, Rules.preset("tiny", draws=2, hand_points=[0] * 9))
    dealt = (
        after(root, "Ac", a, "Kd", b)
        for a, b in itertools.combinations(["Qc", "Qd", "Kc", "Ad"], 2)
    )
    found = [leaf for state in dealt for leaf in leaves(state, [1, 2, 2, 1])]
    name, _ = Counter(state.information_state_string(0) for state, _ in found).most_common(1)[0]
    alike, exact = [one for one in found if one[0].information_state_string(0) == name], Counter()
    for state, chance in alike:
        exact[str(state)] += chance / sum(chance for _, chance in alike)
    views = views_so_far(alike[0][0], 0)
    drawn = Counter(str(after(root, *sampled_history(views, key))) for key in range(1500))
    assert len(exact) > 3 and drawn.keys() == exact.keys()
    assert all(drawn[state] / 1500 == pytest.approx(exact[state], abs=0.04) for state in exact)


def test_what_cannot_come_is_refused_with_its_reason():
    root = initial_state(2, "tiny")
    dealt = after(root, "Qc", "Qd", "Kc", "Kd")
    for state, action, reason in [
        (root, "2c", "the stock holds Qc Qd Kc Kd Ac Ad"),
        (root.child("Qc"), CARDS.index("Qc"), "cannot come now"),
        (root, 2**70, "cannot come now"),
        (dealt, 4, "only 2 slots"),
        (dealt, "play Qc", "time to draw"),
        (dealt, 1.0, "action number"),
        ([*random_walk(root, random.Random(0))][-1], 0, "game is over"),
    ]:
        with pytest.raises(ValueError, match=reason):
            state.child(action)
    with pytest.raises(ValueError, match="need a deck of 8 cards"):
        initial_state(3, "tiny")
    with pytest.raises(ValueError, match="lower rounds or max_rounds"):
        initial_state(2, {"max_rounds": 10**6}).information_state_tensor(0)


def test_a_state_can_be_pickled():
    state = after(initial_state(2, "tiny"), "Qc", "Qd", "Kc", "Kd", "discard Qc")
    assert str(pickle.loads(pickle.dumps(state)).child("Ac")) == str(state.child("Ac"))
