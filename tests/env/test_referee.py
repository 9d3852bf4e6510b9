"""Random games under random rules, checked against a second, plain statement of the rules."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

from chicago_env import BatchEnv, Rules, cards_env, hand_category, hand_strength
from chicago_env.cards import core
from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.notation import CARDS, RANKS, names_of
from chicago_env.cards.start import new_game
from chicago_env.cards.state import GAME_OVER, ROUND_OVER
from chicago_env.cards.view import view_of
from support.card_tables import later_rules, random_move, random_positions, random_rules


class Won(Exception):
    pass


def ranking(hand):
    """The category's number, and a value by which hands compare."""
    if len(hand) == 5:
        return CATEGORIES.index(hand_category(hand)), hand_strength(hand)
    sets = sorted((n, RANKS.index(rank)) for rank, n in Counter(c[0] for c in hand).items())[::-1]
    level = {(2,): 1, (2, 2): 2, (3,): 3, (4,): 7}.get(tuple(n for n, _ in sets if n > 1), 0)
    return level, (level, sets)


class Referee:
    """Takes the cards as the core dealt them, and works out everything else for itself."""

    def __init__(self, rules, players, rng, seen):
        self.rules, self.players, self.rng, self.seen = rules, players, rng, seen
        self.games = new_game(rules, players, rng.getrandbits(63))
        self.dealer, self.scores = self.view(0).dealer, [0] * players

    def view(self, seat):
        return view_of(self.games, 0, seat, self.rules)

    def from_seat(self, first):
        return [(first + offset) % self.players for offset in range(self.players)]

    def check(self, view):
        assert (view.dealer, view.scores) == (self.dealer, tuple(self.scores))
        assert set(view.hand) == self.hands[view.seat]
        for field, expected in self.public.items():
            assert list(getattr(view, field)) == expected, field

    def ask(self, seat, moves):
        view = self.view(seat)
        self.check(view)
        assert set(view.moves) == set(moves)
        assert np.flatnonzero(view.action_mask).tolist() == list(view.moves.values())
        move = random_move(view, self.rng)
        core.apply(self.games[0], view.moves[move])
        return move.split()

    def award(self, seat, points):
        self.scores[seat] += points
        if self.scores[seat] >= self.rules.target and not self.rules.win_at_round_end:
            raise Won(seat)

    def score_hands(self, hands, announce):
        levels, values = zip(*map(ranking, hands), strict=True)
        best = values.index(max(values))
        scorer = best if levels[best] and values.count(max(values)) == 1 else None
        if announce:
            claims, highest = [None] * self.players, 1
            for seat in self.from_seat(self.dealer + 1):
                if levels[seat] >= highest:
                    claims[seat], highest = CATEGORIES[levels[seat]], levels[seat]
            self.public["announced"].append(tuple(claims))
            self.public["scorers"].append(scorer)
        effect = self.rules.four_of_a_kind if levels[best] == 7 and scorer is not None else "points"
        if effect == "choice":
            (effect,) = self.ask(scorer, ["score", "reset"])
        if effect in ("both", "reset"):
            self.scores = [s if seat == scorer else min(s, 0) for seat, s in enumerate(self.scores)]
        if effect != "points":
            self.seen[effect] += 1
        if scorer is not None and effect != "reset":
            self.award(scorer, self.rules.hand_points[levels[best] - 1])
        return scorer

    def take(self):
        if not self.stock:
            self.stock, self.pile = self.pile, set()
            self.seen["reshuffle"] += 1
        card = CARDS[self.games["order"][0, next(self.taken)]]
        self.stock.remove(card)
        return card

    def exchange(self, seat, just_scored):
        hand = sorted(self.hands[seat], key=CARDS.index)
        subsets = (cards for n in range(1, 6) for cards in itertools.combinations(hand, n))
        _, *out = self.ask(seat, ["keep", *(" ".join(["discard", *cards]) for cards in subsets)])
        ranks = Counter(card[0] for card in hand)
        if just_scored and any(len(ranks) == 5 or ranks[card[0]] > 1 for card in out):
            self.public["shown"].append((seat, tuple(hand)))
            self.seen["shown"] += 1
        self.hands[seat] -= set(out)
        self.public["drawn"][seat] += (len(out),)
        taken = [self.take() for _ in out]
        if self.rules.open_card and len(out) == 1:
            offer = (seat, len(self.public["drawn"][seat]), *taken)
            self.public["opened"].append((*offer, None))
            (answer,) = self.ask(seat, ["take", "refuse"])
            self.public["opened"][-1] = (*offer, answer == "take")
            self.seen[answer] += 1
            if answer == "refuse":
                out, taken = out + taken, [self.take()]
        self.hands[seat] |= set(taken)
        self.pile |= set(out)

    def play_trick(self, leader):
        trick = []
        for seat in self.from_seat(leader):
            following = {card for card in self.hands[seat] if trick and card[1] == trick[0][1][1]}
            _, card = self.ask(seat, [f"play {card}" for card in following or self.hands[seat]])
            self.hands[seat].remove(card)
            self.public["plays"].append((seat, card))
            trick.append((seat, card))
        return max(trick, key=lambda play: (play[1][1] == trick[0][1][1], CARDS.index(play[1])))

    def play_round(self):
        rules, order = self.rules, self.from_seat(self.dealer + 1)
        deck = {rank + suit for rank in RANKS[-rules.ranks :] for suit in "cdhs"[: rules.suits]}
        self.stock, self.pile, self.taken = deck, set(), itertools.count()
        self.hands = [set() for _ in order]
        for seat in order * rules.hand_size:
            self.hands[seat].add(self.take())
        locked = [rules.no_draw_from is not None and s >= rules.no_draw_from for s in self.scores]
        self.public = {name: [] for name in ("announced", "scorers", "shown", "plays", "opened")}
        self.public |= {"locked": locked, "drawn": [()] * self.players}
        scorer = None
        for draw in range(1, rules.draws + 1):
            for seat in order:
                if locked[seat]:
                    self.public["drawn"][seat] += (0,)
                else:
                    self.exchange(seat, seat == scorer)
            if draw < rules.draws:
                scorer = self.score_hands(self.hands, announce=True)

        minimum = rules.chicago_minimum
        asked = (seat for seat in order if minimum is None or self.scores[seat] >= minimum)
        caller = next((s for s in asked if self.ask(s, ["pass", "chicago"]) == ["chicago"]), None)
        held = [set(hand) for hand in self.hands]
        leader = caller if caller is not None and rules.caller_leads else order[0]
        for _ in range(rules.hand_size):
            leader, card = self.play_trick(leader)
            if caller not in (None, leader):
                self.seen["failed call"] += 1
                return self.award(caller, -rules.chicago_points)
        points = rules.last_trick_points + rules.deuce_bonus * (card[0] == "2")
        if caller is not None:
            self.seen["made call"] += 1
            points = rules.chicago_points + points * rules.chicago_adds_last_trick
        self.award(leader, points)
        if caller is None or rules.chicago_scores_hand:
            self.score_hands(held, announce=False)

    def play_game(self):
        """The winner, or None."""
        for number in range(1, self.rules.max_rounds + 1):
            if number > 1:
                assert self.games["public"]["phase"] == ROUND_OVER
                core.deal(self.games[0])
                self.dealer = (self.dealer + 1) % self.players
            try:
                self.play_round()
            except Won as won:
                return won.args[0]
            best = max(self.scores)
            last = number == self.rules.rounds
            if (last or best >= self.rules.target) and self.scores.count(best) == 1:
                return self.scores.index(best)
            if last:
                self.seen["tie"] += 1
                return None
        self.seen["truncated"] += 1
        return None


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_core_agrees_with_the_referee(players):
    rng, seen = random.Random(players), Counter()
    for _ in range(150):
        referee = Referee(random_rules(rng), players, rng, seen)
        assert referee.play_game() == referee.view(0).winner
        assert referee.games["public"]["phase"] == GAME_OVER
        for seat in range(players):
            referee.check(referee.view(seat))
    rare = {"shown", "failed call", "made call", "truncated"}
    assert seen.keys() == rare | ({"reshuffle"} if players > 2 else set())


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_core_agrees_with_the_referee_on_customs_and_small_games(players):
    rng, seen = random.Random(players), Counter()
    for _ in range(250):
        referee, truncated = (
            Referee(later_rules(rng, players), players, rng, seen),
            seen["truncated"],
        )
        assert referee.play_game() == referee.view(0).winner
        assert (
            referee.view(0).finished and referee.view(0).truncated == seen["truncated"] - truncated
        )
        for seat in range(players):
            referee.check(referee.view(seat))
    assert seen.keys() >= {"take", "refuse", "score", "reset", "both", "tie", "reshuffle", "shown"}


