"""Card games for tests: on a stacked deck, or under random rules with random moves."""

import dataclasses
import random

from chicago_env import Rules, cards_env
from support.positions import dealt


class Table:
    """A game with these hands, in which the last seat deals and `stock` is drawn first."""

    def __init__(self, *hands, stock="", scores=None, reward="win", **rules):
        self.env = dealt(*hands, stock=stock, rules=Rules(**rules), scores=scores, reward=reward)

    def view(self, seat=None):
        return self.env.view(self.env.agent_selection if seat is None else f"player_{seat}")

    @property
    def scores(self):
        return self.view().scores

    def move(self, *moves):
        for move in moves:
            self.env.step(move)
        return self

    def play(self, cards):
        return self.move(*(f"play {card}" for card in cards.split()))

    def keep_all(self):
        while self.view().phase == "discard":
            self.move("keep")
        return self

    def finish_round(self):
        """Each seat keeps, passes and plays its lowest legal card."""
        number = self.view().round
        while self.view().round == number and not self.view().finished:
            self.move(next(iter(self.view().moves)))
        return self


def random_rules(rng):
    return Rules(
        target=rng.choice([1, 8, 20, 52]),
        draws=rng.randint(1, 3),
        no_draw_from=rng.choice([None, 0, 5, 15, 46]),
        hand_points=[rng.randint(0, 20) for _ in range(9)],
        last_trick_points=rng.randint(0, 6),
        deuce_bonus=rng.choice([0, 5]),
        chicago_points=rng.choice([0, 3, 15, 200]),
        chicago_minimum=rng.choice([None, 0, 6, 15]),
        caller_leads=rng.random() < 0.5,
        chicago_adds_last_trick=rng.random() < 0.5,
        chicago_scores_hand=rng.random() < 0.5,
        win_at_round_end=rng.random() < 0.5,
        max_rounds=rng.randint(1, 6),
    )


def later_rules(rng, players):
    """With random table customs, and mostly a deck so small that it runs out again and again."""
    while True:
        sizes = {"ranks": rng.choice([2, 3, 4, 5, 6, 7, 13]), "suits": rng.choice([2, 3, 4, 4, 4])}
        sizes |= {"hand_size": rng.choice([2, 3, 4, 5, 5]), "open_card": rng.random() < 0.6}
        if rng.random() < 0.4:  # where four of a kind is common
            sizes |= {"ranks": players + 2 + (players > 2), "suits": 4, "hand_size": 5}
        if (
            sizes["ranks"] * sizes["suits"]
            >= (players + 1) * sizes["hand_size"] + sizes["open_card"]
        ):
            effect, rounds = (
                rng.choice(["points", "both", "choice", "choice"]),
                rng.choice([None, 1, 3]),
            )
            return dataclasses.replace(
                random_rules(rng), four_of_a_kind=effect, rounds=rounds, **sizes
            )


def random_move(view, rng):
    """Any legal move, leaning to those that reach rare states: big draws, and calls that win."""
    moves = list(view.moves)
    if view.rules.four_of_a_kind != "points" and view.phase == "discard" and rng.random() < 0.8:
        ranks = [card[0] for card in view.hand]
        kept = max(ranks, key=ranks.count)
        return moves[sum(1 << slot for slot, rank in enumerate(ranks) if rank != kept)]
    return moves[-1] if rng.random() < 0.35 else rng.choice(moves)


def random_positions(seed, games, later=False):
    """The environment at each decision of random games under random rules, and at their ends."""
    rng = random.Random(seed)
    for _ in range(games):
        players = rng.randint(2, 4)
        env = cards_env(players, later_rules(rng, players) if later else random_rules(rng))
        env.reset(seed=rng.getrandbits(32))
        yield env
        while not (view := env.view(env.agent_selection)).finished:
            env.step(random_move(view, rng))
            yield env
