"""What the champion teaches, and what open cards would bring.

python benchmarks/lessons.py calls pairs lead lock mixes open
"""

import argparse

import numpy as np

from chicago_agents import make
from chicago_agents.base.batches import Batch
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.base.playing import finish_round, next_action
from chicago_agents.estimates.winning import win_chance
from chicago_env import Rules
from chicago_env.cards import core
from chicago_env.cards.hands import PAIR, category_of, matched_cards, strength
from chicago_env.cards.knowledge import (
    actions_open,
    copy_knowledge,
    knowledge_of,
    legal_masks,
    unseen_cards,
)
from chicago_env.cards.rules import rules_record
from chicago_env.cards.sets import cards_in_slots, higher_in_suit
from chicago_env.cards.state import (
    ACTIONS,
    CALL,
    CHICAGO,
    DISCARD,
    GAME,
    GAME_OVER,
    KNOWLEDGE,
    LAST_TRICK,
    PASS,
    ROUND_OVER,
    TRICK,
)
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import copy_record, count_bits, highest_bit, scratch_record
from chicago_env.rng import root_key, subkey

ROOT = root_key(20_261_225, "lessons")
RULES = Rules()


def ready(name, players) -> CompiledAgent:
    agent = make(name, seed=0)
    agent.check_game(RULES, players)
    return agent


def learned_chances(champion, players):
    """They last as long as the agent does."""
    return champion.prepared(RULES, players)[0]["search"]["rollout"]["winning"]


def percent(values, sign=""):
    """The mean and the half-width of its 95% interval."""
    values = 100 * np.asarray(values, float)
    return f"{values.mean():{sign}.1f} ± {1.96 * values.std() / len(values) ** 0.5:.1f}"


@compiled
def collect(rules, players, policy, phase, games):
    """Fill `games` with positions of a phase, or ends of rounds, from games between copies."""
    game, filled, number, moves = scratch_record(GAME), 0, 0, 0
    while True:
        number += 1
        core.set_up(game, rules, players, subkey(ROOT, number))
        while game.public.phase != GAME_OVER:
            if game.public.phase == ROUND_OVER:
                core.deal(game)
            else:
                moves += 1
                core.apply(game, next_action(game, policy, subkey(number, moves)))
            if game.public.phase == phase:
                copy_record(games[filled], game)
                filled += 1
                if filled == len(games):
                    return


def positions(name, players, phase, count):
    games, agent = np.zeros(count, GAME), ready(name, players)
    collect(rules_record(RULES), players, agent.policy, phase, games)
    return games


@compiled
def try_calls(games, policy, model, out):
    """By position: unbeatable cards, on lead, called, would be made, and the gain from calling."""
    trial, know = scratch_record(GAME), scratch_record(KNOWLEDGE)
    for row in range(len(games)):
        game, seat = games[row], games[row].public.turn
        copy_knowledge(game, seat, know)
        for card in range(52):
            held = (know.own.hand >> card) & 1
            out[row, 0] += held and not higher_in_suit(card) & unseen_cards(know)
        out[row, 1] = core.first_leader(game.public, seat) == seat
        out[row, 2] = next_action(game, policy, subkey(ROOT, row)) == CHICAGO
        for action in (PASS, CHICAGO):
            copy_record(trial, game)
            core.apply(trial, action)
            finish_round(trial, seat, policy, policy, row)
            out[row, 4] = win_chance(model, trial.public, seat) - out[row, 4]
        out[row, 3] = trial.public.best_seat == seat


def calls():
    for players in (2, 4):
        games, agent = positions("champion", players, CALL, 40_000), ready("champion", players)
        out = np.zeros((len(games), 5))
        try_calls(games, agent.policy, learned_chances(agent, players), out)
        sure, leads, called, made, gain = out.T
        public = games["public"]
        rivals = np.where(np.arange(4) == public["turn"][:, None], 0, public["scores"]).max(axis=1)
        # A rival for whom the last trick wins the game is stopped even by a call that fails.
        desperate = rivals + RULES.last_trick_points >= RULES.target
        calm = public["scores"].max(axis=1) < 37
        print(f"{players} players")
        for name, rows in {
            **{f"on lead, {n} unbeatable": calm & (leads == 1) & (sure == n) for n in range(3)},
            "on lead, 3 or more unbeatable": calm & (leads == 1) & (sure >= 3),
            "not on lead, 3 or more unbeatable": calm & (leads == 0) & (sure >= 3),
            "its calls with all scores below 37": calm & (called == 1),
            "a rival needs only the last trick": desperate,
            "its calls then": desperate & (called == 1),
        }.items():
            print(
                f"  {name}: n {rows.sum()}, calls {called[rows].mean():.0%}, "
                f"would make {percent(made[rows])}%, always calling {percent(gain[rows], '+')}"
            )


@compiled
def look_at_pairs(games, policy, out):
    """By position with one pair: its rank, and whether it is broken up."""
    for row in range(len(games)):
        hand = games[row].seats[games[row].public.turn].hand
        out[row, 0] = -1
        if category_of(strength(hand)) == PAIR:
            pair = matched_cards(hand)
            out[row, 0] = highest_bit(pair) >> 2
            action = next_action(games[row], policy, subkey(ROOT, row))
            out[row, 1] = cards_in_slots(hand, action) & pair != 0


