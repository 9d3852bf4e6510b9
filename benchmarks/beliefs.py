"""Whether `sample_games(view, rivals=AGENT)` gives the true posterior, and what that costs.

python benchmarks/beliefs.py exact                 # small games, against enumeration
python benchmarks/beliefs.py real --players 2      # the full deck, against the real hands
"""

import argparse
import collections
import time

import numpy as np

from chicago_agents import make, sample_games
from chicago_env import Rules, cards_env, hand_strength, initial_state
from chicago_env.cards.notation import CARDS

TINY = Rules.preset("tiny")
SMALL_GAMES = {
    "tiny": (TINY, 2),
    "two draws, which reshuffle": (Rules(**vars(TINY) | {"draws": 2}), 2),
    "an open card": (Rules(**vars(TINY) | {"ranks": 4, "open_card": True}), 2),
    "three seats": (Rules(**vars(TINY) | {"ranks": 4}), 3),
}
SAMPLES = 500


def hidden(state, seat):
    """What the rivals hold and have discarded."""
    views = (state.view(other) for other in range(state.players) if other != seat)
    return tuple((view.hand, view.discarded) for view in views)


def exact_posterior(view, agent):
    """By walking the game tree, along every branch that can end in this view."""
    final, found = (view, view.received), collections.Counter()
    level = [(initial_state(len(view.scores), view.rules, view.dealer), 1.0)]
    while level:
        children = {}
        for state, reach in level:
            if state.is_chance_node():
                options = state.chance_outcomes()
            else:
                now = state.view(view.seat)
                if (now, now.received) == final:
                    found[hidden(state, view.seat)] += reach
                    continue
                if state.is_terminal() or not leads_to(now, view):
                    continue
                asked = state.view(state.current_player())
                own = asked.seat == view.seat
                moves = dict.fromkeys(asked.moves, 1.0) if own else agent.move_probabilities(asked)
                options = [(asked.moves[move], share) for move, share in moves.items() if share]
            for action, probability in options:
                child = state.child(action)
                # The order in which cards come within a deal or a draw makes no difference.
                key = id(child) if child.is_chance_node() else str(child)
                children[key] = child, children.get(key, (0, 0))[1] + reach * probability
        level = list(children.values())
    return {key: reach / found.total() for key, reach in found.items()}


def leads_to(now, view):
    settled = now.received[: len(now.received) - (now.phase == "open")]
    starts = [(settled, view.received), (now.plays, view.plays)]
    starts += [(now.discarded, view.discarded)] * (not view.rules.open_card)
    starts += zip(now.drawn, view.drawn, strict=True)
    return all(whole[: len(start)] == start for start, whole in starts)


def worst_error(exact, games, seat, effective_size):
    """The largest gap in any hidden hand's probability, in standard errors."""
    counts = collections.Counter(hidden(game, seat) for game in games)
    errors = []
    for key in exact.keys() | counts.keys():
        share = exact.get(key, 0.0)
        error = np.sqrt((share * (1 - share) + 1 / effective_size) / effective_size)
        errors.append(abs(counts[key] / len(games) - share) / error)
    return max(errors)


def positions(name, rules, players, count, seed, phases=("discard", "open", "call", "trick")):
    """Views at choices, each from a game of its own among copies of the agent, with all hands."""
    env, agent, found = cards_env(players=players, rules=rules), make(name, seed=seed), []
    rng = np.random.default_rng(seed)
    env.reset(seed=seed)
    while len(found) < count:
        choices = []
        while not (view := env.view(env.agent_selection)).finished:
            if view.phase in phases and len(view.moves) > 1:
                choices.append((view, [env.view(seat).hand for seat in env.possible_agents]))
            env.step(view.moves[agent.act(view)])
        found += [choices[rng.integers(len(choices))]] if choices else []
        env.reset()
    return found


def exact(count, seed):
    print("| game | rivals | largest error, in standard errors | the same for uniform samples |")
    for title, (rules, players) in SMALL_GAMES.items():
        for name in ("heuristic", "mixed(discard=random, call=heuristic, trick=heuristic)"):
            errors = []
            for view, _ in positions(name, rules, players, count, seed, ("call", "trick")):
                truth = exact_posterior(view, make(name))
                games = sample_games(view, 2000, seed=seed, rivals=name)
                uniform = sample_games(view, 2000, seed=seed, weighted=False)
                size = games.effective_size
                errors.append([worst_error(truth, g, view.seat, size) for g in (games, uniform)])
            print(f"| {title} | {name} |", *(f"{error:.1f} |" for error in np.max(errors, axis=0)))


def traits(hand, played):
    """Of a rival's hand: its top and mean ranks, longest suit and poker category."""
    ranks = [CARDS.index(card) // 4 for card in hand]
    suits = collections.Counter(card[1] for card in hand)
    category = hand_strength([*hand, *played]) >> 26
    return max(ranks), np.mean(ranks), max(suits.values()), category


def scored(view, hands, games):
    """The share of the real cards that a sample has, and each trait's excess over the real one."""
    hits, gaps = [], []
    for seat in (seat for seat in range(len(hands)) if seat != view.seat and hands[seat]):
        played = [card for player, card in view.plays if player == seat]
        guesses = [game.view(seat).hand for game in games[:100]]
        hits += [len({*guess} & {*hands[seat]}) / len(guess) for guess in guesses]
        mean = np.mean([traits(guess, played) for guess in guesses], axis=0)
        gaps.append(mean - traits(hands[seat], played))
    return np.mean(hits), np.mean(gaps, axis=0)


def real(name, players, count, seed):
    """In a true posterior the real hands are one more sample, so no trait is off on average."""
    ways = {"uniform": {"weighted": False}, "habits": {}, "policy": {"rivals": make(name)}}
    scores, sizes, seconds, slipped = collections.defaultdict(list), [], [], 0
    found = positions(name, None, players, count, seed, ("call", "trick"))
    sample_games(found[0][0], 1, **ways["policy"])  # which compiles it
    for number, (view, hands) in enumerate(found):
        for way, settings in ways.items():
            started = time.process_time()
            games = sample_games(view, SAMPLES if way == "policy" else 100, seed=number, **settings)
            spent = time.process_time() - started
            scores[way].append(scored(view, hands, games))
        sizes, seconds = [*sizes, games.effective_size], [*seconds, spent]
        slipped += games.approximation is not None
    print(
        "| samples | real cards held | standard errors off: top rank, mean rank, suit, category |"
    )
    for way, rows in scores.items():
        hits, gaps = map(np.array, zip(*rows, strict=True))
        errors = gaps.mean(axis=0) / gaps.std(axis=0, ddof=1) * count**0.5
        share = f"{hits.mean():.1%} ± {196 * hits.std(ddof=1) / count**0.5:.1f}"
        print(f"| {way} | {share} |", *(f"{error:+.1f}" for error in errors), "|")
    low, median = np.quantile(sizes, [0.1, 0.5])
    print(
        f"{SAMPLES} samples took a median of {np.median(seconds):.2f} s. Their effective size had "
        f"a median of {median:.0f} and a tenth percentile of {low:.0f}. {slipped} fell back."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["exact", "real"])
    parser.add_argument("--agent", default="champion(version=2)")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--positions", type=int)
    parser.add_argument("--seed", type=int, default=21)
    given = parser.parse_args()
    if given.job == "exact":
        exact(given.positions or 5, given.seed)
    else:
        real(given.agent, given.players, given.positions or 200, given.seed)
