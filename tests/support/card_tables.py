"""Card games for tests: on a stacked deck, or under random rules with random moves."""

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


def random_move(view, rng):
    """Any legal move, leaning to those that reach rare states: big draws, and calls that win."""
    moves = list(view.moves)
    return moves[-1] if rng.random() < 0.35 else rng.choice(moves)


def random_positions(seed, games):
    """The environment at each decision of random games under random rules, and at their ends."""
    rng = random.Random(seed)
    for _ in range(games):
        env = cards_env(rng.randint(2, 4), random_rules(rng))
        env.reset(seed=rng.getrandbits(32))
        yield env
        while not (view := env.view(env.agent_selection)).finished:
            env.step(random_move(view, rng))
            yield env
