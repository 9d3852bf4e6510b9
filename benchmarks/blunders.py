"""Hunts an agent's costliest moves, and checks advice against whole games.

    python benchmarks/blunders.py hunt [AGENT] [--positions 3000]
    python benchmarks/blunders.py advice [--positions 300]

Both sweep hands, scores, seats, table sizes and rules. Half of the rounds are rigged towards a rare
hand, and half of the scores are near the finish.
"""

import argparse
import collections
import itertools
import time
import warnings

import numpy as np

from chicago_agents import make
from chicago_agents.algorithms.policy_iteration import exploring_starts
from chicago_agents.base.compiled import PROBABILITIES
from chicago_agents.base.playing import finish_round, next_action
from chicago_agents.beliefs.posterior import ROUGH, sampler_under
from chicago_agents.search.lookahead import LOOKAHEAD, TALLY, estimate, leader, look_ahead
from chicago_env import Rules, hand_category
from chicago_env.cards import core
from chicago_env.cards.notation import names_of
from chicago_env.cards.rules import rules_record
from chicago_env.cards.state import CALL, DISCARD, GAME, GAME_OVER, OPEN, ROUND_OVER, TRICK
from chicago_env.cards.view import knowledge_in, view_of
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import copy_record, count_bits, scratch_record
from chicago_env.rng import below, root_key, subkey
from chicago_lab import advise
from chicago_lab.analysis.advice import games_that_fit
from chicago_lab.analysis.question import Table, questions_of

PRESETS = {name: Rules.preset(name) for name in ("standard", "swedish", "swedish-club")}
# Nothing that ships was trained under these.
HOUSE = Rules(draws=2, last_trick_points=2, caller_leads=True, chicago_minimum=None)
SCREENING, CONFIRMING = 128, 1024
# The first games are ± 1.5 points themselves, so a doubtful gap is measured anew with the second.
WHOLE_GAMES, DOUBTFUL = (4000, 16_000), 2
COSTS = (2, 5, 10, 20)  # in points of the chance of winning


@compiled
def find_position(rules, players, policy, phase, root, found):
    """Play swept rounds until seat 0 has had a choice in this phase, and keep one at random."""
    game, choices = scratch_record(GAME), 0
    for attempt in range(10**6):
        key = subkey(root, attempt)
        core.set_up(game, rules, players, key)
        exploring_starts.set_any_scores(game.public, subkey(key, -1))
        wanted = exploring_starts.rare_hand(subkey(key, -2)) * below(subkey(key, -3), 2)
        if wanted:
            exploring_starts.deal_towards(game, 0, wanted, subkey(key, -4))
        else:
            core.deal(game)
        public = game.public
        while public.phase < ROUND_OVER:
            key = subkey(key, -5)
            action = next_action(game, policy, key)
            asked = public.phase == phase or (phase, public.phase + 0) == (DISCARD, OPEN)
            legal = core.legal_actions(public, game.seats[0].hand)
            if public.turn == 0 and asked and count_bits(legal) > 1:
                choices += 1
                if below(subkey(key, -6), choices) == 0:
                    copy_record(found, game)
            if public.turn == 0 and public.phase == DISCARD:
                exploring_starts.draw_towards(game, wanted, count_bits(action), subkey(key, -7))
            core.apply(game, action)
        if choices:
            return