def test_all_52_cards_are_somewhere_through_reshuffles():
    reshuffles = 0
    for env in random_positions(seed=0, games=80):
        game = env._game[0]
        places = [game["stock"], game["pile"], game["public"]["played"], *game["seats"]["hand"]]
        assert sorted(card for place in places for card in names_of(place)) == sorted(CARDS)
        reshuffles += int(game["public"]["reshuffled"])
    assert reshuffles


def test_the_mask_holds_just_the_actions_that_are_accepted():
    for env in itertools.islice(random_positions(seed=1, games=40), 0, None, 7):
        view = env.view(env.agent_selection)
        mask = env.observe(env.agent_selection)["action_mask"]
        assert np.flatnonzero(mask).tolist() == list(view.moves.values())
        assert mask.tolist() == [core.is_legal(env._game[0], action) for action in range(39)]
        for action in np.flatnonzero(mask == 0):
            with pytest.raises(ValueError, match="illegal action" if view.moves else "dead"):
                env.step(action)
        assert env.view(env.agent_selection) == view


@pytest.mark.parametrize("players", [2, 3, 4])
def test_no_score_is_negative_by_default(players):
    batch = BatchEnv(256, players, seed=players, reward="points")
    batch.reset()
    scores, losses = np.zeros((256, players)), 0
    for _ in range(1500):
        step = batch.step(batch.sample_actions())
        scores += step.rewards
        losses += np.count_nonzero(step.rewards < 0)
        assert scores.min() >= 0
        assert (scores[step.done] == step.final_scores[step.done]).all()
        scores[step.done] = 0
    assert losses


def test_a_rounds_deal_does_not_depend_on_earlier_moves():
    def third_deal(move):
        env = cards_env(3, Rules(target=1000))
        env.reset(seed=5)
        while (view := env.view(env.agent_selection)).round < 3:
            env.step(list(view.moves)[move])
        return [env.view(agent).hand for agent in env.agents]

    assert third_deal(0) == third_deal(-1)