def pairs():
    for players in (2, 4):
        games, agent = positions("champion", players, DISCARD, 200_000), ready("champion", players)
        out = np.zeros((len(games), 2), np.int64)
        look_at_pairs(games, agent.policy, out)
        rank, broken = out.T
        public = games["public"]
        beaten = public["announced"].max(axis=(1, 2)) > PAIR
        print(f"{players} players, % of pairs broken up at draws 1, 2, 3, and 3 when outclaimed")
        for name, low, high in (("2 to 6", 0, 4), ("7 to J", 5, 9), ("Q to A", 10, 12)):
            held = (rank >= low) & (rank <= high)
            cases = [held & (public["draw"] == draw) & ~beaten for draw in (1, 2, 3)]
            cases.append(held & (public["draw"] == 3) & beaten)
            print(f"  {name}:", *(percent(broken[rows]) for rows in cases), sep=" | ")


def lead():
    for players in (2, 3, 4):
        public = positions("champion", players, ROUND_OVER, 40_000)["public"]
        place = (public["awarded_to"] - public["dealer"][:, None] - 1) % players
        first, last = ((public["awards"] * (place == p)).sum(axis=1) for p in (0, players - 1))
        decided = public["awarded_to"][:, LAST_TRICK] >= 0
        edge = first - last
        print(
            f"{players} players: the leader gains {edge.mean():+.2f} ± "
            f"{1.96 * edge.std() / len(edge) ** 0.5:.2f} points a round on the dealer, "
            f"and takes {percent(place[decided, LAST_TRICK] == 0)}% of uncalled last tricks"
        )


@compiled
def play_from(rules, own, rival, policy, wins):
    game = scratch_record(GAME)
    for number in range(len(wins)):
        core.set_up(game, rules, 2, subkey(ROOT, number))
        game.public.scores[0], game.public.scores[1] = own, rival
        while game.public.phase != GAME_OVER:
            core.deal(game)
            finish_round(game, 0, policy, policy, subkey(number, game.public.round))
        wins[number] = game.public.winner == 0


def lock():
    agent, wins = ready("champion", 2), np.zeros(8000)
    for rival in (30, 43):
        for own in (40, 45, 46, 47, 49, 51):
            play_from(rules_record(RULES), own, rival, agent.policy, wins)
            print(f"{own} against {rival}: {percent(wins)}%")


def mixes():
    """Among the decisions with a choice, by its own probabilities."""
    agent = ready("champion", 2)
    for phase in (DISCARD, CALL, TRICK):
        games = positions("champion", 2, phase, 60_000)
        public = games["public"]
        known = knowledge_of(games, np.arange(len(games)), public["turn"].astype(int))
        best = agent.action_probabilities(Batch(known, RULES)).max(axis=1)
        choice, leads = legal_masks(known).sum(axis=1) > 1, public["play_count"] % 2 == 0
        called = public["caller"] >= 0
        cases = {
            DISCARD: {f"draw {draw}": public["draw"] == draw for draw in (1, 2, 3)},
            CALL: {"a call": choice},
            TRICK: {
                "a lead, nobody called": leads & ~called,
                "a reply, nobody called": ~leads & ~called,
                "a card after a call": called,
            },
        }
        for name, rows in cases[phase].items():
            own = best[rows & choice]
            print(
                f"{name}: n {len(own)}, another move than its likeliest {percent(1 - own)}%, "
                f"no move has 90% in {percent(own < 0.9)}%"
            )


@compiled
def play_open(rules, players, policy, rivals, model, wins):
    """Seat 0 tries every move on the real game, stock and all, and takes the best outcome."""
    game, trial, know = scratch_record(GAME), scratch_record(GAME), scratch_record(KNOWLEDGE)
    for number in range(len(wins)):
        core.set_up(game, rules, players, subkey(ROOT, number))
        core.deal(game)
        while game.public.phase != GAME_OVER:
            choice, best = next_action(game, rivals, 0), -1.0
            copy_knowledge(game, 0, know)
            for action in range(ACTIONS if count_bits(actions_open(know)) > 1 else 0):
                if (actions_open(know) >> action) & 1:
                    copy_record(trial, game)
                    core.apply(trial, action)
                    finish_round(trial, 0, policy, rivals, 0)
                    if win_chance(model, trial.public, 0) > best:
                        choice, best = action, win_chance(model, trial.public, 0)
            core.step(game, choice)
        wins[number] = game.public.winner == 0


def open_cards():
    for players in (2, 3, 4):
        own, rivals, wins = ready("champion", players), ready("basic", players), np.zeros(1000)
        chances = learned_chances(own, players)
        play_open(rules_record(RULES), players, own.policy, rivals.policy, chances, wins)
        print(f"{players} players: {wins.sum():.0f} of {len(wins)} games")


if __name__ == "__main__":
    lessons = {f.__name__: f for f in (calls, pairs, lead, lock, mixes)}
    lessons["open"] = open_cards
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="+", choices=list(lessons))
    for name in parser.parse_args().lessons:
        print(f"-- {name}", flush=True)
        lessons[name]()