def sweep(name, rule_sets, phases, count, seed):
    """Each position as the rules' name, the agent, and seat 0's view."""
    agent, cases = make(name, seed=0), list(itertools.product(rule_sets, (2, 3, 4), phases))
    root, games = root_key(seed, "blunders"), np.zeros(1, GAME)
    for number in range(count):
        title, players, phase = cases[number * len(cases) // count]
        rules = rule_sets[title]
        policy = agent.policy_for(rules, players)
        find_position(rules_record(rules), players, policy, phase, subkey(root, number), games[0])
        yield title, agent, view_of(games, 0, 0, rules)


def category(view):
    return hand_category(names_of(knowledge_in(view)["own"]["poker_hand"][0]))


def described(title, view):
    when = f"draw {view.draw}" if view.phase in ("discard", "open") else view.phase
    plays = " ".join(card for _, card in view.plays)
    facts = [f"{title}, scores {view.scores}, dealer {view.dealer}, {when}", " ".join(view.hand)]
    facts += [f"caller {view.caller}"] * (view.caller is not None)
    return "; ".join([*facts, f"announced {view.announced}", *[f"played {plays}"] * bool(plays)])


def cost_of(judge, agent, view, key):
    """Its move, a better one, and the gap. Fresh games measure that, so luck cannot choose it."""
    rules, players, know = view.rules, len(view.scores), knowledge_in(view)[0]
    search, tally = np.zeros(1, LOOKAHEAD)[0], np.zeros(2, TALLY)
    search["rollout"] = judge.prepared(rules, players)[0]["search"]["rollout"]
    search["rollout"]["own"] = agent.policy_for(rules, players)
    search["sampler"], _kept = sampler_under(judge.policy_for(rules, players, PROBABILITIES), ROUGH)
    search["samples"], move = SCREENING, agent.act(view)
    moves, made = {action: text for text, action in view.moves.items()}, view.action(move)
    left = look_ahead(know, search, sum(1 << action for action in moves), key, True, tally[0])
    best = leader(tally[0], left)
    close = left >> made & 1 and estimate(tally[0], best) - estimate(tally[0], made) < 0.01
    if close or not tally[0]["count"]:
        return moves[made], moves[made], 0.0
    search["samples"] = CONFIRMING
    look_ahead(know, search, 1 << best | 1 << made, subkey(key, -1), False, tally[1])
    return moves[made], moves[best], 100 * (estimate(tally[1], best) - estimate(tally[1], made))


def hunt(name, positions, seed):
    """`champion` plays the rivals, and judges the scores that each round leaves."""
    judge, found, groups = make("champion"), [], collections.defaultdict(list)
    swept = sweep(name, PRESETS | {"house": HOUSE}, (DISCARD, CALL, TRICK), positions, seed)
    for number, (title, agent, view) in enumerate(swept):
        move, better, cost = cost_of(judge, agent, view, root_key(number, "costs"))
        found.append((cost, f"{move}, not {better}: {described(title, view)}"))
        for group in ("all", title, view.phase, f"{len(view.scores)} players", category(view)):
            groups[group].append(cost)
    print(f"{'':16} positions  mean cost", *(f"{f'>{cost}':>5}" for cost in COSTS))
    for group, costs in groups.items():
        counts = (f"{sum(cost > least for cost in costs):5}" for least in COSTS)
        error = 1.96 * np.std(costs) / len(costs) ** 0.5
        print(f"{group:16} {len(costs):7} {np.mean(costs):5.2f} ± {error:.2f}", *counts)
    for cost, line in sorted(found, reverse=True)[:20]:
        print(f"{cost:5.1f} {line}")


@compiled
def share_won(games, action, policy, root, count):
    game, wins = scratch_record(GAME), 0
    for number in range(count):
        copy_record(game, games[number % len(games)])
        game.key, game.round_key = subkey(root, 2 * number), subkey(root, 2 * number + 1)
        core.apply(game, action)
        while game.public.phase != GAME_OVER:
            if game.public.phase == ROUND_OVER:
                core.deal(game)
            finish_round(game, 0, policy, policy, subkey(game.key, -game.public.round))
        wins += game.public.winner == 0
    return wins / count


def advice(positions, seed):
    """Positions take turns to check the advised move, and one of the others at random."""
    chance, errors = np.random.default_rng(seed), collections.defaultdict(list)
    swept, seconds = sweep("champion", PRESETS, (DISCARD, CALL, TRICK), positions, seed), []
    for number, (title, agent, view) in enumerate(swept):
        table = {"scores": view.scores, "dealer": view.dealer}
        if view.phase in ("discard", "open"):
            table["draw"] = view.draw
        elif view.phase == "call":
            table["call"] = True
        else:
            table |= {"caller": view.caller, "played": [card for _, card in view.plays]}
        held = names_of(knowledge_in(view)["own"]["poker_hand"][0])
        cards = held if view.phase == "open" else view.hand
        try:
            started = time.process_time()
            moves = advise(cards, rules=view.rules, **table)["moves"]
            seconds.append(time.process_time() - started)
        except ValueError as error:  # such as a draw by a seat that has passed 46 in this round
            print(f"refused ({error}): {described(title, view)}")
            continue
        move = moves[chance.integers(1, len(moves)) if number % 2 else 0]
        asked, key = Table(**table), root_key(number, "whole games")
        champion = agent.seated(view.rules, len(view.scores))
        games = games_that_fit(questions_of(cards, asked, view.rules), asked, champion, key)
        action = view_of(games, 0, 0, view.rules).action(move["move"])
        for stage, count in enumerate(WHOLE_GAMES):
            won = share_won(games, action, champion.policy, subkey(key, stage), count)
            if abs(error := 100 * (move["win_chance"] - won)) < DOUBTFUL:
                break
        for group in ("all", "other moves" if number % 2 else "advised moves", view.phase):
            errors[group].append(error)
        if abs(error) > 3:
            print(f"{error:+.1f} {move['move']} at {move['win_chance']}: {described(title, view)}")
    for group, found in errors.items():
        print(
            f"{group}: {np.sum(np.abs(found) <= 3)} of {len(found)} within 3 points; "
            f"mean {np.mean(found):+.2f}, spread {np.std(found):.2f}"
        )
    print(
        "CPU seconds an answer, median and 95th percentile:",
        *np.percentile(seconds, [50, 95]).round(1),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["hunt", "advice"])
    parser.add_argument("agent", nargs="?", default="champion", help="a built-in or a whole model")
    parser.add_argument("--positions", type=int)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # of rules that the agent was not trained under
    if arguments.job == "hunt":
        hunt(arguments.agent, arguments.positions or 3000, arguments.seed)
    else:
        advice(arguments.positions or 300, arguments.seed)
